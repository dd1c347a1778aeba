"""Case groups of the transition-layer problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..densenet_cases import draw_transition, make_bn_extreme
from ..sizes import OVER_64, choose_sizes


def draw_arguments(draw: Draw, size: tuple[int, int] | None = None) -> dict[str, Any]:
    """Draw the arguments of one call. Where the channel counts are equal, BN can run after the convolution."""
    channels, out_channels = draw.choice((2, 2), (2, 1), (4, 2), (3, 3), (1, 2))
    size = size or draw.choice((2, 4), (2, 2), (4, 4), (6, 2))
    return {"x": draw.tensor(draw.size(1, 3), channels, *size), **draw_transition(draw, channels, out_channels)}


@group(cases=10)
def even_sizes(draw: Draw) -> Case:
    """Even heights and widths"""
    return call(**draw_arguments(draw))


@group()
def odd_sizes(draw: Draw) -> Case:
    """Odd heights and widths"""
    return call(**draw_arguments(draw, draw.choice((3, 3), (2, 5), (5, 4))), **draw.choice({}, {"eps": 0.01}))


@group(cases=6)
def tiny_variances(draw: Draw) -> Case:
    """Variances below eps"""
    arguments = draw_arguments(draw)
    arguments["bn_var"] *= draw.choice(1e-6, 1e-6, 0)
    return call(**arguments)


@group()
def other_epsilons(draw: Draw) -> Case:
    """Other values of eps"""
    return call(**draw_arguments(draw), eps=draw.choice(1.0, 0.1, 1e-3))


@group(cases=8)
def negative_parameters(draw: Draw) -> Case:
    """Negative gammas and betas, and large activations"""
    arguments = draw_arguments(draw)
    arguments["x"] *= draw.choice(1, 1000)
    arguments["bn_gamma"][0] *= -1
    arguments["bn_beta"][-1] *= -1
    return call(**arguments)


@group(cases=4)
def edge_cases(draw: Draw) -> Case:
    """Zero and huge gammas, and tiny and large eps"""
    arguments = {"x": draw.tensor(2, 3, 2, 4), **draw_transition(draw, 3, 2)}
    eps = make_bn_extreme(draw, (arguments, "bn"))
    return call(**arguments, eps=eps)


@group(cases=6)
def other_shapes(draw: Draw) -> Case:
    """One channel, and each dimension large"""
    shape, out_channels = choose_sizes(
        draw,
        ((1, 1, 2, 2), 1),
        ((1, OVER_64, 3, 2), 2),
        ((1, 2, 2, 3), OVER_64),
        ((OVER_64, 1, 2, 3), 1),
        ((1, 1, OVER_64, 2), 2),
        ((1, 1, 2, OVER_64), 2),
    )
    return call(x=draw.tensor(*shape), **draw_transition(draw, shape[1], out_channels))
