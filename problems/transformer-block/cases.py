"""Case groups of the transformer-block problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..attention_cases import draw_attention_weights, draw_projection, make_first_head_scores_huge
from ..sizes import OVER_32, OVER_64, choose_sizes, draw_size


def draw_arguments(
    draw: Draw, length: int = 0, head_layout: tuple[int, int] | None = None, hidden_width: int = 0, batch_size: int = 0
) -> dict[str, Any]:
    """Draw the arguments of one call. `head_layout` is (num_heads, D)."""
    num_heads, width = head_layout or draw.choice((2, 4), (1, 3), (2, 6), (3, 6))
    hidden_width = hidden_width or draw.choice(3, 5, 8)
    weights = (
        draw_attention_weights(draw, width, width)
        | draw_projection(draw, "up", width, hidden_width)
        | draw_projection(draw, "down", hidden_width, width)
    )
    for name in "norm1", "norm2":
        weights[f"{name}_gamma"] = draw.tensor(width, low=0.5, high=1.5)
        weights[f"{name}_gamma"][1::3] *= -1
        weights[f"{name}_beta"] = draw.tensor(width, low=-0.5, high=0.5)
    return {
        "x": draw.tensor(batch_size or draw.size(1, 2), length or draw.size(2, 4), width),
        "weights": weights,
        "num_heads": num_heads,
    }


@group(cases=6)
def encoder(draw: Draw) -> Case:
    """Every token attends to every other"""
    return call(**draw_arguments(draw))


@group(cases=7)
def decoder(draw: Draw) -> Case:
    """A causal mask"""
    return call(**draw_arguments(draw), causal=True)


@group(cases=8)
def other_epsilons(draw: Draw) -> Case:
    """Other values of eps"""
    return call(**draw_arguments(draw), causal=draw.choice(False, True), eps=draw.choice(1.0, 0.1, 1e-3, 3.0))


@group(cases=9)
def input_sizes(draw: Draw) -> Case:
    """Dimensions of size 1, and large ones"""
    width = draw_size(draw, OVER_32)
    length, head_layout, hidden_width, batch_size, causal = choose_sizes(
        draw,
        (1, (1, 1), 1, 1, False),
        (1, (2, 4), 3, 2, True),
        (3, (1, 1), 2, 2, True),
        (3, (3, 3), 1, 3, True),
        (2, (width, width), 2, 1, False),
        (2, (1, width), 2, 1, False),
        (OVER_64, (1, 4), 2, 1, True),
        (2, (1, 4), OVER_64, 1, False),
        (1, (1, 4), 2, OVER_64, False),
    )
    return call(**draw_arguments(draw, length, head_layout, hidden_width, batch_size), causal=causal)


@group(cases=6)
def extreme_values(draw: Draw) -> Case:
    """Very small and large values, and a token of zeros"""
    arguments = draw_arguments(draw, length=3)
    x, weights = arguments["x"], arguments["weights"]
    kind = draw.choice("zeros", "small", "large", "small eps", "large masked", "huge scores")
    x *= {"small": 0.001, "large": 500, "small eps": 1e-6}.get(kind, 1)
    if kind == "zeros":
        x[:, 1] = weights["norm1_beta"][:] = weights["k_bias"][:] = 0
    elif kind == "small eps":
        arguments["eps"] = 1e-12
    elif kind == "large masked":
        weights["up_bias"][0], weights["up_bias"][1] = 1000, -1000
    elif kind == "huge scores":
        make_first_head_scores_huge(draw, weights, x)
    return call(**arguments, causal=kind in ("zeros", "large"))


@group(cases=8, weight=0.5)
def huge_scores(draw: Draw) -> Case:
    """Huge scores under a causal mask"""
    arguments = draw_arguments(draw, head_layout=draw.choice((1, 4), (2, 4)))
    x, weights = arguments["x"], arguments["weights"]
    # The tokens differ only in their first feature, so the norm keeps its order. The bias sets the scores' sign.
    x[:, 1:] = x[:, :1].clone()
    make_first_head_scores_huge(draw, weights, x)
    weights["q_bias"][0] /= 4
    weights["k_bias"][0] = draw.choice(-4, -4, -4, 4)
    return call(**arguments, causal=True)


@group(cases=6)
def gradients(draw: Draw) -> Case:
    """Gradients"""
    return call(**draw_arguments(draw, head_layout=(2, 4)), causal=draw.choice(False, True)).gradients("x", "weights")
