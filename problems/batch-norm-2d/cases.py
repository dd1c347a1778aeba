"""Case groups of the batch-norm-2d problem."""

from itertools import product
from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..sizes import OVER_64, choose_sizes


def draw_arguments(draw: Draw, shape: tuple[int, int, int, int] | None = None) -> dict[str, Any]:
    """Draw `x` and the four vectors.

    Where C equals W, a vector along the wrong dimension broadcasts without raising. Positive means let a solution that
    swaps the mean and the variance take a square root.
    """
    shape = shape or draw.choice((2, 2, 1, 2), (2, 3, 2, 3), (3, 2, 2, 4), (2, 2, 3, 2), (4, 3, 3, 2))
    channels, offset = shape[1], draw.choice(0, 3)
    return {
        "x": draw.tensor(*shape) + offset,
        "gamma": draw.tensor(channels, low=0.5, high=2) * draw.choice(1, 1, -1),
        "beta": draw.tensor(channels, low=0.25, high=1) * draw.choice(1, -1),
        "running_mean": draw.tensor(channels, low=-1, high=1) + offset,
        "running_var": draw.tensor(channels, low=0.25, high=4),
    }


@group()
def evaluation(draw: Draw) -> Case:
    """Evaluation mode, named or by default"""
    return call(**draw_arguments(draw), **draw.choice({}, {"training": False}))


@group()
def training(draw: Draw) -> Case:
    """Training mode"""
    return call(**draw_arguments(draw), training=True)


@group(cases=12)
def other_epsilons(draw: Draw) -> Case:
    """Other values of eps"""
    return call(**draw_arguments(draw), eps=draw.choice(1.0, 0.1, 1e-3), training=draw.choice(False, True))


@group(cases=8)
def tiny_variances(draw: Draw) -> Case:
    """Channels that hardly vary"""
    arguments = draw_arguments(draw)
    arguments["x"] *= 1e-3
    arguments["running_var"] *= draw.choice(1e-6, 1e-6, 0)
    return call(**arguments, training=draw.choice(False, True))


@group(cases=14)
def other_sizes(draw: Draw) -> Case:
    """Each dimension of size 1 or large, and large values"""
    small_shapes = (1, 2, 2, 3), (2, 1, 3, 2), (5, 3, 1, 1)
    large_shapes = (OVER_64, 2, 1, 1), (2, OVER_64, 2, 1), (1, 2, OVER_64, 1), (1, 2, 1, OVER_64)
    shape, training = choose_sizes(draw, *product(small_shapes + large_shapes, (False, True)))
    arguments = draw_arguments(draw, shape)
    arguments["x"] *= draw.choice(1, 100)
    return call(**arguments, training=training)


@group(cases=6)
def far_from_zero(draw: Draw) -> Case:
    """Channels whose mean is far larger than their spread"""
    arguments = draw_arguments(draw, draw.choice((2, 2, 3, 3), (3, 3, 2, 4)))
    arguments["x"] += draw.tensor(len(arguments["gamma"]), 1, 1, low=8e5, high=9e5) * draw.choice(1, -1)
    return call(**arguments, training=True)


@group(cases=8)
def edge_cases(draw: Draw) -> Case:
    """Tiny and large eps, constant channels, zero gammas and large values"""
    kind, training = draw.choice(
        *((kind, mode) for kind in ("tiny", "large", "constant", "many") for mode in (False, True))
    )
    arguments = draw_arguments(draw, (4, 3, 2, 3) if kind == "many" else (3, 2, 1, 1))
    if kind == "tiny":
        for name in "x", "running_mean":
            arguments[name] *= 1e-6
        arguments["running_var"] *= 1e-12
    elif kind == "constant":
        arguments["x"][:, 0] = draw.number()
    elif kind == "many":
        arguments["gamma"][0] = 0
        arguments["x"] *= 1e5
    return call(**arguments, eps={"tiny": 1e-12, "large": 10.0}.get(kind, 1e-5), training=training)
