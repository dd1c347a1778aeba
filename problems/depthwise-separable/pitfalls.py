"""Pitfalls of the depthwise-separable problem."""

from collections.abc import Callable
from typing import Any

import torch.nn.functional as F
from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, offsets, replaces, wraps


def pad_pointwise(also_depthwise: bool) -> Variant:
    """Return a variant that pads the pointwise convolution, and the depthwise one if `also_depthwise`."""

    def run_variant(
        steps: Steps,
        x: Tensor,
        depthwise_weight: Tensor,
        pointwise_weight: Tensor,
        bias: Any,
        stride: int,
        padding: int,
    ) -> Tensor:
        feature_maps = steps.convolve_depthwise(steps.pad_input(x, padding * also_depthwise), depthwise_weight, stride)
        return steps.add_bias(steps.convolve_pointwise(F.pad(feature_maps, [padding] * 4), pointwise_weight), bias)

    return replaces("depthwise_separable", run_variant)


def apply_stride_twice(step: Callable[..., Tensor], *arguments: Any) -> Tensor:
    stride = arguments[4]
    return step(*arguments)[..., ::stride, ::stride]


def assign_filters_round_robin(step: Callable[..., Tensor], x: Tensor, weight: Tensor, stride: int) -> Tensor:
    return step(x.repeat(1, len(weight) // x.shape[1], 1, 1), weight, stride)


PITFALLS = [
    Pitfall(
        "padded-pointwise",
        "The 1x1 convolution is padded, which adds a border that holds only the bias. Pad the depthwise step alone.",
        [pad_pointwise(also_depthwise=True), pad_pointwise(also_depthwise=False)],
        hint="Look at the edge of your output when there is padding. Does it depend on the input?",
    ),
    Pitfall(
        "strided-twice",
        "Both convolutions take the stride, so the maps shrink twice. Give it to the depthwise step alone.",
        [wraps("depthwise_separable", apply_stride_twice)],
        hint="By how much should a stride of 2 shrink the output?",
    ),
    Pitfall(
        "stride-ignored",
        "The stride is never used. Pass it to the depthwise convolution.",
        [wraps("convolve_depthwise", lambda step, x, weight, stride: step(x, weight, 1))],
        hint="Does your output shrink when `stride` grows?",
    ),
    Pitfall(
        "channels-mixed",
        "Each depthwise filter reads every channel. It should read its own alone: use `groups=C`, and do not expand "
        "the weight.",
        [wraps("convolve_depthwise", lambda step, x, weight, stride: step(x.sum(1, keepdim=True), weight, stride))],
        deduction=0.5,
        hint="Change channel 1 of the input. Should the first depthwise map change?",
    ),
    Pitfall(
        "filters-in-turns",
        "The filters are assigned to the channels round-robin. Those of one channel are consecutive: filter `m` reads "
        "channel `m // M`, not `m % C`.",
        [wraps("convolve_depthwise", assign_filters_round_robin)],
        deduction=0.2,
        hint="With two channels and four filters, which channel should filter 1 read?",
    ),
    Pitfall(
        "extra-relu",
        "There is a ReLU between the two steps or after them. This layer has no activation.",
        [
            wraps("convolve_depthwise", lambda step, *arguments: step(*arguments).relu()),
            wraps("add_bias", lambda step, feature_maps, bias: step(feature_maps, bias).relu()),
        ],
        deduction=0.2,
        hint="Without a bias, negating the input should negate the output. Does it?",
    ),
    Pitfall(
        "transposed-pointwise",
        "The pointwise weight is transposed. Its first dimension is the output channel.",
        [wraps("convolve_pointwise", lambda step, feature_maps, weight: step(feature_maps, weight.transpose(0, 1)))],
        hint="Try a layer with more maps going out than coming in. Do the shapes fit?",
    ),
    Pitfall(
        "extra-bias",
        "Each output channel is off by a constant. Add `bias` once, in the second step; `nn.Conv2d` creates a random "
        "one unless you pass `bias=False`.",
        [offsets("depthwise_separable", axis=1)],
        deduction=0.2,
        hint="With an input of zeros, the output should be the bias. Is yours?",
    ),
]
