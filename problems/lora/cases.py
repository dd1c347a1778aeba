"""Case groups of the lora problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..sizes import OVER_64, OVER_128, choose_sizes

LARGE_SIZES = (OVER_128, 2, 2), (2, OVER_128, 2), (2, 2, OVER_128)


def draw_adapter(draw: Draw, *extra_sizes: tuple[int | range, ...]) -> dict[str, Any]:
    """Draw `weight`, `a`, `b` and `alpha`. Where the weight is square, a missing transpose does not raise."""
    out_features, in_features, rank = choose_sizes(
        draw,
        (2, 3, 1),
        (3, 3, 2),
        (3, 4, 2),
        (4, 4, 3),
        (5, 3, 2),
        (1, 3, 2),
        (3, 1, 2),
        (2, 2, 9),
        (3, 3, 3),
        (1, 1, 1),
        *extra_sizes,
    )
    return {
        "weight": draw.tensor(out_features, in_features),
        "a": draw.tensor(rank, in_features),
        "b": draw.tensor(out_features, rank),
        "alpha": draw.choice(4.0, 0.5, 16.0, 5, 1.0, 1000.0, 1e-3),
    }


def draw_forward_arguments(
    draw: Draw, batch_shape: tuple[int, ...] = (2,), *extra_sizes: tuple[int | range, ...]
) -> dict[str, Any]:
    arguments = draw_adapter(draw, *extra_sizes)
    return {"x": draw.tensor(*batch_shape, arguments["a"].shape[1]), **arguments}


@group(cases=13)
def batches(draw: Draw) -> Case:
    """Batches of rows"""
    return call(**draw_forward_arguments(draw, (draw.size(1, 3),), *LARGE_SIZES))


@group(cases=6)
def other_shapes(draw: Draw) -> Case:
    """One row, batches of sequences, and tiny and huge values"""
    arguments = draw_forward_arguments(draw, choose_sizes(draw, (), (2, 3), (1, 2), (OVER_64, 1), (OVER_64,)))
    arguments["x"] *= draw.choice(1, 5e8, 1e-6)
    return call(**arguments)


@group(cases=12)
def gradients(draw: Draw) -> Case:
    """Gradients, with the weight frozen"""
    gradient_names = draw.choice(
        ("x", "weight", "a", "b"), ("x", "weight", "a", "b"), ("weight", "a", "b"), ("x", "a", "b")
    )
    return call(**draw_forward_arguments(draw, draw.choice((2,), (), (2, 3)))).gradients(*gradient_names)


@group(cases=10)
def zero_adapter(draw: Draw) -> Case:
    """An adapter whose B or A is zero, and an alpha of 0"""
    arguments = draw_forward_arguments(draw)
    arguments[draw.choice("b", "alpha", "b", "a", "b")] *= 0
    return call(**arguments).gradients("x", "weight", "a", "b")


@group(cases=13, weight=2)
def merging(draw: Draw) -> Case:
    """Merging"""
    arguments = draw_adapter(draw, *LARGE_SIZES)
    b_scale, a_scale = draw.choice((1, 1), (1, 1), (1e-9, 5e8))
    arguments["b"] *= b_scale
    arguments["a"] *= a_scale
    case = Case()
    case.call("lora_merge", **arguments)
    return case


@group(cases=6, weight=0.5)
def merging_zero_adapter(draw: Draw) -> Case:
    """Merging an adapter that adds nothing still gives a new tensor, not the old weight"""
    arguments = draw_adapter(draw)
    arguments[draw.choice("b", "alpha")] *= 0
    case = Case()
    case.call("lora_merge", **arguments).call("is_set_to", tensor=arguments["weight"])
    return case
