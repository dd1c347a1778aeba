"""A forward pass that passes the mode, training or predicting, to each layer."""

from composite_layer import compute_std
from dense_layer import dense_layer
from torch import Tensor


def apply_dropout(x: Tensor, layer: dict, purpose: str) -> Tensor:
    return x * layer["mask"] / (1 - layer["rate"]) if purpose == "training" else x


def compute_column_statistics(x: Tensor) -> tuple[Tensor, Tensor]:
    return x.mean(0), x.var(0, correction=0)


def normalize_columns(x: Tensor, layer: dict, purpose: str) -> Tensor:
    mean, var = compute_column_statistics(x) if purpose == "training" else (layer["mean"], layer["var"])
    return layer["gamma"] * (x - mean) / compute_std(var, layer["eps"]) + layer["beta"]


def run_network(x: Tensor, layers: list[dict], purpose: str = "predicting") -> Tensor:
    """Return the outputs of a network of dense, dropout and batch normalization layers."""
    for layer in layers:
        if layer["kind"] == "dense":
            x = dense_layer(x, layer["weight"], layer["bias"], layer["activation"])
        elif layer["kind"] == "dropout":
            x = apply_dropout(x, layer, purpose)
        else:
            x = normalize_columns(x, layer, purpose)
    return x
