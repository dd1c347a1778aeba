"""Squeeze-and-excitation: each channel is scaled by a gate computed from the means of all the channels."""

import torch
from dense_layer import add_bias, apply_weight
from torch import Tensor


def pool_channels(x: Tensor) -> Tensor:
    return x.mean((2, 3))


def reduce_features(means: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return torch.relu(add_bias(apply_weight(means, weight), bias))


def compute_gates(scores: Tensor) -> Tensor:
    return torch.sigmoid(scores)


def scale_channels(x: Tensor, gates: Tensor) -> Tensor:
    return x * gates[:, :, None, None]


def squeeze_excitation(
    x: Tensor, reduce_weight: Tensor, reduce_bias: Tensor, expand_weight: Tensor, expand_bias: Tensor
) -> Tensor:
    """Scale each channel of each image by a gate: (N, C, H, W) in, (N, C, H, W) out."""
    hidden = reduce_features(pool_channels(x), reduce_weight, reduce_bias)
    return scale_channels(x, compute_gates(add_bias(apply_weight(hidden, expand_weight), expand_bias)))
