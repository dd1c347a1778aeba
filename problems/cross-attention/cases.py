"""Case groups of the cross-attention problem."""

from typing import Any

import torch

from judge.problem.api import Case, Draw, call, group

from ..attention_cases import (
    draw_attention_mask,
    draw_attention_weights,
    draw_mask_excluding_last_key,
    make_first_head_scores_huge,
)
from ..sizes import OVER_32, OVER_64, OVER_256, choose_sizes, draw_size


def draw_arguments(
    draw: Draw,
    sizes: tuple[int, int, int],
    extra_context_width: int,
    masked: bool = False,
    head_layout: tuple[int, int] | None = None,
) -> dict[str, Any]:
    """Draw the arguments for `sizes`, which is (N, L, S). `head_layout` is (num_heads, D)."""
    batch_size, query_count, key_count = sizes
    heads, width = head_layout or draw.choice((1, 3), (2, 4), (2, 6), (3, 6))
    return {
        "x": draw.tensor(batch_size, query_count, width),
        "context": draw.tensor(batch_size, key_count, width + extra_context_width),
        "weights": draw_attention_weights(draw, width, width + extra_context_width),
        "num_heads": heads,
        **({"context_mask": draw_attention_mask(draw, batch_size, key_count)} if masked else {}),
    }


@group(cases=8)
def equal_shapes(draw: Draw) -> Case:
    """A context of the same shape as the input"""
    return call(**draw_arguments(draw, draw.choice((1, 2, 2), (2, 3, 3)), extra_context_width=0))


@group(cases=8)
def other_lengths(draw: Draw) -> Case:
    """Longer and shorter contexts"""
    return call(
        **draw_arguments(
            draw, draw.choice((1, 2, 3), (2, 4, 2), (2, 1, 4), (3, 3, 1), (1, 3, 5)), extra_context_width=0
        )
    )


@group(cases=7)
def other_widths(draw: Draw) -> Case:
    """Wider and narrower contexts, and large inputs"""
    arguments = draw_arguments(draw, draw.choice((1, 2, 3), (2, 3, 2)), extra_context_width=draw.choice(1, -1, -2))
    arguments["x"] *= draw.choice(1, 1, 10)
    return call(**arguments)


@group(cases=14)
def padding(draw: Draw) -> Case:
    """Padded contexts"""
    sizes = draw.choice((1, 2, 3), (2, 2, 4), (3, 3, 3), (2, 3, 4))
    return call(**draw_arguments(draw, sizes, extra_context_width=draw.choice(0, -1), masked=True))


@group(cases=10)
def edge_cases(draw: Draw) -> Case:
    """Dimensions of size 1, large dimensions, and all-zero tokens"""
    width = draw_size(draw, OVER_32)
    sizes, extra_context_width, masked, head_layout = choose_sizes(
        draw,
        ((1, 1, 1), 0, True, (1, 1)),
        ((2, 2, 3), -2, True, (3, 3)),
        ((1, 1, 3), 2, True, (2, 2)),
        ((2, 2, 4), 0, False, (2, 4)),
        ((2, 3, 4), 1, True, (1, 2)),
        ((1, 2, 2), 3 - width, False, (width, width)),
        ((1, 1, 2), 0, False, (1, width)),
        ((1, 2, OVER_256), 0, True, (1, 2)),
        ((1, OVER_64, 3), 7, False, (1, 2)),
        ((OVER_64, 2, 3), 0, True, (1, 2)),
    )
    arguments = draw_arguments(draw, sizes, extra_context_width, masked, head_layout)
    if sizes[2] == 4:  # real tokens that look like padding, and whose scores are exactly 0
        arguments["context"][:, 1:3] = arguments["weights"]["k_bias"][:] = 0
        arguments["context_mask"] = torch.tensor([[True] * 4, [False, True, False, True]]) if masked else None
    return call(**arguments)


@group(cases=4, weight=0.5)
def huge_scores(draw: Draw) -> Case:
    """Huge scores"""
    arguments = draw_arguments(draw, (2, 2, 3), extra_context_width=0)
    make_first_head_scores_huge(draw, arguments["weights"], arguments["context"])
    return call(**arguments)


@group(cases=8, weight=0.5)
def huge_padding(draw: Draw) -> Case:
    """Huge scores in a padded context"""
    batch_size, key_count = draw.size(1, 2), draw.size(3, 4)
    arguments = draw_arguments(draw, (batch_size, 2, key_count), extra_context_width=0)
    make_first_head_scores_huge(draw, arguments["weights"], arguments["context"])
    return call(**arguments, context_mask=draw_mask_excluding_last_key(draw, batch_size, key_count))
