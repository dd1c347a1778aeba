"""Pitfalls of the conv-backward problem."""

import itertools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from judge.problem.api import Pitfall, Steps, replaces, wraps


def overwrite_overlaps(steps: Steps, grad_windows: Tensor, size: tuple[int, ...], stride: int) -> Tensor:
    """Assign each window's gradient to its position, instead of adding it."""
    total = grad_windows.new_zeros(*grad_windows.shape[:2], *size)
    windows = steps.extract_windows(total, *grad_windows.shape[2:4], stride)
    for i, j in itertools.product(*map(range, grad_windows.shape[4:])):
        windows[:, :, i, j] = grad_windows[..., i, j]
    return total


def fold_without_stride(
    step: Callable[..., Tensor], grad_windows: Tensor, size: tuple[int, ...], stride: int
) -> Tensor:
    height, width, rows, columns = grad_windows.shape[2:]
    total = step(grad_windows, (height + rows - 1, width + columns - 1), 1)
    return torch.nn.functional.pad(total, (0, size[1] - total.shape[3], 0, size[0] - total.shape[2]))


def average_over_batch(step: Callable[..., Any], grad_out: Tensor, *rest: Any) -> tuple[Tensor, ...]:
    grad_x, grad_weight, grad_bias = step(grad_out, *rest)
    return grad_x, grad_weight / len(grad_out), grad_bias / len(grad_out)


def crop_top_left(steps: Steps, padded: Tensor, padding: int) -> Tensor:
    return padded[:, :, : padded.shape[2] - 2 * padding, : padded.shape[3] - 2 * padding]


def ignore_stride(
    step: Callable[..., Any], grad_out: Tensor, x: Tensor, weight: Tensor, stride: int, padding: int
) -> Any:
    extra_sizes = [x.shape[dim] + 2 * padding - weight.shape[dim] + 1 - grad_out.shape[dim] for dim in (2, 3)]
    return step(torch.nn.functional.pad(grad_out, (0, extra_sizes[1], 0, extra_sizes[0])), x, weight, 1, padding)


def drop_unused_inputs(
    step: Callable[..., Any], grad_out: Tensor, x: Tensor, weight: Tensor, stride: int, padding: int
) -> Any:
    """Return an input gradient without the last rows and columns that no window covers."""
    grad_x, *rest = step(grad_out, x, weight, stride, padding)
    height, width = ((grad_out.shape[dim] - 1) * stride + weight.shape[dim] - 2 * padding for dim in (2, 3))
    if min(height, width) < 1:
        raise ValueError("A transposed convolution cannot be this small.")
    return grad_x[:, :, :height, :width], *rest


def use_scalar_output_padding(
    step: Callable[..., Any], grad_out: Tensor, x: Tensor, weight: Tensor, stride: int, padding: int
) -> Any:
    output_padding = (x.shape[2] + 2 * padding - weight.shape[2]) % stride
    grad_x = torch.conv_transpose2d(grad_out, weight, None, stride, padding, output_padding)
    return grad_x, *step(grad_out, x, weight, stride, padding)[1:]


def skip_weight_gradient_crop(
    step: Callable[..., Any], grad_out: Tensor, x: Tensor, weight: Tensor, stride: int, padding: int
) -> Any:
    grad_x, _, grad_bias = step(grad_out, x, weight, stride, padding)
    grad_weight = torch.conv2d(x.transpose(0, 1), grad_out.transpose(0, 1), padding=padding, dilation=stride)
    return grad_x, grad_weight.transpose(0, 1), grad_bias


