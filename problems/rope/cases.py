"""Case groups of the rope problem."""

from typing import Any

import torch

from judge.problem.api import Case, Draw, call, group

from ..sizes import OVER_64, choose_sizes


def draw_arguments(draw: Draw, has_positions: bool = False) -> dict[str, Any]:
    """Draw `x`, and `positions` if `has_positions`. Small positions keep float32 angles recognizably close."""
    batch_shape, length = draw.choice(((), 2), ((2,), 3), ((2, 2), 2), ((1, 3), 3), ((3,), 4))
    x = draw.tensor(*batch_shape, length, draw.choice(4, 6, 8))
    return {"x": x, "positions": draw.integers(length, low=5, high=25)} if has_positions else {"x": x}


@group(cases=6)
def interleaved_pairs(draw: Draw) -> Case:
    """Interleaved pairs"""
    return call(**draw_arguments(draw))


@group(cases=8)
def halves(draw: Draw) -> Case:
    """Pairs from the two halves"""
    return call(**draw_arguments(draw), interleaved=False)


@group(cases=12)
def given_positions(draw: Draw) -> Case:
    """Given positions, in any order"""
    arguments = draw_arguments(draw, has_positions=True)
    if fixed_positions := draw.choice(None, None, (3, 0, 0, 3), (0, 2, 1, 3), (9, 6, 5, 0), (0, 0, 0, 0)):
        arguments = {"x": draw.tensor(*draw.choice((), (2,)), 4, 4), "positions": torch.tensor(fixed_positions)}
    return call(**arguments, interleaved=draw.choice(True, False))


@group(cases=10)
def bases(draw: Draw) -> Case:
    """Other bases"""
    arguments = draw_arguments(draw, has_positions=draw.choice(False, True))
    return call(
        **arguments, base=draw.choice(100, 2.5, 1.01, 12_345.678, 1_000_000.0), interleaved=draw.choice(True, False)
    )


@group(cases=8)
def edge_cases(draw: Draw) -> Case:
    """A single token or pair, and large values"""
    shape = draw.choice((1, 2), (3, 2), (2, 1, 4), (2, 3, 1, 6))
    positions = draw.integers(shape[-2], low=0, high=25)
    return call(x=draw.tensor(*shape) * draw.choice(1, 1000), positions=positions, interleaved=draw.choice(True, False))


@group(cases=8)
def varied_sizes(draw: Draw) -> Case:
    """Large positions, and large dimensions"""
    # Large positions are used with a single pair, whose frequency is exactly 1 even in float32.
    shape, positions = choose_sizes(
        draw,
        ((2, 2), (100_000, 0)),
        ((2, 3, 2), (70_001, 4_097, 99_999)),
        ((2, 64), (7, 3)),
        ((2, 130), None),
        ((OVER_64, 2, 2), None),
        ((OVER_64, 1, 1, 2), (5,)),
        ((70, 2), tuple(reversed(range(70)))),
        ((range(520, 601), 2), None),
    )
    positions = positions and torch.tensor(positions)
    return call(x=draw.tensor(*shape), positions=positions, interleaved=draw.choice(True, False))


@group(cases=3, weight=0.5)
def repeated_calls(draw: Draw) -> Case:
    """Two calls with one input"""
    case, arguments = Case(), draw_arguments(draw, has_positions=True)
    overrides = draw.choice({"base": 30.0}, {"interleaved": False}, {"positions": arguments["positions"] + 1})
    case.call("rope", **arguments)
    case.call("rope", **arguments | overrides)
    return case
