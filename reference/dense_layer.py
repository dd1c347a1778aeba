"""A dense layer: a matrix product, a bias, and an elementwise activation."""

import torch
from torch import Tensor


def apply_weight(x: Tensor, weight: Tensor) -> Tensor:
    return x @ weight.T


def add_bias(weighted_sums: Tensor, bias: Tensor) -> Tensor:
    return weighted_sums + bias


def apply_activation(scores: Tensor, activation: str) -> Tensor:
    """Apply the named activation elementwise."""
    if activation == "relu":
        return torch.relu(scores)
    if activation == "sigmoid":
        return torch.sigmoid(scores)
    if activation == "tanh":
        return torch.tanh(scores)
    return scores


def dense_layer(x: Tensor, weight: Tensor, bias: Tensor, activation: str = "identity") -> Tensor:
    """Return the outputs of m neurons for each row: (rows, n) in, (rows, m) out."""
    return apply_activation(add_bias(apply_weight(x, weight), bias), activation)
