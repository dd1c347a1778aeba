"""Case groups of the causal-mask problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..attention_cases import add_zeros_and_ties, draw_qkv, make_scores_huge, make_scores_large
from ..sizes import OVER_64, OVER_256, choose_sizes


def draw_arguments(
    draw: Draw, query_count: int, earlier_token_count: int, widths: tuple[int, int] | None = None
) -> dict[str, Any]:
    return draw_qkv(
        draw,
        draw.choice((), (2,), (2, 2), (1,), (3, 1), (2, 3)),
        query_count,
        query_count + earlier_token_count,
        widths,
    )


@group(cases=11)
def whole_sequences(draw: Draw) -> Case:
    """A query for every token"""
    return call(**draw_arguments(draw, draw.choice(2, 3, 4, 6), 0))


@group(cases=12)
def last_tokens(draw: Draw) -> Case:
    """Queries for the last few tokens"""
    return call(**draw_arguments(draw, draw.size(2, 3), draw.size(1, 4)))


@group(cases=6)
def one_query(draw: Draw) -> Case:
    """A single query"""
    return call(**draw_arguments(draw, 1, draw.size(0, 2)))


@group(cases=6)
def zeros(draw: Draw) -> Case:
    """Scores of zero, and ties"""
    return call(**add_zeros_and_ties(draw_arguments(draw, draw.size(2, 4), draw.size(0, 1))))


@group(cases=7)
def varied_sizes(draw: Draw) -> Case:
    """Dimensions of size 1, and large ones"""
    batch_shape, query_count, key_count, widths = choose_sizes(
        draw,
        ((1, 1), 1, 1, (1, 1)),
        ((2,), 2, 3, (1, 2)),
        ((), 2, 3, (OVER_64, OVER_64)),
        ((), 3, OVER_256, (2, 1)),
        ((OVER_64,), 2, 2, (2, 1)),
        ((OVER_64, 1), 1, 2, (2, 1)),
        ((), OVER_64, 70, (1, 1)),
    )
    return call(**draw_qkv(draw, batch_shape, query_count, key_count, widths))


@group(cases=6)
def large_scores(draw: Draw) -> Case:
    """Large scores"""
    return call(**make_scores_large(draw, draw_arguments(draw, draw.size(1, 3), draw.size(1, 2), (4, 2))))


@group(cases=8, weight=0.5)
def huge_scores(draw: Draw) -> Case:
    """Huge scores"""
    return call(**make_scores_huge(draw, draw_arguments(draw, draw.size(2, 4), draw.choice(0, 2))))
