"""Average pooling: the mean of each window of each channel, with or without its padding."""

import torch
from max_pool import extract_windows, pad_input
from torch import Tensor


def sum_windows(x: Tensor, kernel_size: int, stride: int | None, padding: int) -> Tensor:
    return extract_windows(pad_input(x, padding, 0.0), kernel_size, stride).sum(-1)


def count_window_elements(
    x: Tensor, kernel_size: int, stride: int | None, padding: int, count_include_pad: bool
) -> Tensor | int:
    return (
        kernel_size * kernel_size
        if count_include_pad
        else sum_windows(torch.ones_like(x), kernel_size, stride, padding)
    )


def average_pool(
    x: Tensor, kernel_size: int, stride: int | None = None, padding: int = 0, count_include_pad: bool = True
) -> Tensor:
    """Return the mean of each window: (N, C, H, W) in, (N, C, H', W') out."""
    return sum_windows(x, kernel_size, stride, padding) / count_window_elements(
        x, kernel_size, stride, padding, count_include_pad
    )
