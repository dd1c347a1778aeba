"""Case groups of the squeeze-excitation problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..dense_cases import draw_dense_parameters
from ..sizes import OVER_64, choose_sizes


def draw_arguments(draw: Draw, shape: tuple[int, ...] = (), hidden: int = 0) -> dict[str, Any]:
    """Draw the arguments of one call. Where the two widths are equal, a missing transpose does not raise."""
    shape = shape or (draw.size(2, 3), draw.size(2, 4), *draw.choice((1, 2), (2, 2), (3, 2)))
    hidden = hidden or draw.size(2, 3)
    reduce, expand = draw_dense_parameters(draw, shape[1], hidden), draw_dense_parameters(draw, hidden, shape[1])
    return {
        "x": draw.tensor(*shape),
        **{f"reduce_{name}": value for name, value in reduce.items()},
        **{f"expand_{name}": value for name, value in expand.items()},
    }


@group(cases=12)
def batches(draw: Draw) -> Case:
    """Batches of images"""
    return call(**draw_arguments(draw))


@group(cases=8)
def equal_sizes(draw: Draw) -> Case:
    """Dimensions of equal length"""
    size = draw.size(2, 3)
    return call(**draw_arguments(draw, (size,) * 4, size))


@group(cases=10)
def unit_sizes(draw: Draw) -> Case:
    """One image, channel, position or hidden unit"""
    shape = draw.choice((1, 3, 2, 2), (2, 1, 2, 3), (2, 3, 1, 1), (1, 1, 1, 1), (2, 2, 3, 1))
    return call(**draw_arguments(draw, shape, draw.size(1, 2)))


@group(cases=6)
def other_shapes(draw: Draw) -> Case:
    """Many images, channels, positions or hidden units"""
    shape, hidden = choose_sizes(
        draw,
        ((2, 3, 2, 3), 4),
        ((OVER_64, 2, 1, 2), 2),
        ((2, OVER_64, 1, 2), 4),
        ((2, 2, OVER_64, 1), 5),
        ((2, 2, 1, OVER_64), 5),
        ((2, 2, 2, 1), OVER_64),
    )
    return call(**draw_arguments(draw, shape, hidden))


@group(cases=10)
def extreme_values(draw: Draw) -> Case:
    """Huge and tiny activations, and zeros"""
    arguments = draw_arguments(draw)
    input_scale, hidden = draw.choice((1, 1), (10, 1), (5e8, 1), (1e-6, 1), (1, 1e4))
    arguments["x"] *= input_scale
    arguments["x"][..., 0] *= draw.choice(1, 0)
    arguments["reduce_weight"] *= hidden / input_scale
    arguments["reduce_bias"] *= hidden
    arguments["expand_weight"] /= hidden
    return call(**arguments)


@group(cases=8)
def saturated_gates(draw: Draw) -> Case:
    """Scores so large that gates are 0 or 1"""
    arguments = draw_arguments(draw)
    bias = arguments["expand_bias"]
    bias[:] = draw.tensor(len(bias), low=-880, high=-850)
    bias[0] *= draw.choice(-1, -1, -1, 1)
    arguments["x"] *= 1000
    arguments["reduce_weight"] /= 1000
    return call(**arguments)
