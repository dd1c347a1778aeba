"""Case groups of the online-softmax problem."""

import math

from torch import Tensor

from judge.problem.api import Case, Draw, call, group

from ..attention_cases import HUGE_SCORE, draw_attention_mask
from ..sizes import OVER_64, OVER_256, choose_sizes


def draw_score_blocks(draw: Draw, *levels: float) -> list[Tensor]:
    """Draw one block around each of `levels`. Alternate rows are higher, so only some maxima rise in a block."""
    query_count = draw.choice(2, 1, 3)
    scores = [draw.tensor(query_count, draw.choice(2, 3, 1), low=-1, high=1) + level for level in levels]
    for block_index, block in enumerate(scores):
        block[(block_index + 1) % 2 :: 2] += 2.5
    return scores


def build_chained_case(draw: Draw, scores: list[Tensor]) -> Case:
    """Build a case that passes each block of `scores` with the state from the previous call."""
    case, state, width = Case(), None, draw.size(1, 3)
    for block in scores:
        state = case.call("online_softmax", state=state, scores=block, values=draw.tensor(block.shape[1], width))
    return case


@group(cases=6)
def first_block(draw: Draw) -> Case:
    """A first block"""
    return build_chained_case(draw, draw_score_blocks(draw, draw.choice(0, -5)))


@group(cases=10)
def two_blocks(draw: Draw) -> Case:
    """A second block, with or without a higher maximum"""
    return build_chained_case(draw, draw_score_blocks(draw, *draw.choice((0, 0), (0, 5), (5, 0), (-6, -6))))


@group(cases=8)
def many_blocks(draw: Draw) -> Case:
    """Several blocks, and tied scores"""
    scores = draw_score_blocks(draw, *[0] * draw.size(3, 4))
    return build_chained_case(draw, [block.round() for block in scores] if draw.choice(False, True) else scores)


@group(cases=7)
def given_states(draw: Draw) -> Case:
    """A given state, and blocks of other sizes"""
    query_count, key_count, width = choose_sizes(
        draw, (1, 1, 1), (2, 1, 2), (2, 2, 2), (3, 3, 3), (2, OVER_256, 1), (OVER_64, 2, 3), (2, 3, OVER_64)
    )
    maximum, scores = draw.tensor(query_count), draw.tensor(query_count, key_count)
    if query_count == 2:  # the block's largest score ties with the old maximum
        maximum[0] = scores[0].max()
    state = maximum, draw.tensor(query_count, low=1, high=draw.choice(3, 1000)), draw.tensor(query_count, width)
    return call(state=state, scores=scores, values=draw.tensor(key_count, width) * draw.choice(1, 1e6))


@group(cases=6)
def large_scores(draw: Draw) -> Case:
    """Large scores"""
    levels = draw.choice((1000, 1000), (-1000, -1000), (-900, 900), (900, -900), (0, 1500), (0, 15, 0))
    return build_chained_case(draw, draw_score_blocks(draw, *levels))


@group(cases=8, weight=0.5)
def huge_scores(draw: Draw) -> Case:
    """Huge scores"""
    signs = draw.choice((-1, -1), (-1, 1), (-1, -1, -1), (1, 1))
    scores = [sign * HUGE_SCORE * draw.tensor(2, 2, low=1, high=2) for sign in signs]
    if draw.choice(False, True):
        scores[0][0, 0] = scores[1][1] = -math.inf
    return build_chained_case(draw, scores)


@group(cases=12)
def masked_keys(draw: Draw) -> Case:
    """Masked keys, and wholly masked rows"""
    scores = draw_score_blocks(draw, *[draw.choice(0, -5, -1000)] * 3)
    scores = [block.masked_fill(~draw_attention_mask(draw, *block.shape), -math.inf) for block in scores]
    scores[1][draw.choice(slice(0), slice(1), slice(-1, None), slice(None))] = -math.inf
    return build_chained_case(draw, scores)
