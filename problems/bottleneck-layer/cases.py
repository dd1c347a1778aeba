"""Case groups of the bottleneck-layer problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..densenet_cases import draw_bn_parameters, make_bn_extreme
from ..sizes import OVER_64, choose_sizes


def draw_arguments(
    draw: Draw, size: tuple[int, int] | None = None, batch_size: int = 0, widths: tuple[int, ...] = ()
) -> dict[str, Any]:
    """Draw the arguments of one call. Where the three channel counts are equal, BN can run after a convolution."""
    channels, bottleneck_channels, out_channels = widths or draw.choice(
        (2, 2, 2), (3, 2, 1), (2, 4, 1), (3, 3, 3), (1, 3, 2)
    )
    return {
        "x": draw.tensor(batch_size or draw.size(1, 2), channels, *size or draw.choice((3, 3), (3, 4), (4, 3))),
        **draw_bn_parameters(draw, channels, "bn1"),
        "conv1_weight": draw.tensor(bottleneck_channels, channels, 1, 1),
        **draw_bn_parameters(draw, bottleneck_channels, "bn2"),
        "conv2_weight": draw.tensor(out_channels, bottleneck_channels, 3, 3),
    }


@group()
def widths(draw: Draw) -> Case:
    """Narrow, equal and wide bottlenecks"""
    return call(**draw_arguments(draw))


@group(cases=6)
def tiny_variances(draw: Draw) -> Case:
    """Variances below eps"""
    arguments = draw_arguments(draw)
    arguments[draw.choice("bn1_var", "bn2_var")] *= draw.choice(1e-6, 1e-6, 0)
    return call(**arguments)


@group(cases=10)
def other_epsilons(draw: Draw) -> Case:
    """Other values of eps"""
    return call(**draw_arguments(draw), eps=draw.choice(1.0, 0.1, 1e-3))


@group(cases=6)
def negative_parameters(draw: Draw) -> Case:
    """Negative gammas and betas, and large activations"""
    arguments = draw_arguments(draw)
    arguments["x"] *= draw.choice(1, 1000)
    for name in "bn1_gamma", "bn2_gamma", "bn1_beta", "bn2_beta":
        arguments[name][0] *= -1
    return call(**arguments)


@group(cases=8)
def odd_shapes(draw: Draw) -> Case:
    """1x1 and thin inputs, and other batch sizes"""
    arguments = draw_arguments(draw, draw.choice((1, 1), (2, 2), (1, 5), (4, 1)), batch_size=draw.choice(1, 3))
    return call(**arguments, **draw.choice({}, {"eps": 0.01}))


@group(cases=8)
def edge_cases(draw: Draw) -> Case:
    """Zero and huge gammas, and tiny and large eps"""
    arguments = draw_arguments(draw, widths=(3, 3, 2))
    eps = make_bn_extreme(draw, (arguments, "bn1"), (arguments, "bn2"))
    return call(**arguments, eps=eps)


@group(cases=7)
def varied_sizes(draw: Draw) -> Case:
    """One channel, and each dimension large"""
    batch_size, size, widths = choose_sizes(
        draw,
        (1, (3, 3), (1, 1, 1)),
        (2, (3, 3), (3, 1, 2)),
        (1, (1, 2), (OVER_64, 4, OVER_64)),
        (OVER_64, (1, 1), (2, 2, 1)),
        (1, (OVER_64, 1), (2, 2, 1)),
        (1, (1, OVER_64), (2, 2, 1)),
        (1, (1, 2), (2, OVER_64, 2)),
    )
    return call(**draw_arguments(draw, size, batch_size, widths))
