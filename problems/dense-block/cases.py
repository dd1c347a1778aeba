"""Case groups of the dense-block problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..densenet_cases import draw_block_layers, make_bn_extreme
from ..sizes import OVER_16, OVER_64, choose_sizes


def draw_arguments(
    draw: Draw, layer_count: int, widths: tuple[int, int] | None = None, size: tuple[int, ...] = ()
) -> dict[str, Any]:
    channels, growth_rate = widths or draw.choice((1, 1), (2, 1), (1, 2), (3, 2))
    return {
        "x": draw.tensor(draw.size(1, 2), channels, *size or draw.choice((2, 2), (2, 3), (4, 3))),
        "layers": draw_block_layers(draw, channels, growth_rate, layer_count),
        "growth_rate": growth_rate,
    }


@group(cases=8)
def one_layer(draw: Draw) -> Case:
    """One layer"""
    # Only a layer that makes as many channels as it reads can run with BN after its convolution, or with a sum.
    return call(**draw_arguments(draw, 1, draw.choice((2, 2), (3, 3))))


@group(cases=7)
def several_layers(draw: Draw) -> Case:
    """Two to four layers"""
    arguments = draw_arguments(draw, draw.size(2, 4))
    arguments["layers"][-1]["bn_gamma"][0] *= -1
    arguments["layers"][-1]["bn_beta"][-1] *= -1
    return call(**arguments)


@group(cases=6)
def tiny_variances(draw: Draw) -> Case:
    """Variances below eps"""
    arguments = draw_arguments(draw, 2)
    arguments["layers"][draw.size(0, 1)]["bn_var"] *= draw.choice(1e-6, 1e-6, 0)
    return call(**arguments)


@group(cases=9)
def other_epsilons(draw: Draw) -> Case:
    """Other values of eps"""
    return call(**draw_arguments(draw, draw.size(1, 3)), eps=draw.choice(1.0, 0.1, 1e-3))


@group(cases=4)
def odd_shapes(draw: Draw) -> Case:
    """1x1 and thin inputs, and large activations"""
    arguments = draw_arguments(draw, 2, size=draw.choice((1, 1), (1, 5), (4, 1)))
    arguments["x"] *= draw.choice(1, 1000)
    return call(**arguments, **draw.choice({}, {"eps": 0.01}))


@group(cases=8)
def edge_cases(draw: Draw) -> Case:
    """Zero and huge gammas, and tiny and large eps"""
    arguments = draw_arguments(draw, 2, (3, 2))
    eps = make_bn_extreme(draw, *((layer, "bn") for layer in arguments["layers"]))
    return call(**arguments, eps=eps)


@group(cases=7)
def other_shapes(draw: Draw) -> Case:
    """Many layers, and each dimension large"""
    batch_size, channels, growth_rate, layer_count, size = choose_sizes(
        draw,
        (1, 2, 3, 1, (1, 2)),
        (1, 1, 1, OVER_16, (1, 2)),
        (1, OVER_64, 2, 1, (1, 2)),
        (1, 2, OVER_64, 1, (1, 2)),
        (OVER_64, 1, 1, 1, (1, 2)),
        (1, 1, 1, 1, (OVER_64, 1)),
        (1, 1, 1, 1, (1, OVER_64)),
    )
    layers = draw_block_layers(draw, channels, growth_rate, layer_count)
    return call(x=draw.tensor(batch_size, channels, *size), layers=layers, growth_rate=growth_rate)