PITFALLS = [
    Pitfall(
        "overlaps-overwritten",
        "Where windows overlap, the last one overwrites the input's gradient. Sum their contributions, with `+=`.",
        [replaces("fold_windows", overwrite_overlaps)],
        deduction=0.4,
        hint="How many outputs does an input in the middle of the image feed?",
    ),
    Pitfall(
        "flipped-kernel",
        "The input's gradient uses a flipped kernel. Spread it over each window as it is; flip it only if you compute "
        "this gradient as a convolution of the padded `grad_out`.",
        [wraps("compute_window_gradients", lambda step, grad_out, weight: step(grad_out, weight.flip(2, 3)))],
        hint="The top left input is multiplied by just one weight. Which?",
    ),
    Pitfall(
        "flipped-weight-gradient",
        "The weight's gradient is flipped in both dimensions. The forward pass flips nothing, so neither does this.",
        [wraps("compute_weight_gradient", lambda step, grad_out, patches: step(grad_out, patches).flip(2, 3))],
        hint="With a single window, the weight's gradient is a multiple of that window. Is yours?",
    ),
    Pitfall(
        "stride-ignored",
        "The windows are taken to be one step apart. Output (i, j) came from row `i * stride` and column `j * "
        "stride`, for both gradients.",
        [wraps("conv2d_backward", ignore_stride), wraps("fold_windows", fold_without_stride)],
        hint="With a stride of 2, which inputs did the second output read?",
    ),
    Pitfall(
        "wrong-crop",
        "The padding is not cropped correctly from the input's gradient. Keep rows `padding : padding + H`, and the "
        "columns likewise; `padding:-padding` is empty when the padding is 0.",
        [
            replaces("crop_padding", lambda steps, padded, padding: padded),
            replaces("crop_padding", lambda steps, padded, p: padded[:, :, p:-p, p:-p]),
            replaces("crop_padding", crop_top_left),
        ],
        deduction=0.2,
        hint="Try a padding of 0 and one of 1. Does `grad_x` align with `x` both times?",
    ),
    Pitfall(
        "input-gradient-too-small",
        "The input's gradient lacks its last rows or columns when the stride does not divide evenly. Take its size "
        "from `x`; `F.conv_transpose2d` needs `output_padding` for that.",
        [wraps("conv2d_backward", drop_unused_inputs)],
        deduction=0.2,
        hint="With a stride of 2, inputs of two sizes give outputs of the same size. Which one do you assume?",
    ),
    Pitfall(
        "one-output-padding",
        "The input's gradient has the wrong width, as one `output_padding` serves both dimensions. The stride may "
        "leave different numbers of rows and of columns unread, so pass a pair.",
        [wraps("conv2d_backward", use_scalar_output_padding)],
        deduction=0.15,
        hint="Try a 4x5 input, with a 2x2 kernel and a stride of 2.",
    ),
    Pitfall(
        "weight-gradient-too-large",
        "The weight's gradient has extra rows or columns when the stride does not divide evenly. Crop the result of "
        "the dilated convolution to the kernel's size.",
        [wraps("conv2d_backward", skip_weight_gradient_crop)],
        deduction=0.2,
        hint="Compare the shapes of `grad_weight` and `weight` when the last row of the input is never read.",
    ),
    Pitfall(
        "averaged-gradient",
        "A gradient is averaged. A parameter that is used many times gets the sum, over positions and examples alike.",
        [
            wraps("conv2d_backward", average_over_batch),
            wraps("compute_weight_gradient", lambda step, grad_out, patches: step(grad_out, patches) / len(grad_out)),
            replaces("compute_bias_gradient", lambda steps, grad_out: grad_out.mean((0, 2, 3))),
            wraps("compute_bias_gradient", lambda step, grad_out: step(grad_out) / len(grad_out)),
        ],
        deduction=0.2,
        hint="Put the same example into the batch twice. What should happen to the parameters' gradients?",
    ),
    Pitfall(
        "weight-gradient-overwritten",
        "The weight's gradient holds only the last example or the last window. Sum all of them, with `+=`.",
        [
            wraps("compute_weight_gradient", lambda step, grad_out, patches: step(grad_out[-1:], patches[-1:])),
            wraps(
                "compute_weight_gradient",
                lambda step, grad, patches: step(grad[..., -1:, -1:], patches[:, :, -1:, -1:]),
            ),
        ],
        hint="Change the first value of `grad_out`. Does the weight's gradient change?",
    ),
    Pitfall(
        "bias-gradient-axes",
        "The bias's gradient has the wrong shape. Sum `grad_out` over the batch, rows and columns, to get (K,).",
        [
            replaces("compute_bias_gradient", lambda steps, grad_out: grad_out.sum((2, 3))),
            replaces("compute_bias_gradient", lambda steps, grad_out: grad_out.sum(0)),
        ],
        deduction=0.2,
        hint="A gradient has the shape of its tensor. What is the shape of a bias?",
    ),
]
