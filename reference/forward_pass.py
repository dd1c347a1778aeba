"""The forward pass, which caches the inputs, scores and outputs of each layer."""

from dense_layer import add_bias, apply_activation, apply_weight
from torch import Tensor


def run_layer(inputs: Tensor, layer: dict) -> tuple[Tensor, Tensor, Tensor]:
    scores = add_bias(apply_weight(inputs, layer["weight"]), layer["bias"])
    return inputs, scores, apply_activation(scores, layer["activation"])


def forward_pass(x: Tensor, layers: list[dict]) -> list[tuple[Tensor, Tensor, Tensor]]:
    """Return the inputs, scores and outputs of each layer."""
    cache = []
    for layer in layers:
        inputs, scores, x = run_layer(x, layer)
        cache.append((inputs, scores, x))
    return cache
