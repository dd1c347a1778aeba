"""Case groups of the grouped-query-attention problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..attention_cases import add_zeros_and_ties, draw_qkv, make_scores_huge, make_scores_large
from ..sizes import OVER_32, OVER_64, OVER_256, choose_sizes


def draw_arguments(
    draw: Draw,
    groups: int,
    group_size: int,
    lengths: tuple[int, int] | None = None,
    widths: tuple[int, int] | None = None,
    batch_size: int = 0,
) -> dict[str, Any]:
    """Draw `q`, `k` and `v` for `groups` groups of `group_size` query heads."""
    batch_size = batch_size or draw.choice(1, 2, 2, 3)
    query_count, key_count = lengths or draw.choice((1, 2), (3, 3), (2, 3), (3, 2))
    arguments = draw_qkv(draw, (batch_size, groups), query_count, key_count, widths)
    return arguments | {"q": draw.tensor(batch_size, groups * group_size, query_count, arguments["k"].shape[3])}


@group(cases=6)
def no_sharing(draw: Draw) -> Case:
    """A group for each head"""
    return call(**draw_arguments(draw, draw.size(1, 3), 1))


@group(cases=6)
def one_group(draw: Draw) -> Case:
    """One group for all the heads"""
    return call(**draw_arguments(draw, 1, draw.size(2, 4)))


@group(cases=10)
def several_groups(draw: Draw) -> Case:
    """Several groups of several heads"""
    heads = draw.choice((2, 2), (2, 3), (3, 2), (2, 4), (4, 3))
    return call(**draw_arguments(draw, *heads), **draw.choice({}, {"causal": False}))


@group(cases=14)
def causal(draw: Draw) -> Case:
    """A causal mask"""
    heads = draw.choice((1, 2), (2, 1), (2, 2), (2, 3), (3, 2))
    return call(**draw_arguments(draw, *heads, draw.choice((2, 3), (3, 3), (2, 4), (1, 3))), causal=True)


@group(cases=10)
def edge_cases(draw: Draw) -> Case:
    """Dimensions of size 1, large dimensions, zeros and ties"""
    batch_size, heads, lengths, widths, causal = choose_sizes(
        draw,
        (1, (1, 1), (1, 1), (1, 1), True),
        (1, (2, 2), (3, 1), (1, 2), False),
        (1, (2, 2), (3, 4), (2, 2), True),
        (1, (1, 2), (2, 4), (3, 1), False),
        (1, (OVER_32, 2), (1, 2), (2, 1), False),
        (1, (2, OVER_32), (1, 2), (2, 1), False),
        (OVER_64, (1, 2), (1, 2), (2, 1), False),
        (1, (1, 2), (2, 3), (OVER_64, OVER_64), False),
        (1, (1, 2), (2, OVER_256), (2, 1), True),
        (1, (1, 1), (OVER_64, 70), (1, 1), True),
    )
    arguments = draw_arguments(draw, *heads, lengths, widths, batch_size)
    return call(**(add_zeros_and_ties(arguments) if lengths[1] == 4 else arguments), causal=causal)


@group(cases=6)
def large_scores(draw: Draw) -> Case:
    """Large scores"""
    scale_scores, causal = draw.choice((make_scores_large, False), (make_scores_large, True), (make_scores_huge, False))
    return call(**scale_scores(draw, draw_arguments(draw, 2, 2, (2, 3), (4, 2))), causal=causal)


@group(cases=8, weight=0.5)
def huge_scores(draw: Draw) -> Case:
    """Huge scores under a causal mask"""
    arguments = draw_arguments(draw, draw.size(1, 2), 2, draw.choice((2, 2), (3, 4)))
    return call(**make_scores_huge(draw, arguments), causal=True)
