"""Case groups of the multi-head-attention problem."""

from typing import Any

import torch

from judge.problem.api import Case, Draw, call, group

from ..attention_cases import (
    draw_attention_mask,
    draw_attention_weights,
    draw_mask_excluding_last_key,
    make_first_head_scores_huge,
)
from ..sizes import OVER_32, OVER_64, choose_sizes


def draw_arguments(
    draw: Draw, heads: int = 0, width: int = 0, length: int = 0, masked: bool = False, batch_size: int = 0
) -> dict[str, Any]:
    """Draw the arguments of one call. Where N equals H, a mask along the wrong dimension does not raise."""
    heads = heads or draw.choice(2, 2, 3)
    width = heads * (width or (draw.size(2, 3) if heads < 3 else 2))
    batch_size, length = batch_size or draw.choice(1, heads, 2), length or draw.size(2 + masked, 4)
    mask = {"mask": draw_attention_mask(draw, batch_size, length, length)} if masked else {}
    return {
        "x": draw.tensor(batch_size, length, width),
        "weights": draw_attention_weights(draw, width, width),
        "num_heads": heads,
        **mask,
    }


@group(cases=6)
def one_head(draw: Draw) -> Case:
    """One head"""
    return call(**draw_arguments(draw, heads=1))


@group(cases=8)
def several_heads(draw: Draw) -> Case:
    """Several heads"""
    return call(**draw_arguments(draw))


@group(cases=14)
def masks(draw: Draw) -> Case:
    """A mask for each sequence"""
    return call(**draw_arguments(draw, masked=True))


@group(cases=9)
def edge_cases(draw: Draw) -> Case:
    """Dimensions of size 1, large dimensions, and all-zero tokens"""
    heads, width, length, masked, batch_size = choose_sizes(
        draw,
        (1, 1, 1, True, 1),
        (2, 2, 1, False, 2),
        (3, 1, 3, True, 2),
        (2, 2, 3, True, 3),
        (2, 2, 4, False, 1),
        (OVER_32, 1, 2, False, 1),
        (1, OVER_32, 2, False, 1),
        (1, 2, OVER_64, True, 1),
        (1, 2, 2, True, OVER_64),
    )
    arguments = draw_arguments(draw, heads, width, length, masked, batch_size)
    if length == 4:  # with no biases, such a token's scores are exactly 0
        arguments["x"][:, 1:3] = arguments["weights"]["q_bias"][:] = arguments["weights"]["k_bias"][:] = 0
        arguments["mask"] = torch.ones(batch_size, length, length, dtype=torch.bool)
    return call(**arguments)


@group(cases=4, weight=0.5)
def large_inputs(draw: Draw) -> Case:
    """Large inputs and scores, with no mask"""
    arguments = draw_arguments(draw)
    if draw.choice(False, True):
        make_first_head_scores_huge(draw, arguments["weights"], arguments["x"])
    else:
        arguments["x"] *= 5
    return call(**arguments, mask=None)


@group(cases=8, weight=0.5)
def huge_scores(draw: Draw) -> Case:
    """Huge scores under a mask"""
    arguments = draw_arguments(draw, masked=True)
    make_first_head_scores_huge(draw, arguments["weights"], arguments["x"])
    return call(**arguments | {"mask": draw_mask_excluding_last_key(draw, *arguments["mask"].shape)})


@group(cases=6)
def gradients(draw: Draw) -> Case:
    """Gradients"""
    return call(**draw_arguments(draw, heads=2, masked=draw.choice(False, True))).gradients("x", "weights")
