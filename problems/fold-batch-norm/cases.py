"""Case groups of the fold-batch-norm problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..densenet_cases import draw_bn_parameters
from ..sizes import OVER_16, OVER_128, choose_sizes

LARGE_SHAPES = (OVER_128, 1, 1, 2), (2, OVER_128, 1, 1), (1, 1, OVER_16, OVER_16)


def draw_arguments(draw: Draw, *extra_shapes: tuple[int | range, ...], has_bias: bool | None = None) -> dict[str, Any]:
    """Draw a convolution and its BN.

    Where another dimension has the size of the first, scaling along it gives recognizable values instead of raising.
    """
    shape = choose_sizes(
        draw,
        (2, 2, 1, 2),
        (1, 2, 1, 1),
        (3, 3, 3, 3),
        (3, 2, 2, 3),
        (2, 3, 3, 1),
        (3, 1, 1, 1),
        (4, 2, 1, 3),
        *extra_shapes,
    )
    has_bias = draw.choice(True, False, True) if has_bias is None else has_bias
    bias = draw.tensor(shape[0], low=0.25, high=2) * draw.choice(1, -1) if has_bias else None
    return {"weight": draw.tensor(*shape), "bias": bias, **draw_bn_parameters(draw, shape[0])}


@group(cases=10)
def with_bias(draw: Draw) -> Case:
    """A convolution with a bias"""
    return call(**draw_arguments(draw, *LARGE_SHAPES, has_bias=True))


@group(cases=10)
def no_bias(draw: Draw) -> Case:
    """A convolution with no bias"""
    return call(**draw_arguments(draw, *LARGE_SHAPES, has_bias=False))


@group(cases=10)
def other_epsilons(draw: Draw) -> Case:
    """Other values of eps"""
    return call(**draw_arguments(draw), eps=draw.choice(1.0, 0.1, 1e-3, 1e-8))


@group(cases=10)
def tiny_variances(draw: Draw) -> Case:
    """Variances below eps"""
    arguments = draw_arguments(draw)
    arguments["bn_var"][0] = draw.number(1e-7, 9e-6) * draw.choice(1, 1, 1, 0)
    return call(**arguments)


@group(cases=10)
def other_gammas(draw: Draw) -> Case:
    """Negative and zero gammas, and large means"""
    arguments = draw_arguments(draw)
    arguments["bn_gamma"][0] *= draw.choice(-1, -1, 0)
    arguments["bn_beta"][-1] *= -1
    arguments["bn_mean"] *= draw.choice(1, 100)
    return call(**arguments)


@group(cases=12)
def extreme_values(draw: Draw) -> Case:
    """Zeros, and tiny and huge values"""
    arguments = {**draw_arguments(draw, has_bias=True), "eps": 1e-5}
    scales = draw.choice(
        {"bias": 0},
        {"weight": 0},
        {"bn_gamma": 0},
        {"bn_mean": 0, "bn_beta": 0},
        {"bn_var": 0, "eps": 1e-7},
        {"bn_var": 1e-12, "eps": 1e-7},
        {"bn_var": 2e11},
        {"eps": 1e6},
        {"weight": 5e11, "bias": 5e11},
        {"bn_gamma": -1e9, "weight": 1e-9},
        {"bn_gamma": 1e-9, "weight": 1e9, "bn_mean": 1e9},
        {"bn_beta": -1e9},
    )
    return call(**arguments | {name: arguments[name] * scale for name, scale in scales.items()})
