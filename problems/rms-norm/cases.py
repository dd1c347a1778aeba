"""Case groups of the rms-norm problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..normalization_cases import (
    add_outlier,
    choose_batch_shape,
    choose_extreme_shape,
    choose_gradient_shape,
    choose_scale_and_epsilon,
    draw_norm_arguments,
)


def draw_arguments(draw: Draw, shape: tuple[int, ...] = ()) -> dict[str, Any]:
    arguments = draw_norm_arguments(draw, shape)
    del arguments["beta"]
    return arguments


@group(cases=8)
def batches(draw: Draw) -> Case:
    """Batches of rows and of sequences"""
    return call(**draw_arguments(draw, choose_batch_shape(draw)))


@group(cases=12)
def extreme_sizes(draw: Draw) -> Case:
    """Dimensions of size 1, large dimensions, and four-dimensional inputs"""
    return call(**add_outlier(draw_arguments(draw, choose_extreme_shape(draw))))


@group(cases=10)
def other_epsilons(draw: Draw) -> Case:
    """Other values of eps"""
    arguments = draw_arguments(draw)
    scale, options = choose_scale_and_epsilon(draw)
    arguments["x"] *= scale
    return call(**arguments, **options)


@group(cases=14)
def extreme_values(draw: Draw) -> Case:
    """Tiny, huge and constant rows, zeros, and extremes of gamma"""
    arguments = draw_arguments(draw)
    name, factor = draw.choice(("x", 1e-3), ("x", 5e5), ("gamma", 0), ("gamma", 500), ("x", 1))
    arguments[name] *= factor
    first_row = arguments["x"].flatten(0, -2)[0]
    length, value = draw.choice((0, 0), (1, 0), (None, 0), (None, -5))
    first_row[:length] = value
    return call(**arguments)


@group(cases=10)
def gradients(draw: Draw) -> Case:
    """Gradients"""
    return call(**draw_arguments(draw, choose_gradient_shape(draw)), **draw.choice({}, {"eps": 0.1})).gradients(
        "x", "gamma"
    )


@group(cases=4, weight=0.5)
def gradients_at_zero(draw: Draw) -> Case:
    """Gradients of a row of zeros, and of a gamma of 0 or 1"""
    arguments = draw_arguments(draw)
    name, value = draw.choice(("x", 0), ("gamma", 0), ("gamma", 1))
    (arguments["x"][0] if name == "x" else arguments["gamma"]).fill_(value)
    return call(**arguments).gradients("x", "gamma")
