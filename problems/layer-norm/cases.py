"""Case groups of the layer-norm problem."""

from judge.problem.api import Case, Draw, call, group

from ..normalization_cases import (
    add_outlier,
    choose_batch_shape,
    choose_extreme_shape,
    choose_gradient_shape,
    choose_scale_and_epsilon,
    draw_norm_arguments,
    draw_offset_rows,
)


@group(cases=6)
def batches(draw: Draw) -> Case:
    """Batches of rows and of sequences"""
    return call(**draw_norm_arguments(draw, choose_batch_shape(draw)))


@group(cases=12)
def extreme_sizes(draw: Draw) -> Case:
    """Dimensions of size 1, large dimensions, and four-dimensional inputs"""
    return call(**add_outlier(draw_norm_arguments(draw, choose_extreme_shape(draw))))


@group(cases=10)
def other_epsilons(draw: Draw) -> Case:
    """Other values of eps"""
    arguments = draw_norm_arguments(draw)
    scale, options = choose_scale_and_epsilon(draw)
    arguments["x"] *= scale
    return call(**arguments, **options)


@group(cases=12)
def extreme_values(draw: Draw) -> Case:
    """Tiny, huge and constant rows, and extremes of gamma and beta"""
    arguments = draw_norm_arguments(draw)
    name, factor = draw.choice(("x", 1e-3), ("x", 5e5), ("gamma", 0), ("gamma", 500), ("beta", 0), ("beta", 500))
    arguments[name] *= factor
    if draw.choice(False, True):
        arguments["x"].flatten(0, -2)[0] = draw.choice(0.5, 0, -3)
    return call(**arguments)


@group(cases=6, weight=0.5)
def distant_rows(draw: Draw) -> Case:
    """Close values far from 0"""
    return call(**{**draw_norm_arguments(draw, (4, 3)), "x": draw_offset_rows(draw, 4)})


@group(cases=10)
def gradients(draw: Draw) -> Case:
    """Gradients"""
    return call(**draw_norm_arguments(draw, choose_gradient_shape(draw)), **draw.choice({}, {"eps": 0.1})).gradients(
        "x", "gamma", "beta"
    )


@group(cases=4, weight=0.5)
def gradients_at_zero(draw: Draw) -> Case:
    """Gradients of a constant row, and of a gamma and beta of 0 or 1"""
    arguments = draw_norm_arguments(draw)
    name, value = draw.choice(("x", 0.5), ("x", 0), ("gamma", 0), ("gamma", 1))
    if name == "x":
        arguments["x"][0] = value
    else:
        arguments["gamma"][:], arguments["beta"][:] = value, 0
    return call(**arguments).gradients("x", "gamma", "beta")
