"""Case generators shared by layer normalization, RMSNorm and batch normalization."""

from typing import Any

import torch

from judge.problem.api import Draw

from .sizes import OVER_64, OVER_128, choose_sizes


def draw_affine_parameter(draw: Draw, width: int) -> torch.Tensor:
    """Draw values of both signs. None is near 0, where omitting it would not change the output."""
    values = draw.tensor(width, low=0.5, high=2)
    values[1::2] *= -1
    return values


def draw_norm_arguments(draw: Draw, shape: tuple[int, ...] = ()) -> dict[str, Any]:
    """Draw `x`, `gamma` and `beta`. In a square shape, a statistic without `keepdim` still broadcasts."""
    shape = shape or draw.choice((2, 3), (3, 3), (2, 2, 4), (3, 3, 3))
    return {
        "x": draw.tensor(*shape),
        "gamma": draw_affine_parameter(draw, shape[-1]),
        "beta": draw_affine_parameter(draw, shape[-1]),
    }


def draw_offset_rows(draw: Draw, row_count: int) -> torch.Tensor:
    """Draw rows of three close values near a million, where `mean(x ** 2) - mean(x) ** 2` loses its precision.

    The values are almost integers, so that a float32 solution stays close enough to be recognized.
    """
    return draw.choice(1e6, -1e6) + torch.tensor([1, -1, 0]) + draw.tensor(row_count, 3, low=-1e-6, high=1e-6)


def choose_scale_and_epsilon(draw: Draw) -> tuple[float, dict[str, float]]:
    """Choose a factor for `x`, and an `eps`. The smallest `eps` matters only when the variance is as small."""
    return draw.choice(
        (1, {"eps": 1.0}), (1, {"eps": 0.1}), (1, {"eps": 1e-3}), (1, {"eps": 10.0}), (1e-6, {"eps": 1e-12})
    )


def choose_extreme_shape(draw: Draw) -> tuple[int, ...]:
    return choose_sizes(
        draw,
        (3,),
        (1,),
        (1, 4),
        (3, 1),
        (1, 2, 5),
        (2, 1, 3),
        (2, 3, 1),
        (2, 1, 3, 4),
        (2, 2, 2, 3),
        (2, OVER_128),
        (OVER_64, 1, 4),
        (OVER_64, 1, 1, 4),
    )


def add_outlier(arguments: dict[str, Any]) -> dict[str, Any]:
    """Set one element of `x` to 100, so that a large row still has a large value after normalization."""
    arguments["x"].view(-1)[0] = 100
    return arguments


def choose_batch_shape(draw: Draw) -> tuple[int, ...]:
    return choose_sizes(draw, (2, 3), (3, 3), (2, 2, 4), (3, 3, 3), (4, 2), (OVER_128, 4))


def choose_gradient_shape(draw: Draw) -> tuple[int, ...]:
    return draw.choice((3,), (2, 3), (3, 3), (2, 2, 4), (2, 2, 2, 3), (2, 1))
