"""Max pooling: the largest value in each window of each channel."""

import math

import torch.nn.functional as F
from torch import Tensor


def pad_input(x: Tensor, padding: int, value: float) -> Tensor:
    return F.pad(x, (padding,) * 4, value=value)


def resolve_stride(kernel_size: int, stride: int | None) -> int:
    return kernel_size if stride is None else stride


def extract_windows(x: Tensor, kernel_size: int, stride: int | None) -> Tensor:
    step = resolve_stride(kernel_size, stride)
    return x.unfold(2, kernel_size, step).unfold(3, kernel_size, step).flatten(4)


def take_maximum(values: Tensor) -> Tensor:
    return values.max(-1).values


def max_pool(x: Tensor, kernel_size: int, stride: int | None = None, padding: int = 0) -> Tensor:
    """Return the largest value in each window: (N, C, H, W) in, (N, C, H', W') out."""
    return take_maximum(extract_windows(pad_input(x, padding, -math.inf), kernel_size, stride))
