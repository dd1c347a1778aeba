"""DenseNet's transition: fewer channels by a 1x1 layer, then half the height and width by averaging."""

import torch.nn.functional as F
from bottleneck_layer import reduce_channels
from torch import Tensor


def pool_2x2(x: Tensor) -> Tensor:
    return F.avg_pool2d(x, 2)


def transition_layer(
    x: Tensor,
    bn_gamma: Tensor,
    bn_beta: Tensor,
    bn_mean: Tensor,
    bn_var: Tensor,
    conv_weight: Tensor,
    eps: float = 1e-5,
) -> Tensor:
    """Apply BN, ReLU, a 1x1 convolution and a 2x2 average pool: (N, C, H, W) in, (N, K, H // 2, W // 2) out."""
    return pool_2x2(reduce_channels(x, bn_gamma, bn_beta, bn_mean, bn_var, conv_weight, eps))
