"""Case groups of the batch-norm problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..normalization_cases import (
    add_outlier,
    choose_scale_and_epsilon,
    draw_affine_parameter,
    draw_norm_arguments,
    draw_offset_rows,
)
from ..sizes import OVER_128, choose_sizes


def draw_arguments(draw: Draw, shape: tuple[int, ...] = ()) -> dict[str, Any]:
    shape = shape or draw.choice((3, 2), (3, 3), (2, 4), (5, 1), (4, 3))
    return {
        **draw_norm_arguments(draw, shape),
        "running_mean": draw_affine_parameter(draw, shape[1]) / 2,
        "running_var": draw.tensor(shape[1], low=0.25, high=4),
    }


@group(cases=7)
def training(draw: Draw) -> Case:
    """Training, with the defaults"""
    shape = choose_sizes(draw, (3, 2), (3, 3), (2, 4), (5, 1), (2, 1), (OVER_128, 2), (4, OVER_128))
    return call(**add_outlier(draw_arguments(draw, shape)))


@group(cases=10)
def evaluation(draw: Draw) -> Case:
    """Evaluation"""
    arguments = draw_arguments(
        draw, choose_sizes(draw, (3, 2), (4, 4), (1, 3), (3, 1), (1, 1), (OVER_128, 2), (2, OVER_128))
    )
    factor, options = draw.choice(
        (1, {}),
        (1, {"eps": 0.1}),
        (1, {"momentum": 0.0}),
        (1, {"eps": 10.0, "momentum": 1.0}),
        (1e-6, {}),
        (0, {}),
        (0, {"eps": 1e-12}),
        (2e11, {}),
    )
    arguments["running_var"][0] *= factor
    if factor > 1:
        arguments["x"][:, 0] *= 5e5
        arguments["running_mean"][0] *= -1e6
    return call(**arguments, **options, training=False)


@group(cases=12)
def other_settings(draw: Draw) -> Case:
    """Other values of eps and momentum"""
    arguments = draw_arguments(draw)
    scale, options = choose_scale_and_epsilon(draw)
    arguments["x"] *= scale
    return call(**arguments, **options, momentum=draw.choice(0.25, 0.9, 1.0, 0.0, 0.001, 0))


@group(cases=9)
def extreme_values(draw: Draw) -> Case:
    """Tiny, huge and constant columns, and extremes of the other arguments"""
    arguments = draw_arguments(draw)
    factors = draw.choice(
        {"x": 1e-3}, {"x": 5e5}, {"gamma": 500, "beta": 500}, {"x": 1e-3, "running_mean": 0, "running_var": 0}
    )
    for name, factor in factors.items():
        arguments[name] *= factor
    if draw.choice(False, True):
        arguments["x"][:, 0] = 0.5
    return call(**arguments)


@group(cases=6, weight=0.5)
def distant_columns(draw: Draw) -> Case:
    """Close values far from 0"""
    return call(**{**draw_arguments(draw, (3, 4)), "x": draw_offset_rows(draw, 4).T.contiguous()})


@group(cases=5)
def several_batches(draw: Draw) -> Case:
    """Training, evaluation, and training again"""
    arguments = draw_arguments(draw)
    width = len(arguments["gamma"])
    if draw.choice(False, True):
        arguments["running_mean"][:], arguments["running_var"][:] = 0, 1
        arguments["gamma"][:], arguments["beta"][:] = 1, 0
    case = call(**arguments)
    case.call("batch_norm", **{**arguments, "x": draw.tensor(3, width)}, training=False)
    case.call("batch_norm", **{**arguments, "x": draw.tensor(4, width)})
    return case


@group(cases=14)
def gradients(draw: Draw) -> Case:
    """Gradients"""
    shape, options = draw.choice(
        ((3, 2), {}),
        ((4, 3), {}),
        ((3, 3), {"momentum": 0.0}),
        ((4, 2), {"momentum": 1.0}),
        ((2, 3), {"eps": 0.1}),
        ((3, 2), {"training": False}),
        ((1, 3), {"training": False}),
    )
    arguments = draw_arguments(draw, shape)
    zeroed_name = draw.choice(None, "x", "gamma", "running_var")
    if zeroed_name:
        arguments[zeroed_name][..., 0] = 0
    return call(**arguments, **options).gradients("x", "gamma", "beta")
