"""Case groups of the patch-embedding problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..convolution_cases import make_operands_extreme
from ..sizes import OVER_16, OVER_32, OVER_64, choose_sizes


def draw_arguments(
    draw: Draw, channels: int, grid: tuple[int, int], patch_size: int, batch_size: int = 0, embedding_dim: int = 0
) -> dict[str, Any]:
    """Draw the arguments for an image of `grid` patches, each `patch_size` pixels square."""
    rows, columns = grid
    embedding_dim = embedding_dim or draw.size(2, 4)
    return {
        "x": draw.tensor(batch_size or draw.size(1, 2), channels, rows * patch_size, columns * patch_size),
        "weight": draw.tensor(embedding_dim, channels * patch_size * patch_size),
        "bias": draw.tensor(embedding_dim, low=0.25, high=2) * draw.choice(1, -1),
        "class_token": draw.tensor(embedding_dim),
        "positions": draw.tensor(1 + rows * columns, embedding_dim),
        "patch_size": patch_size,
    }


@group(cases=10)
def one_channel(draw: Draw) -> Case:
    """Square images with one channel"""
    return call(**draw_arguments(draw, 1, (2, 2), draw.size(2, 3)))


@group(cases=12)
def several_channels(draw: Draw) -> Case:
    """Several channels"""
    return call(**draw_arguments(draw, draw.size(2, 3), (2, 2), 2))


@group(cases=12)
def rectangles(draw: Draw) -> Case:
    """Images that are not square"""
    return call(
        **draw_arguments(draw, draw.size(1, 2), draw.choice((1, 2), (3, 1), (2, 3), (3, 2)), draw.choice(2, 2, 3))
    )


@group(cases=12)
def input_sizes(draw: Draw) -> Case:
    """Sizes of 1, and larger patches, grids, batches and tokens"""
    channels, grid, patch_size, batch_size, embedding_dim = choose_sizes(
        draw,
        (1, (1, 1), 1, 1, 1),
        (3, (1, 1), 3, 3, 2),
        (2, (2, 3), 1, 3, 6),
        (2, (1, 2), 2, 2, 1),
        (2, (2, 1), 2, 3, 3),
        (1, (2, 1), OVER_16, 1, 1),
        (3, (1, 2), 5, 1, 2),
        (1, (OVER_32, 1), 2, 1, 2),
        (1, (1, OVER_32), 2, 1, 2),
        (OVER_64, (1, 1), 2, 1, 2),
        (1, (1, 1), 2, OVER_64, 2),
        (1, (1, 2), 2, 1, OVER_64),
    )
    return call(**draw_arguments(draw, channels, grid, patch_size, batch_size, embedding_dim))


@group(cases=6)
def extreme_values(draw: Draw) -> Case:
    """Huge and tiny values, and zeros"""
    arguments = draw_arguments(draw, 2, (1, 2), 2)
    make_operands_extreme(draw, arguments["x"], arguments["weight"])
    arguments[draw.choice("class_token", "bias", "positions")] *= 0
    return call(**arguments)
