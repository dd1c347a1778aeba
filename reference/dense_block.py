"""A dense block: each layer takes all the earlier feature maps, and its output is concatenated to them."""

import torch
from composite_layer import composite_layer
from torch import Tensor


def unpack_layer(layer: dict[str, Tensor]) -> list[Tensor]:
    return [layer[key] for key in ("bn_gamma", "bn_beta", "bn_mean", "bn_var", "conv_weight")]


def concatenate_channels(features: Tensor, new_features: Tensor) -> Tensor:
    return torch.cat([features, new_features], dim=1)


def dense_block(x: Tensor, layers: list[dict[str, Tensor]], growth_rate: int, eps: float = 1e-5) -> Tensor:
    """Return the input and then each layer's output, concatenated along the channel dimension."""
    for layer in layers:
        x = concatenate_channels(x, composite_layer(x, *unpack_layer(layer), eps))
    return x
