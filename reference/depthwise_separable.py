"""A depthwise separable convolution: filter each channel alone, then mix the channels at each position."""

import torch.nn.functional as F
from conv2d import add_bias, pad_input
from torch import Tensor


def convolve_depthwise(x: Tensor, weight: Tensor, stride: int) -> Tensor:
    return F.conv2d(x, weight, stride=stride, groups=x.shape[1])


def convolve_pointwise(feature_maps: Tensor, weight: Tensor) -> Tensor:
    return F.conv2d(feature_maps, weight)


def depthwise_separable(
    x: Tensor,
    depthwise_weight: Tensor,
    pointwise_weight: Tensor,
    bias: Tensor | None = None,
    stride: int = 1,
    padding: int = 0,
) -> Tensor:
    """Apply a depthwise convolution, then a 1x1 one: (N, C, H, W) in, (N, K, H_out, W_out) out."""
    feature_maps = convolve_depthwise(pad_input(x, padding), depthwise_weight, stride)
    return add_bias(convolve_pointwise(feature_maps, pointwise_weight), bias)
