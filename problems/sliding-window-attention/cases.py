"""Case groups of the sliding-window-attention problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..attention_cases import add_zeros_and_ties, draw_qkv, make_scores_huge, make_scores_large
from ..sizes import OVER_16, OVER_32, OVER_64, choose_sizes


def draw_arguments(draw: Draw, window: int, extra_length: int, widths: tuple[int, int] | None = None) -> dict[str, Any]:
    length = window + extra_length
    return draw_qkv(draw, draw.choice((), (2,), (1, 2), (2, 3)), length, length, widths) | {"window": window}


@group(cases=11)
def causal_windows(draw: Draw) -> Case:
    """Causal windows, by name or by default"""
    return call(**draw_arguments(draw, draw.size(2, 4), draw.size(1, 4)), **draw.choice({}, {"causal": True}))


@group(cases=12)
def bidirectional_windows(draw: Draw) -> Case:
    """Bidirectional windows"""
    return call(**draw_arguments(draw, draw.size(2, 4), draw.size(1, 4)), causal=False)


@group(cases=12)
def extreme_windows(draw: Draw) -> Case:
    """Windows of one token, and windows that hold the whole sequence"""
    sizes = (1, 0), (1, 3), (3, 0), (4, -1), (3, -2), (300, -296)
    window, extra_length, causal = draw.choice(
        *[(*size_pair, causal) for size_pair in sizes for causal in (True, False)]
    )
    return call(**draw_arguments(draw, window, extra_length), causal=causal)


@group(cases=8)
def edge_cases(draw: Draw) -> Case:
    """Dimensions of size 1, large dimensions, zeros and ties"""
    batch_shape, length, window, widths, causal = choose_sizes(
        draw,
        ((), 3, 2, (1, 1), True),
        ((), 4, 2, (2, 2), True),
        ((), 4, 3, (3, 1), False),
        ((), 3, 2, (OVER_64, OVER_64), False),
        ((OVER_64,), 2, 2, (2, 1), False),
        ((OVER_64, 1), 2, 2, (2, 1), True),
        ((), OVER_32, OVER_16, (2, 1), False),
        ((), 70, 66, (1, 1), True),
    )
    arguments = draw_qkv(draw, batch_shape, length, length, widths)
    return call(**(add_zeros_and_ties(arguments) if length == 4 else arguments), window=window, causal=causal)


@group(cases=4)
def large_scores(draw: Draw) -> Case:
    """Large scores"""
    return call(
        **make_scores_large(draw, draw_arguments(draw, draw.size(2, 3), 2, (4, 2))), causal=draw.choice(True, False)
    )


@group(cases=12, weight=0.5)
def huge_scores(draw: Draw) -> Case:
    """Huge scores"""
    return call(**make_scores_huge(draw, draw_arguments(draw, draw.size(1, 3), 2)), causal=draw.choice(True, False))
