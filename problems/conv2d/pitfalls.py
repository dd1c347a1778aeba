"""Pitfalls of the conv2d problem."""

from collections.abc import Callable

import torch.nn.functional as F
from torch import Tensor

from judge.problem.api import Pitfall, replaces, wraps


def extract_unstrided_windows(step: Callable[..., Tensor], x: Tensor, height: int, width: int, stride: int) -> Tensor:
    rows, columns = step(x, height, width, stride).shape[2:4]
    return step(x, height, width, 1)[:, :, :rows, :columns]


def add_bias_per_input_channel(
    step: Callable[..., Tensor], x: Tensor, weight: Tensor, bias: Tensor | None, *rest: int
) -> Tensor:
    return step(x, weight, None if bias is None else bias * x.shape[1], *rest)


def count_padding_once(
    step: Callable[..., Tensor], x: Tensor, weight: Tensor, bias: Tensor | None, stride: int, padding: int
) -> Tensor:
    rows, columns = ((x.shape[dim] + padding - weight.shape[dim]) // stride + 1 for dim in (2, 3))
    return step(x, weight, bias, stride, padding).narrow(2, 0, rows).narrow(3, 0, columns)


def flatten_channels_last(step: Callable[..., Tensor], patches: Tensor, weight: Tensor) -> Tensor:
    return step(patches, weight.reshape(len(weight), *weight.shape[2:], -1).permute(0, 3, 1, 2))


def reshape_without_permute(step: Callable[..., Tensor], patches: Tensor, weight: Tensor) -> Tensor:
    feature_maps = step(patches, weight)
    return feature_maps.permute(0, 2, 3, 1).reshape(feature_maps.shape)


def add_one_before_dividing(step: Callable[..., Tensor], x: Tensor, height: int, width: int, stride: int) -> Tensor:
    rows, columns = (x.shape[2] - height + 1) // stride, (x.shape[3] - width + 1) // stride
    return step(x, height, width, stride)[:, :, :rows, :columns]


PITFALLS = [
    Pitfall(
        "flipped-kernel",
        "The kernel is flipped or transposed. Use it as it is: `weight[k, c, a, b]` multiplies row `a` and column `b` "
        "of the window.",
        [
            wraps("apply_filters", lambda step, patches, weight: step(patches, weight.flip(2, 3))),
            wraps(
                "apply_filters",
                lambda step, patches, weight: step(patches, weight.mT),
                where=lambda patches, weight: weight.shape[2] == weight.shape[3],
            ),
        ],
        deduction=0.2,
        hint="Try a kernel with a single 1 in its top right corner. Which input does each output copy?",
    ),
    Pitfall(
        "missing-bias",
        "The bias is never added. Unless it is `None`, add `bias[k]` to the whole of output map `k`.",
        [replaces("add_bias", lambda steps, feature_maps, bias: feature_maps)],
        deduction=0.2,
        hint="What should an input of zeros give?",
    ),
    Pitfall(
        "repeated-bias",
        "The bias is added once for each input channel. Add it once, after the sum over the channels.",
        [wraps("conv2d", add_bias_per_input_channel)],
        deduction=0.2,
        hint="Give it zeros in three channels, and a bias of 1. What comes out?",
    ),
    Pitfall(
        "bias-along-columns",
        "The bias is broadcast along the width, since broadcasting aligns trailing dimensions. Give it the shape (K, "
        "1, 1).",
        [
            replaces(
                "add_bias",
                lambda steps, feature_maps, bias: feature_maps if bias is None else feature_maps + bias,
                where=lambda feature_maps, bias: bias is None or len(bias) == feature_maps.shape[3],
            )
        ],
        deduction=0.2,
        hint="With an input of zeros, each output map should hold one value throughout. Does it?",
    ),
    Pitfall(
        "padding-counted-once",
        "The output's size counts the padding once. It lies on both sides, so add `2 * padding`.",
        [wraps("conv2d", count_padding_once)],
        deduction=0.2,
        hint="A 3x3 kernel with a padding of 1 should keep the size of the input. Does yours?",
    ),
    Pitfall(
        "padding-ignored",
        "The input is never padded, so the output is too small. Put `padding` zeros on each side first.",
        [replaces("pad_input", lambda steps, x, padding: x)],
        hint="Does your output grow when `padding` does?",
    ),
    Pitfall(
        "uneven-padding",
        "Only some sides are padded. `F.pad` needs four numbers here: left, right, top and bottom.",
        [
            replaces("pad_input", lambda steps, x, p: F.pad(x, (p, p))),
            replaces("pad_input", lambda steps, x, p: F.pad(x, (0, p, 0, p))),
            replaces("pad_input", lambda steps, x, p: F.pad(x, (0, 2 * p, 0, 2 * p))),
        ],
        deduction=0.2,
        hint="Print your padded input. Is the image in the middle of it?",
    ),
    Pitfall(
        "padding-not-zeros",
        "The padding replicates or reflects the image. Pad with zeros, as `F.pad` does by default.",
        [
            replaces("pad_input", lambda steps, x, p: F.pad(x, (p,) * 4, mode="replicate")),
            replaces("pad_input", lambda steps, x, p: F.pad(x, (p,) * 4, mode="reflect")),
        ],
        deduction=0.2,
        hint="Only the edge of your output is wrong. What lies just outside the image?",
    ),
    Pitfall(
        "stride-ignored",
        "The windows move one step at a time, whatever the stride. Window (i, j) starts at row `i * stride` and "
        "column `j * stride`.",
        [
            wraps("extract_windows", lambda step, x, height, width, stride: step(x, height, width, 1)),
            wraps("extract_windows", extract_unstrided_windows),
        ],
        hint="With a stride of 2, where should the second window start?",
    ),
    Pitfall(
        "last-window-lost",
        "The output can be a row or a column short. The first window needs no step, so there are `(size + 2 * padding "
        "- kernel) // stride + 1` of them.",
        [
            wraps("extract_windows", lambda step, *arguments: step(*arguments)[:, :, :-1, :-1]),
            wraps("extract_windows", add_one_before_dividing),
        ],
        hint="How many outputs should there be when the kernel is exactly as large as the input?",
    ),
    Pitfall(
        "channels-not-summed",
        "The input channels are not summed: one overwrites the others, or they are averaged. Each output is the sum "
        "over all of them.",
        [
            wraps("apply_filters", lambda step, patches, weight: step(patches[:, -1:], weight[:, -1:])),
            wraps("apply_filters", lambda step, patches, weight: step(patches, weight) / weight.shape[1]),
        ],
        deduction=0.4,
        hint="Your function works on one input channel. What does it give for two channels of ones?",
    ),
    Pitfall(
        "reshape-for-permute",
        "A reshape is applied to dimensions that are in the wrong order. Flatten the windows as (C, A, B), like the "
        "weight, and move the filter dimension in front of the positions before the last reshape.",
        [wraps("apply_filters", flatten_channels_last), wraps("apply_filters", reshape_without_permute)],
        hint="One channel and one filter work. What is the order of the dimensions just before each reshape?",
    ),
]
