"""Case groups of the swiglu problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..sizes import OVER_64, OVER_128, choose_sizes


def draw_arguments(draw: Draw, batch_shape: tuple[int, ...], widths: tuple[int, int] | None = None) -> dict[str, Any]:
    """Draw the arguments of one call. Where the two widths are equal, a missing transpose does not raise."""
    width, hidden_width = widths or draw.choice((2, 3), (3, 3), (4, 2), (2, 2))
    return {
        "x": draw.tensor(*batch_shape, width),
        "gate_weight": draw.tensor(hidden_width, width),
        "up_weight": draw.tensor(hidden_width, width),
        "down_weight": draw.tensor(width, hidden_width),
    }


def draw_scaled_gates(draw: Draw, extreme_gate: float) -> dict[str, Any]:
    """Draw arguments whose gates reach `extreme_gate`, and all have its sign.

    A large positive gate would dominate the output, and conceal an error in a negative one.
    """
    arguments = draw_arguments(draw, (3,))
    x = arguments["x"] = draw.tensor(*arguments["x"].shape, low=0.5, high=2)
    weight = draw.tensor(*arguments["gate_weight"].shape, low=0.5, high=2)
    arguments["gate_weight"] = weight * (extreme_gate / (x @ weight.T).max())
    return arguments


@group(cases=8)
def rows(draw: Draw) -> Case:
    """Batches of rows"""
    return call(**draw_arguments(draw, (draw.size(2, 4),)))


@group(cases=8)
def sequences(draw: Draw) -> Case:
    """Batches of sequences"""
    return call(**draw_arguments(draw, draw.choice((2, 3), (3, 3), (1, 2), (2, 1))))


@group(cases=12)
def other_sizes(draw: Draw) -> Case:
    """Dimensions of size 1, and large ones"""
    batch_shape, widths = choose_sizes(
        draw,
        *(((), widths) for widths in ((2, 4), (1, 3), (3, 1))),
        *(((1,), widths) for widths in ((2, 4), (1, 1))),
        ((3,), (1, 3)),
        ((2, 3), (3, 1)),
        ((1, 1), (3, 2)),
        ((OVER_128,), (2, 3)),
        ((OVER_64, 1), (2, 3)),
        ((2,), (2, OVER_128)),
        ((2,), (OVER_64, 2)),
    )
    return call(**draw_arguments(draw, batch_shape, widths))


@group(cases=10)
def large_gates(draw: Draw) -> Case:
    """Large gates"""
    return call(**draw_scaled_gates(draw, draw.choice(8, -8, 25, -25, 100, -100, 200, 350, 499, -499)))


@group(cases=8, weight=0.5)
def extreme_values(draw: Draw) -> Case:
    """Large and small inputs and weights"""
    arguments = draw_arguments(draw, (3,))
    name, factor = draw.choice(("x", 1e-2), ("x", 500), ("up_weight", 500), ("down_weight", 500))
    arguments[name] *= factor
    if name == "x":
        arguments["gate_weight"] /= factor
    return call(**arguments)


@group(cases=10)
def gradients(draw: Draw) -> Case:
    """Gradients"""
    arguments = draw_arguments(draw, draw.choice((2,), (2, 3), ()))
    return call(**arguments).gradients(*arguments)


@group(cases=6, weight=0.5)
def extreme_gradients(draw: Draw) -> Case:
    """Gradients of large gates, and of gates of 0"""
    arguments = draw_scaled_gates(draw, draw.choice(0, 25, -25, 200, 499, -499))
    return call(**arguments).gradients(*arguments)
