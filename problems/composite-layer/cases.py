"""Case groups of the composite-layer problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..densenet_cases import draw_bn_parameters
from ..sizes import OVER_64, choose_sizes


def draw_arguments(
    draw: Draw, batch_size: int = 0, size: tuple[int, int] | None = None, extra_channels: int | None = None
) -> dict[str, Any]:
    """Draw the arguments of one call, with `extra_channels` more output channels than input channels.

    Half the cases have equal channel counts, since BN after the convolution can run only there.
    """
    channels = draw.size(1, 3)
    extra_channels = draw.choice(0, 1, 0, -1) if extra_channels is None else extra_channels
    height, width = size or draw.choice((1, 2), (3, 3), (3, 4), (4, 3))
    return {
        "x": draw.tensor(batch_size or draw.size(1, 2), channels, height, width),
        **draw_bn_parameters(draw, channels),
        "conv_weight": draw.tensor(channels + extra_channels or 2, channels, 3, 3),
    }


@group(cases=8)
def equal_channels(draw: Draw) -> Case:
    """As many channels out as in"""
    return call(**draw_arguments(draw, size=draw.choice((3, 3), (4, 4)), extra_channels=0))


@group(cases=8)
def growth_rates(draw: Draw) -> Case:
    """More or fewer channels out than in"""
    return call(**draw_arguments(draw, extra_channels=draw.choice(1, -1, 2)))


@group(cases=8)
def tiny_variances(draw: Draw) -> Case:
    """Variances below eps"""
    arguments = draw_arguments(draw)
    channels = len(arguments["bn_var"])
    arguments["bn_var"] = draw.tensor(channels, low=1e-7, high=9e-6)
    if draw.choice(False, False, False, True):
        arguments["bn_var"][0] = 0
    return call(**arguments)


@group(cases=12)
def other_epsilons(draw: Draw) -> Case:
    """Other values of eps"""
    arguments, eps = draw_arguments(draw), draw.choice(1.0, 0.1, 1e-3, 1e-12)
    if eps < 1e-5:
        arguments["bn_var"] *= eps  # otherwise a clamped or doubled epsilon is negligible beside the variance
    return call(**arguments, eps=eps)


@group(cases=8)
def negative_parameters(draw: Draw) -> Case:
    """Negative and zero gammas and betas"""
    arguments = draw_arguments(draw)
    arguments["bn_gamma"][::2] *= -1
    arguments["bn_gamma"][-1] *= draw.choice(1, 1, 1, 0)
    arguments["bn_beta"][-1] *= draw.choice(1, -1, 0)
    return call(**arguments)


@group(cases=6)
def large_activations(draw: Draw) -> Case:
    """Large activations"""
    arguments = draw_arguments(draw)
    arguments["x"] *= draw.choice(10, 1000, 100_000)
    arguments["bn_mean"] *= 10
    return call(**arguments)


@group(cases=11)
def other_sizes(draw: Draw) -> Case:
    """1x1 and non-square inputs, and each dimension large"""
    batch_size, channels, out_channels, height, width = choose_sizes(
        draw,
        (1, 1, 1, 1, 1),
        (1, 3, 2, 1, 1),
        (3, 2, 2, 1, 1),
        (2, 2, 2, 2, 2),
        (1, 2, 2, 1, 5),
        (3, 3, 1, 4, 1),
        (OVER_64, 2, 2, 1, 1),
        (1, 2, OVER_64, 1, 2),
        (1, OVER_64, 2, 1, 2),
        (1, 1, 1, OVER_64, 2),
        (1, 1, 1, 2, OVER_64),
    )
    x, weight = draw.tensor(batch_size, channels, height, width), draw.tensor(out_channels, channels, 3, 3)
    return call(x=x, **draw_bn_parameters(draw, channels), conv_weight=weight)
