"""DenseNet's composite layer: batch normalization, ReLU, then a 3x3 convolution."""

import torch
import torch.nn.functional as F
from torch import Tensor


def reshape_per_channel(vector: Tensor) -> Tensor:
    return vector[:, None, None]


def compute_std(var: Tensor, eps: float) -> Tensor:
    return torch.sqrt(var + eps)


def standardize(x: Tensor, mean: Tensor, var: Tensor, eps: float) -> Tensor:
    return (x - reshape_per_channel(mean)) / reshape_per_channel(compute_std(var, eps))


def scale_and_shift(x: Tensor, gamma: Tensor, beta: Tensor) -> Tensor:
    return reshape_per_channel(gamma) * x + reshape_per_channel(beta)


def normalize(x: Tensor, gamma: Tensor, beta: Tensor, mean: Tensor, var: Tensor, eps: float) -> Tensor:
    return scale_and_shift(standardize(x, mean, var, eps), gamma, beta)


def apply_relu(x: Tensor) -> Tensor:
    return torch.relu(x)


def pad_input(x: Tensor) -> Tensor:
    return F.pad(x, (1, 1, 1, 1))


def convolve(x: Tensor, weight: Tensor) -> Tensor:
    return F.conv2d(pad_input(x), weight)


def composite_layer(
    x: Tensor,
    bn_gamma: Tensor,
    bn_beta: Tensor,
    bn_mean: Tensor,
    bn_var: Tensor,
    conv_weight: Tensor,
    eps: float = 1e-5,
) -> Tensor:
    """Apply batch normalization, ReLU and a 3x3 convolution: (N, C, H, W) in, (N, K, H, W) out."""
    return convolve(apply_relu(normalize(x, bn_gamma, bn_beta, bn_mean, bn_var, eps)), conv_weight)
