"""Layers with no activation, folded into one."""

from torch import Tensor


def fold_weight(weight: Tensor, layer: dict) -> Tensor:
    return layer["weight"] @ weight


def fold_bias(bias: Tensor, layer: dict) -> Tensor:
    return layer["weight"] @ bias + layer["bias"]


def collapse_affine(layers: list[dict]) -> tuple[Tensor, Tensor]:
    """Return the weight and bias of the one layer that equals all of these."""
    first_layer, *later_layers = layers
    weight, bias = first_layer["weight"], first_layer["bias"]
    for layer in later_layers:
        weight, bias = fold_weight(weight, layer), fold_bias(bias, layer)
    return weight, bias
