"""Case groups of the kv-cache problem."""

from typing import Any

from judge.problem.api import Case, Draw, Made, group

from ..attention_cases import add_zeros_and_ties, draw_qkv, make_scores_huge, make_scores_large
from ..sizes import OVER_16, OVER_64, choose_sizes, draw_size

Sizes = tuple[tuple[int, int], tuple[int, int]]  # (N, H) and (d, e)


def choose_small_sizes(draw: Draw) -> Sizes:
    return draw.choice((1, 1), (1, 2), (2, 1), (2, 3)), draw.choice((2, 2), (3, 2), (2, 3))


def draw_tokens(draw: Draw, sizes: Sizes, token_count: int) -> dict[str, Any]:
    return draw_qkv(draw, sizes[0], token_count, token_count, sizes[1])


def attend_in_chunks(cache: Made, sequence: dict[str, Any], *chunk_lengths: int) -> Case:
    """Call `attend` on consecutive chunks of `sequence` with these lengths, then read `length`."""
    for q, k, v in zip(*(sequence[name].split(chunk_lengths, 2) for name in "qkv"), strict=True):
        cache.call("attend", q=q, k=k, v=v)
    cache.read("length")
    return cache.case


def attend_to_new_tokens(draw: Draw, cache: Made, sizes: Sizes, *chunk_lengths: int) -> Case:
    return attend_in_chunks(cache, draw_tokens(draw, sizes, sum(chunk_lengths)), *chunk_lengths)


def create_cache() -> Made:
    return Case().call("KVCache")


@group(cases=5)
def prompt(draw: Draw) -> Case:
    """One call with a whole prompt"""
    cache = create_cache()
    cache.read("length")
    return attend_to_new_tokens(draw, cache, choose_small_sizes(draw), draw.size(1, 4))


@group(cases=4)
def single_tokens(draw: Draw) -> Case:
    """A prompt, then one token at a time"""
    return attend_to_new_tokens(draw, create_cache(), choose_small_sizes(draw), draw.size(1, 3), *[1] * draw.size(2, 3))


@group(cases=8)
def chunks(draw: Draw) -> Case:
    """Several new tokens on top of cached ones"""
    return attend_to_new_tokens(
        draw, create_cache(), choose_small_sizes(draw), *draw.choice((1, 2), (2, 2), (3, 1, 2), (2, 3, 1))
    )


@group(cases=8)
def resets(draw: Draw) -> Case:
    """A new sequence after a reset"""
    cache, initial_sizes = create_cache(), ((1, 2), (2, 2))
    if draw.choice(False, True):
        cache.call("reset")
    attend_to_new_tokens(draw, cache, initial_sizes, draw.size(1, 4))
    cache.call("reset")
    cache.read("length")
    other_sizes = ((1, 2), (3, 2)), ((1, 2), (2, 1)), ((2, 1), (2, 2))
    return attend_to_new_tokens(draw, cache, draw.choice(*[initial_sizes] * 5, *other_sizes), 2, 1)


@group(cases=4)
def two_caches(draw: Draw) -> Case:
    """Two caches at once"""
    first_cache, sizes = create_cache(), choose_small_sizes(draw)
    attend_to_new_tokens(draw, first_cache, sizes, 2)
    second_cache = first_cache.case.call("KVCache")
    attend_to_new_tokens(draw, second_cache, sizes, 1)
    if draw.choice(False, True):
        second_cache.call("reset")
    return attend_to_new_tokens(draw, first_cache, sizes, 1)


@group(cases=9)
def edge_cases(draw: Draw) -> Case:
    """Dimensions of size 1, large dimensions, many calls, zeros and large scores"""
    batch_shape, widths, chunk_lengths = choose_sizes(
        draw,
        ((1, 1), (1, 1), (1, 2)),
        ((1, 1), (2, 2), (2, 1, 1)),
        ((1, 1), (4, 2), (2, 1, 2)),
        ((1, 1), (4, 1), (1, 2)),
        ((1, 1), (OVER_64, OVER_64), (2, 1)),
        ((OVER_64, 1), (2, 1), (1, 1)),
        ((1, OVER_64), (2, 1), (1, 1)),
        ((1, 1), (2, 1), (3, 60, *[1] * (draw_size(draw, OVER_16) - 4), 2, 1)),
        ((1, 1), (1, 1), (OVER_64, range(65, 70), 1)),
    )
    sequence = draw_tokens(draw, (batch_shape, widths), sum(chunk_lengths))
    if widths == (2, 2):
        sequence = add_zeros_and_ties(sequence)
    elif widths[0] == 4:
        sequence = make_scores_large(draw, sequence)
    return attend_in_chunks(create_cache(), sequence, *chunk_lengths)


@group(cases=8, weight=0.5)
def huge_scores(draw: Draw) -> Case:
    """Huge scores"""
    chunk_lengths = draw.choice((2, 2), (3, 2, 1))
    return attend_in_chunks(
        create_cache(),
        make_scores_huge(draw, draw_tokens(draw, choose_small_sizes(draw), sum(chunk_lengths))),
        *chunk_lengths,
    )
