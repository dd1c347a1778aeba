"""Case generators shared by max pooling and average pooling."""

from typing import Any

from judge.problem.api import Draw

from .sizes import OVER_64, choose_sizes


def draw_feature_maps(draw: Draw, size: tuple[int, int] | None = None) -> Any:
    return draw.tensor(*draw.choice((1, 1), (1, 2), (2, 3)), *(size or draw.choice((3, 4), (4, 4), (5, 3), (4, 7))))


def draw_tiled_pooling(draw: Draw) -> dict[str, Any]:
    """Draw arguments whose windows tile the input exactly."""
    kernel = draw.choice(2, 3)
    return {"x": draw_feature_maps(draw, (kernel * draw.size(1, 2), kernel * draw.size(1, 2))), "kernel_size": kernel}


def draw_strided_pooling(draw: Draw) -> dict[str, Any]:
    """Draw arguments whose windows overlap or leave gaps."""
    kernel, stride = draw.choice((2, 1), (3, 2), (2, 3), (3, 1), (1, 2))
    return {"x": draw_feature_maps(draw), "kernel_size": kernel, "stride": stride}


def draw_uneven_pooling(draw: Draw) -> dict[str, Any]:
    """Draw arguments that leave rows or columns outside every window."""
    return {"x": draw_feature_maps(draw, draw.choice((4, 5), (5, 3), (5, 7))), "kernel_size": draw.choice(2, 3)}


def draw_padded_pooling(draw: Draw) -> dict[str, Any]:
    """Draw arguments with padding."""
    kernel, stride, padding = draw.choice((2, None, 1), (3, 1, 1), (3, 2, 1), (4, 3, 2), (3, None, 1))
    size = draw.choice((3, 4), (1, 2), (4, 3))
    return {"x": draw_feature_maps(draw, size), "kernel_size": kernel, "stride": stride, "padding": padding}


def draw_extreme_pooling(draw: Draw) -> dict[str, Any]:
    """Draw arguments in which one size after another is 1, or much larger than the rest."""
    shape, kernel, stride, padding = choose_sizes(
        draw,
        ((1, 1, 1, 1), 1, None, 0),
        ((2, 1, 2, 3), 1, 1, 0),
        ((3, 1, 3, 3), 3, 1, 0),
        ((1, 2, 4, 6), 4, 1, 1),
        ((1, 1, 6, 9), 5, 2, 1),
        ((1, 1, 8, 5), 7, 2, 3),
        ((1, 1, 3, 1), 6, None, 3),
        ((1, 1, 9, 7), 2, 4, 1),
        ((1, 2, 4, 3), 2, 9, 0),
        ((1, 1, 3, 3), 2, 1, 1),
        ((OVER_64, 1, 2, 2), 2, None, 0),
        ((1, OVER_64, 2, 2), 2, None, 0),
        ((1, 1, OVER_64, 3), 3, None, 0),
        ((1, 1, 8, OVER_64), 8, 8, 0),
    )
    return {"x": draw.tensor(*shape), "kernel_size": kernel, "stride": stride, "padding": padding}
