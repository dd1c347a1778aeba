"""DenseNet's bottleneck: a 1x1 layer that reduces the channel count, then a composite layer."""

import torch.nn.functional as F
from composite_layer import apply_relu, composite_layer, normalize
from torch import Tensor


def mix_channels(x: Tensor, weight: Tensor) -> Tensor:
    return F.conv2d(x, weight)


def reduce_channels(
    x: Tensor, gamma: Tensor, beta: Tensor, mean: Tensor, var: Tensor, weight: Tensor, eps: float
) -> Tensor:
    return mix_channels(apply_relu(normalize(x, gamma, beta, mean, var, eps)), weight)


def bottleneck_layer(
    x: Tensor,
    bn1_gamma: Tensor,
    bn1_beta: Tensor,
    bn1_mean: Tensor,
    bn1_var: Tensor,
    conv1_weight: Tensor,
    bn2_gamma: Tensor,
    bn2_beta: Tensor,
    bn2_mean: Tensor,
    bn2_var: Tensor,
    conv2_weight: Tensor,
    eps: float = 1e-5,
) -> Tensor:
    """Apply BN, ReLU and a 1x1 convolution, then BN, ReLU and a 3x3 one: (N, C, H, W) in, (N, K, H, W) out."""
    hidden = reduce_channels(x, bn1_gamma, bn1_beta, bn1_mean, bn1_var, conv1_weight, eps)
    return composite_layer(hidden, bn2_gamma, bn2_beta, bn2_mean, bn2_var, conv2_weight, eps)
