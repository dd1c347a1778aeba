"""Case groups of the parameter-count problem."""

from judge.problem.api import Case, Draw, call, group

from ..sizes import OVER_64, choose_sizes


@group()
def one_layer(draw: Draw) -> Case:
    """One layer"""
    return call(widths=[draw.integer(1, 50), draw.integer(1, 50)])


@group(cases=15)
def deep_networks(draw: Draw) -> Case:
    """Several layers"""
    return call(widths=[draw.integer(1, 1000) for _ in range(draw.size(3, 7))])


@group()
def equal_widths(draw: Draw) -> Case:
    """Equal hidden widths, and one output"""
    return call(widths=[draw.integer(2, 9), *[draw.integer(2, 64)] * draw.size(1, 4), 1])


@group(cases=6)
def extreme_sizes(draw: Draw) -> Case:
    """Widths of 1, very wide layers, and many layers"""
    width_count, low, high = choose_sizes(draw, (draw.size(2, 4), 1, 1), (3, 70_000, 100_000), (OVER_64, 1, 3))
    return call(widths=[draw.integer(low, high) for _ in range(width_count)])
