"""Case groups of the adamw problem."""

from typing import Any

import torch

from judge.problem.api import Case, Draw, call, group

from ..optimizer_cases import LARGE_SHAPES, SMALL_SHAPES, Shapes, draw_parameter


def draw_first_step(draw: Draw) -> dict[str, Any]:
    arguments = draw_parameter(draw)
    return {**arguments, "m": torch.zeros_like(arguments["grad"]), "v": torch.zeros_like(arguments["grad"]), "step": 1}


def draw_later_step(draw: Draw, scale: float = 1, shapes: Shapes = SMALL_SHAPES) -> dict[str, Any]:
    """Draw the arguments of a later step, whose gradient and moving averages have about the magnitude `scale`."""
    arguments = draw_parameter(draw, shapes)
    shape = arguments["grad"].shape
    arguments["grad"] *= scale
    averages = {"m": draw.tensor(*shape) * scale, "v": draw.tensor(*shape, low=0.25, high=2) * scale**2}
    return {**arguments, **averages, "step": draw.choice(2, 5, 30, 1000)}


@group(cases=6)
def first_step(draw: Draw) -> Case:
    """The first step"""
    arguments = draw_first_step(draw)
    arguments["grad"][0] *= draw.choice(1, 0)
    return call(**arguments, **draw.choice({}, {"lr": 0.1}))


@group(cases=6)
def later_step(draw: Draw) -> Case:
    """Later steps with the defaults, on small and large parameters"""
    return call(**draw_later_step(draw, shapes=LARGE_SHAPES))


@group(cases=9)
def other_settings(draw: Draw) -> Case:
    """Other rates, betas, epsilons and decays"""
    return call(
        **draw_later_step(draw),
        lr=draw.choice(0.5, 0.1),
        betas=draw.choice((0.5, 0.75), (0.9, 0.95), (0.0, 0.9)),
        eps=draw.choice(0.1, 1e-3),
        weight_decay=draw.choice(0.5, 0.1, 0.0),
    )


@group(cases=12)
def extreme_gradients(draw: Draw) -> Case:
    """Tiny and huge gradients"""
    scale, options = draw.choice((1e-8, {}), (1e-6, {}), (1e4, {}), (1e-11, {}), (1e-20, {"eps": 1e-20}), (5e29, {}))
    return call(**draw_later_step(draw, scale), lr=0.1, **options)


@group(cases=9)
def zero_gradients(draw: Draw) -> Case:
    """Gradients that are zero, in whole or in part"""
    draw_step, stride = draw.choice((draw_first_step, 1), (draw_later_step, 1), (draw_later_step, 2))
    arguments = draw_step(draw)
    arguments["grad"].view(-1)[::stride] = 0
    return call(**arguments, lr=0.1)


@group(cases=8)
def extreme_settings(draw: Draw) -> Case:
    """Betas of 0 and of nearly 1, very late steps, and extreme rates and decays"""
    options = draw.choice(
        {"betas": (0.0, 0.0)},
        {"betas": (0.9, 0.0)},
        {"betas": (0.9999, 0.99999), "step": 20_000},
        {"betas": (0.999, 0.5), "step": 2},
        {"step": 1_000_000},
        {"lr": 2.0, "weight_decay": 1.5, "eps": 2.0},
        {"lr": 1e-7, "weight_decay": 0.5},
        {"weight_decay": 1e-6},
    )
    return call(**{**draw_later_step(draw), "lr": 0.1, **options})


@group(cases=5)
def several_steps(draw: Draw) -> Case:
    """Three steps from the initial state"""
    arguments = draw_first_step(draw)
    case = Case()
    for step in 1, 2, 3:
        overrides = {"step": step, "grad": draw.tensor(*arguments["grad"].shape)}
        case.call("adamw_step", **{**arguments, **overrides}, lr=0.1, weight_decay=0.2)
    return case
