"""A dense layer in which each neuron, and so each column of scores, has its own activation."""

import torch
from dense_layer import add_bias, apply_activation, apply_weight
from torch import Tensor


def apply_column_activations(scores: Tensor, activations: list[str]) -> Tensor:
    return torch.stack([apply_activation(scores[:, j], name) for j, name in enumerate(activations)], dim=1)


def mixed_activations(x: Tensor, weight: Tensor, bias: Tensor, activations: list[str]) -> Tensor:
    """Apply a dense layer with one activation for each neuron: (rows, n) in, (rows, m) out."""
    return apply_column_activations(add_bias(apply_weight(x, weight), bias), activations)
