"""Full-batch gradient descent on the mean binary cross-entropy."""

import torch
from dense_backward import dense_backward
from forward_pass import forward_pass
from torch import Tensor


def compute_loss_gradient(scores: Tensor, y: Tensor) -> Tensor:
    return (torch.sigmoid(scores) - y[:, None]) / len(y)


def update_layer(layer: dict, layer_cache: tuple, gradient: Tensor, learning_rate: float) -> tuple[dict, Tensor]:
    """Return the layer after one gradient descent step, and the gradient of its inputs."""
    grad_inputs, grad_weight, grad_bias = dense_backward(*layer_cache, layer["weight"], layer["activation"], gradient)
    return {
        **layer,
        "weight": layer["weight"] - learning_rate * grad_weight,
        "bias": layer["bias"] - learning_rate * grad_bias,
    }, grad_inputs


def train_network(x: Tensor, y: Tensor, layers: list[dict], learning_rate: float, epochs: int) -> list[dict]:
    """Return the layers after full-batch gradient descent on the mean binary cross-entropy of the last score."""
    layers = [*layers]
    for _ in range(epochs):
        cache = forward_pass(x, layers)
        _, scores, _ = cache[-1]
        gradient = compute_loss_gradient(scores, y)
        for index in reversed(range(len(layers))):
            layers[index], gradient = update_layer(layers[index], cache[index], gradient, learning_rate)
    return layers
