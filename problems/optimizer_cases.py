"""Case generators shared by the optimizer problems."""

from typing import Any

from judge.problem.api import Draw

from .sizes import OVER_64, OVER_128, OVER_256, choose_sizes

Shapes = tuple[tuple[int | range, ...], ...]

SMALL_SHAPES = (2,), (2, 3), (3, 1, 2), (1,), (2, 2, 3, 3), (5,)
LARGE_SHAPES = (2,), (OVER_256,), (OVER_128, 2), (2, OVER_128), (OVER_64, 1, 2), (OVER_64, 1, 1, 2)


def draw_parameter(draw: Draw, shapes: Shapes = SMALL_SHAPES) -> dict[str, Any]:
    """Draw `param` and `grad`, with one of `shapes`."""
    shape = choose_sizes(draw, *shapes)
    return {"param": draw.tensor(*shape), "grad": draw.tensor(*shape)}
