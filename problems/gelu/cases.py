"""Case groups of the gelu problem."""

import itertools
from typing import Any

import torch

from judge.problem.api import Case, Draw, call, group

from ..sizes import OVER_64, OVER_128, choose_sizes


def draw_input(draw: Draw) -> torch.Tensor:
    return draw.tensor(
        *choose_sizes(
            draw,
            (4,),
            (2, 3),
            (3, 2, 4),
            (1,),
            (1, 3),
            (3, 1),
            (2, 1, 2),
            (2, OVER_128),
            (OVER_128, 2),
            (OVER_64, 1, 2),
        ),
        low=-3,
        high=3,
    )


def draw_range_and_form(draw: Draw, *ranges: tuple[float, float]) -> dict[str, Any]:
    """Draw `approximate`, and an `x` that includes both ends of one of `ranges`."""
    (low, high), form = draw.choice(*itertools.product(ranges, ({}, {"approximate": "tanh"})))
    x = draw.tensor(*draw.choice((4,), (2, 3), (2, 2, 2)), low=low, high=high)
    x.view(-1)[0], x.view(-1)[-1] = low, high
    return {"x": x, **form}


@group(cases=10)
def exact(draw: Draw) -> Case:
    """The exact form, named or by default"""
    return call(x=draw_input(draw), **draw.choice({}, {"approximate": "none"}))


@group(cases=10)
def approximate(draw: Draw) -> Case:
    """The tanh form"""
    return call(x=draw_input(draw), approximate="tanh")


@group(cases=16)
def extreme_values(draw: Draw) -> Case:
    """Zeros, tiny and huge values, and the tails"""
    ranges = (0, 1), (-0.01, 0.01), (0, 1e-4), (3, 5.5), (-5.5, -3), (-6.1, -5.1), (-30, 30), (-1000, 1000)
    return call(**draw_range_and_form(draw, *ranges))


@group(cases=16)
def gradients(draw: Draw) -> Case:
    """Gradients"""
    ranges = (-2, 2), (-1, 3), (0, 1), (-3, 0), (3, 5.5), (-5.5, -3), (-30, 30), (-1000, 1000)
    return call(**draw_range_and_form(draw, *ranges)).gradients("x")
