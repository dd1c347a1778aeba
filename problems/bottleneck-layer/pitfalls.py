"""Pitfalls of the bottleneck-layer problem."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, offsets, replaces, wraps

from ..densenet_pitfalls import (
    EPSILON_IGNORED,
    EXTRA_BIAS,
    MISSING_EPSILON,
    MISSING_RELU,
    WRONG_ORDER,
    attach_variants,
    fix_epsilon,
    preserves_channel_count,
    reorder_1x1_stage,
    run_stage,
)


def reorder_3x3_stage(*order: str) -> Variant:
    return replaces("composite_layer", lambda steps, *arguments: run_stage(steps, order, steps.convolve, *arguments))


def reorder_both_stages(*order: str) -> Variant:
    """Return a variant in which both stages run their operations in `order`."""

    def run_variant(steps: Steps, x: Tensor, *arguments: Any) -> Tensor:
        hidden = run_stage(steps, order, steps.mix_channels, x, *arguments[:5], arguments[-1])
        return run_stage(steps, order, steps.convolve, hidden, *arguments[5:])

    def has_equal_channel_counts(x: Tensor, *arguments: Any) -> bool:
        return x.shape[1] == len(arguments[4]) == len(arguments[9])

    return replaces("bottleneck_layer", run_variant, has_equal_channel_counts if order[0] == "conv" else None)


def reuse_first_bn(step: Callable[..., Tensor], x: Tensor, *arguments: Any) -> Tensor:
    return step(x, *arguments[:5], *arguments[:4], *arguments[9:])


PITFALLS = [
    Pitfall(
        "padded-1x1",
        "The 1x1 convolution is padded, which adds a border of pixels. A 1x1 kernel keeps the size with no padding.",
        [wraps("mix_channels", lambda step, x, weight: step(F.pad(x, (1, 1, 1, 1)), weight))],
        hint="Print the height and width just after the 1x1 convolution. Should they have changed?",
    ),
    Pitfall(
        "missing-second-bn",
        "The second BN is skipped. Normalize the output of the 1x1 convolution with the `bn2` vectors.",
        [reorder_3x3_stage("relu", "conv")],
        deduction=0.4,
        hint="Change `bn2_gamma`. Does the output change?",
    ),
    Pitfall(
        "missing-second-relu",
        "There is no ReLU between the second BN and the 3x3 convolution. Each stage has its own.",
        [reorder_3x3_stage("bn", "conv")],
        hint="Can a negative number reach your 3x3 convolution?",
    ),
    attach_variants(MISSING_RELU, reorder_1x1_stage("bn", "conv")),
    attach_variants(MISSING_EPSILON, fix_epsilon("reduce_channels", 0.0), fix_epsilon("composite_layer", 0.0)),
    attach_variants(EPSILON_IGNORED, fix_epsilon("reduce_channels", 1e-5), fix_epsilon("composite_layer", 1e-5)),
    attach_variants(
        WRONG_ORDER,
        reorder_both_stages("conv", "bn", "relu"),
        reorder_both_stages("relu", "bn", "conv"),
        reorder_both_stages("bn", "conv", "relu"),
    ),
    attach_variants(EXTRA_BIAS, offsets("bottleneck_layer", axis=1)),
    Pitfall(
        "first-bn-reused",
        "The `bn1` vectors normalize both stages. The second stage has its own, `bn2`.",
        [wraps("bottleneck_layer", reuse_first_bn, where=preserves_channel_count)],
        hint="Change `bn2_gamma`. Does the output change?",
    ),
    Pitfall(
        "input-concatenated",
        "The input is returned in front of the new maps. Return the K new maps alone; the dense block concatenates "
        "them.",
        [wraps("bottleneck_layer", lambda step, x, *rest: torch.cat([x, step(x, *rest)], dim=1))],
        deduction=0.2,
        hint="How many channels should come out?",
    ),
]
