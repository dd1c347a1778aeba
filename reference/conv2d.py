"""A 2D convolution: pad the input, extract its windows, and take each window's dot product with each filter."""

import torch
import torch.nn.functional as F
from torch import Tensor


def pad_input(x: Tensor, padding: int) -> Tensor:
    return F.pad(x, (padding, padding, padding, padding))


def extract_windows(x: Tensor, height: int, width: int, stride: int) -> Tensor:
    """Return a view of shape (N, C, rows, columns, height, width)."""
    return x.unfold(2, height, stride).unfold(3, width, stride)


def apply_filters(patches: Tensor, weight: Tensor) -> Tensor:
    return torch.einsum("ncijab,kcab->nkij", patches, weight)


def add_bias(feature_maps: Tensor, bias: Tensor | None) -> Tensor:
    return feature_maps if bias is None else feature_maps + bias[:, None, None]


def conv2d(x: Tensor, weight: Tensor, bias: Tensor | None = None, stride: int = 1, padding: int = 0) -> Tensor:
    """Slide K filters over the input: (N, C, H, W) in, (N, K, H_out, W_out) out."""
    height, width = weight.shape[2:]
    return add_bias(apply_filters(extract_windows(pad_input(x, padding), height, width, stride), weight), bias)
