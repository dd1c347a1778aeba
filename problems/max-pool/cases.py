"""Case groups of the max-pool problem."""

from judge.problem.api import Case, Draw, call, group

from ..pooling_cases import (
    draw_extreme_pooling,
    draw_padded_pooling,
    draw_strided_pooling,
    draw_tiled_pooling,
    draw_uneven_pooling,
)


@group(cases=6)
def tiles(draw: Draw) -> Case:
    """Windows that tile the map, by default"""
    return call(**draw_tiled_pooling(draw))


@group(cases=8)
def strides(draw: Draw) -> Case:
    """Windows that overlap, or leave gaps"""
    return call(**draw_strided_pooling(draw))


@group(cases=6)
def partial_windows(draw: Draw) -> Case:
    """Rows and columns that no window reaches"""
    return call(**draw_uneven_pooling(draw))


@group(cases=10)
def padding(draw: Draw) -> Case:
    """Padding"""
    return call(**draw_padded_pooling(draw))


@group(cases=14)
def odd_shapes(draw: Draw) -> Case:
    """Windows of one element, large windows, long strides and many channels"""
    return call(**draw_extreme_pooling(draw))


@group(cases=6)
def negative_values(draw: Draw) -> Case:
    """Negative values"""
    arguments = draw_padded_pooling(draw)
    arguments["x"] = (arguments["x"] - 3) * draw.choice(1, 1e-7, 1000)
    return call(**arguments)


@group(cases=7)
def huge_values(draw: Draw) -> Case:
    """Values near the limits of float64"""
    arguments = draw_padded_pooling(draw)
    arguments["x"] = draw.tensor(*arguments["x"].shape, low=1.2, high=1.7) * 1e308 * draw.choice(*[-1] * 6, 1)
    return call(**arguments)


@group(cases=6)
def ties(draw: Draw) -> Case:
    """Ties, and zeros inside the map"""
    arguments = draw.choice(draw_strided_pooling, draw_padded_pooling)(draw)
    arguments["x"] = arguments["x"].round().clamp(max=draw.choice(0, 0, 2))
    arguments["x"][..., 0, :2] = 0
    return call(**arguments)
