"""Pitfalls of the max-pool problem."""

import math
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

from judge.problem.api import Pitfall, Variant, replaces, wraps


def set_padding_value(value: float) -> Variant:
    return wraps("pad_input", lambda step, x, padding, _: step(x, padding, value))


def set_initial_maximum(value: float) -> Variant:
    return wraps("take_maximum", lambda step, values: step(values).clamp(min=value))


def include_partial_windows(step: Callable[..., Tensor], x: Tensor, size: int, stride: int | None) -> Tensor:
    bottom, right = ((size - length) % (stride or size) for length in x.shape[2:])
    return step(F.pad(x, (0, right, 0, bottom), value=-math.inf), size, stride)


def extract_one_window_per_stride(step: Callable[..., Tensor], x: Tensor, size: int, stride: int | None) -> Tensor:
    rows, columns = (length // (stride or size) for length in x.shape[2:])
    return step(F.pad(x, (0, size, 0, size), value=-math.inf), size, stride)[:, :, :rows, :columns]


PITFALLS = [
    Pitfall(
        "zero-padding",
        "The padding is zeros, which exceed negative values. Pad with `-inf`.",
        [set_padding_value(0.0)],
        deduction=0.2,
        hint="Pool a map of negative values, with padding. Is each output one of the inputs?",
    ),
    Pitfall(
        "finite-padding",
        "The padding is a large negative number, which still exceeds a lower one. Pad with `-inf`.",
        [set_padding_value(-size) for size in (1e4, 1e6, 1e9, 1e10, 1e30, 1e38, torch.finfo(torch.float32).max, 1e308)],
        deduction=0.1,
        hint="Is there a value that your padding would exceed?",
    ),
    Pitfall(
        "maximum-from-zero",
        "The running maximum starts at 0 or another finite number, which exceeds a window of lower values. Start at "
        "`-inf`.",
        [set_initial_maximum(0.0), set_initial_maximum(-1e9)],
        deduction=0.2,
        hint="How low can your output ever be?",
    ),
    Pitfall(
        "default-stride",
        "With no stride given, the window moves by 1. In pooling it moves by `kernel_size`.",
        [replaces("resolve_stride", lambda steps, size, stride: stride or 1)],
        deduction=0.2,
        hint="What size should a 4x4 map have after pooling with a kernel of 2 and nothing else given?",
    ),
    Pitfall(
        "stride-ignored",
        "The window always moves by `kernel_size`. Use `stride` when it is given.",
        [replaces("resolve_stride", lambda steps, size, stride: size)],
        hint="With a stride of 1, neighboring windows should overlap. Do yours?",
    ),
    Pitfall(
        "missing-padding",
        "The padding is omitted, or is added on one side only. Add `padding` elements on all four sides.",
        [
            replaces("pad_input", lambda steps, x, padding, value: x),
            replaces("pad_input", lambda steps, x, p, value: F.pad(x, (0, p, 0, p), value=value)),
            replaces("pad_input", lambda steps, x, p, value: F.pad(x, (p, p), value=value)),
        ],
        hint="A kernel of 3 with stride 1 and padding 1 should keep both the height and the width.",
    ),
    Pitfall(
        "last-window-missed",
        "The last row and column of windows are missing. Their number is `(H + 2 * p - k) // s + 1`.",
        [
            wraps(
                "extract_windows",
                lambda step, *arguments: step(*arguments)[:, :, :-1, :-1],
                lambda x, size, stride: min(x.shape[2:]) >= size + (stride or size),
            )
        ],
        hint="How many windows of 2 fit into a length of 4?",
    ),
    Pitfall(
        "partial-windows",
        "A window that extends past the edge is kept. Round the number of windows down.",
        # With gaps between the windows, the extra one may be empty.
        [wraps("extract_windows", include_partial_windows, lambda x, size, stride: (stride or size) <= size)],
        deduction=0.2,
        hint="How many whole windows of 2 fit into a length of 5?",
    ),
    Pitfall(
        "axes-swapped",
        "Height and width are swapped in the output. Rows of windows run along dimension 2, and columns along "
        "dimension 3.",
        [wraps("extract_windows", lambda step, *arguments: step(*arguments).transpose(2, 3))],
        hint="Try a map that is wider than it is high.",
    ),
    Pitfall(
        "float32-overflow",
        "The values pass through float32, which rounds them and turns huge ones into infinities. Make new tensors "
        "with `dtype=x.dtype`.",
        [wraps("take_maximum", lambda step, values: step(values).float().double(), overflows=True)],
        deduction=0.1,
        hint="What is the dtype of `torch.zeros(2)`?",
    ),
    Pitfall(
        "size-over-stride",
        "The number of windows is taken as the size divided by the stride, which holds only where the stride is the "
        "kernel's size. It is `(H + 2 * p - k) // s + 1`.",
        [wraps("extract_windows", extract_one_window_per_stride)],
        hint="How many windows of 3 fit into a row of 4, at a stride of 1?",
    ),
]
