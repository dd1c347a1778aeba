"""Case groups of the average-pool problem."""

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
    return call(**draw_strided_pooling(draw), count_include_pad=draw.choice(True, False))


@group(cases=6)
def partial_windows(draw: Draw) -> Case:
    """Rows and columns that no window reaches"""
    return call(**draw_uneven_pooling(draw))


@group(cases=8)
def padding_counted(draw: Draw) -> Case:
    """Padding that counts, by default"""
    return call(**draw_padded_pooling(draw))


@group(cases=8)
def padding_not_counted(draw: Draw) -> Case:
    """Padding that does not count"""
    return call(**draw_padded_pooling(draw), count_include_pad=False)


@group(cases=6)
def zeros(draw: Draw) -> Case:
    """Zeros inside the map"""
    arguments = draw_padded_pooling(draw)
    arguments["x"] = draw.tensor(1, 2, 4, 5, low=0.5, high=2)
    arguments["x"][..., 1, 1::2] = 0
    return call(**arguments, count_include_pad=False)


@group(cases=14)
def odd_shapes(draw: Draw) -> Case:
    """Windows of one element, large windows, long strides and many channels, in both modes"""
    arguments = draw_extreme_pooling(draw)
    case = Case()
    for mode in True, False:
        case.call("average_pool", **arguments, count_include_pad=mode)
    return case


@group(cases=4)
def extreme_values(draw: Draw) -> Case:
    """Huge and tiny values"""
    arguments = draw_padded_pooling(draw)
    scale, mode = draw.choice((5e11, True), (5e11, False), (1e-7, True), (1e-7, False))
    arguments["x"] *= scale
    return call(**arguments, count_include_pad=mode)
