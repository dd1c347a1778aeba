"""Case generators shared by the problems that contain batch normalization of feature maps."""

from itertools import product
from typing import Any

from torch import Tensor

from judge.problem.api import Draw


def draw_bn_parameters(draw: Draw, channels: int, prefix: str = "bn") -> dict[str, Any]:
    """Draw ordinary batch normalization parameters, under the argument names of the DenseNet problems."""
    return {
        f"{prefix}_gamma": draw.tensor(channels, low=0.5, high=2),
        f"{prefix}_beta": draw.tensor(channels, low=0.25, high=1),
        f"{prefix}_mean": draw.tensor(channels, low=-1, high=1),
        f"{prefix}_var": draw.tensor(channels, low=0.25, high=4),
    }


def make_bn_extreme(draw: Draw, *bn_layers: tuple[dict[str, Any], str]) -> float:
    """Give one batch normalization extreme parameters, in place, and return the `eps` to use with them.

    Each of `bn_layers` is a dict of parameters and the prefix of its keys.
    """
    kind, (parameters, prefix) = draw.choice(*product(("zeros", "tiny eps", "large eps", "large gamma"), bn_layers))
    if kind == "zeros":
        parameters[f"{prefix}_gamma"][0], parameters[f"{prefix}_beta"][-1] = 0, 0
    elif kind == "tiny eps":
        parameters[f"{prefix}_var"] *= 1e-12
        parameters[f"{prefix}_gamma"] *= 1e-6  # keeps the output's magnitude near 1
    elif kind == "large gamma":
        parameters[f"{prefix}_gamma"] *= 1e6
    return {"tiny eps": 1e-12, "large eps": 10.0}.get(kind, 1e-5)


def draw_block_layers(draw: Draw, channels: int, growth_rate: int, layer_count: int) -> list[dict[str, Tensor]]:
    """Draw the layers of a dense block whose input has `channels` channels."""
    widths = [channels + growth_rate * index for index in range(layer_count)]
    return [
        {**draw_bn_parameters(draw, width), "conv_weight": draw.tensor(growth_rate, width, 3, 3, low=-1, high=1)}
        for width in widths
    ]


def draw_transition(draw: Draw, channels: int, out_channels: int) -> dict[str, Tensor]:
    """Draw the parameters of a transition layer."""
    return {**draw_bn_parameters(draw, channels), "conv_weight": draw.tensor(out_channels, channels, 1, 1)}
