"""The gradients of a dense layer, from the three tensors that its forward pass cached."""

import torch
from torch import Tensor


def compute_derivative(scores: Tensor, outputs: Tensor, activation: str) -> Tensor:
    """Return the activation's elementwise derivative at `scores`."""
    if activation == "relu":
        return scores > 0
    if activation == "sigmoid":
        return outputs * (1 - outputs)
    if activation == "tanh":
        return 1 - outputs**2
    return torch.ones_like(scores)


def compute_weight_gradient(grad_scores: Tensor, inputs: Tensor) -> Tensor:
    return grad_scores.T @ inputs


def compute_bias_gradient(grad_scores: Tensor) -> Tensor:
    return grad_scores.sum(dim=0)


def dense_backward(
    inputs: Tensor, scores: Tensor, outputs: Tensor, weight: Tensor, activation: str, grad_outputs: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Return the gradients of the inputs, the weight and the bias."""
    grad_scores = grad_outputs * compute_derivative(scores, outputs, activation)
    return grad_scores @ weight, compute_weight_gradient(grad_scores, inputs), compute_bias_gradient(grad_scores)
