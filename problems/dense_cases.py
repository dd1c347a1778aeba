"""Case generators shared by the problems that contain a dense layer."""

from itertools import pairwise
from typing import Any

from torch import Tensor

from judge.problem.api import Draw

ACTIVATIONS = ("identity", "relu", "sigmoid", "tanh")


def draw_dense_parameters(draw: Draw, in_features: int, out_features: int) -> dict[str, Any]:
    """Draw a layer's weight and bias. No bias is near zero, where omitting it would not change the output."""
    bias = draw.tensor(out_features, low=0.25, high=2)
    bias[1::2] *= -1
    bound = 2 if in_features <= 16 else 0.25  # keeps a long sum from saturating sigmoid and tanh
    return {"weight": draw.tensor(out_features, in_features, low=-bound, high=bound), "bias": bias}


def draw_dense_arguments(draw: Draw, shape: tuple[int, int, int] | None = None) -> dict[str, Any]:
    """Draw `x`, `weight` and `bias` for `shape`, which is (batch_size, in_features, out_features).

    Some default shapes are square, so that a transposed operand gives recognizable values instead of raising.
    """
    batch_size, in_features, out_features = shape or draw.choice(
        (1, 2, 3), (2, 2, 2), (3, 3, 3), (4, 3, 2), (3, 5, 3), (2, 4, 4)
    )
    return {"x": draw.tensor(batch_size, in_features), **draw_dense_parameters(draw, in_features, out_features)}


def saturate_scores(draw: Draw, bias: Tensor) -> None:
    """Set `bias` so that the first two neurons score nearly 500 and -500, where `exp(2 * z)` overflows."""
    bias[:2] = draw.tensor(len(bias[:2]), low=400, high=450)
    bias[1:2] *= -1


def draw_dense_layers(draw: Draw, widths: tuple[int, ...], *activations: str) -> list[dict[str, Any]]:
    """Draw one layer for each consecutive pair of `widths`, each with one of `activations`."""
    return [
        {**draw_dense_parameters(draw, *pair), "activation": draw.choice(*activations)} for pair in pairwise(widths)
    ]
