"""Case groups of the sgd-momentum problem."""

from typing import Any

import torch

from judge.problem.api import Case, Draw, call, group

from ..optimizer_cases import LARGE_SHAPES, SMALL_SHAPES, Shapes, draw_parameter


def draw_later_step(draw: Draw, shapes: Shapes = SMALL_SHAPES) -> dict[str, Any]:
    """Draw the arguments of a step with a nonzero velocity."""
    arguments = draw_parameter(draw, shapes)
    return {**arguments, "velocity": draw.tensor(*arguments["param"].shape), "lr": draw.choice(0.5, 0.1, 0.01)}


@group(cases=6)
def default_step(draw: Draw) -> Case:
    """One step with the defaults, on small and large parameters"""
    return call(**draw_later_step(draw, LARGE_SHAPES))


@group(cases=9)
def other_momenta(draw: Draw) -> Case:
    """Other momenta, 0 among them"""
    arguments = draw_later_step(draw)
    arguments["grad"] *= draw.choice(1, 1000, 0)
    return call(**arguments, momentum=draw.choice(0.5, 0.99, 0.0))


@group(cases=9)
def weight_decay(draw: Draw) -> Case:
    """Weight decay"""
    return call(**draw_later_step(draw), weight_decay=draw.choice(0.5, 0.1, 1e-4))


@group(cases=12)
def nesterov(draw: Draw) -> Case:
    """Nesterov momentum"""
    return call(
        **draw_later_step(draw), momentum=draw.choice(0.5, 0.9), weight_decay=draw.choice(0.0, 0.1), nesterov=True
    )


@group(cases=10)
def zeros(draw: Draw) -> Case:
    """Zeros in the gradient, the parameter or the velocity"""
    arguments = draw_later_step(draw)
    name, stride = draw.choice(("grad", 1), ("grad", 2), ("param", 1), ("velocity", 2), ("grad", 1))
    arguments[name].view(-1)[::stride] = 0
    return call(**arguments, weight_decay=0.1, nesterov=draw.choice(False, True))


@group(cases=8)
def extreme_settings(draw: Draw) -> Case:
    """Extreme settings, and tiny and huge values"""
    scale, lr, momentum, decay, nesterov = draw.choice(
        (1, 0.5, 0.0, 0.5, False),
        (1, 0.5, 0.0, 0.5, True),
        (1, 0.1, 0.0, 0.0, True),
        (1, 4.0, 0.9999, 3.0, True),
        (1, 1e-7, 1e-4, 1e-7, False),
        (1e-8, 0.5, 0.9, 0.1, False),
        (5e11, 0.1, 0.9, 0.0, False),
        (5e11, 0.1, 0.5, 0.1, True),
    )
    tensors = {name: value * scale for name, value in draw_later_step(draw).items() if name != "lr"}
    return call(**tensors, lr=lr, momentum=momentum, weight_decay=decay, nesterov=nesterov)


@group(cases=8)
def several_steps(draw: Draw) -> Case:
    """Three steps from zero velocity, at a falling learning rate"""
    param = draw_parameter(draw)["param"]
    shared_arguments = {"param": param, "velocity": torch.zeros_like(param), "weight_decay": draw.choice(0.0, 0.1)}
    shared_arguments["nesterov"] = draw.choice(False, True)
    case = Case()
    for lr in 0.5, 0.25, 0.1:
        case.call("sgd_step", **shared_arguments, grad=draw.tensor(*param.shape), lr=lr)
    return case
