"""Case groups of the scaled-dot-product problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..attention_cases import (
    add_zeros_and_ties,
    draw_attention_mask,
    draw_mask_excluding_last_key,
    draw_qkv,
    make_scores_huge,
    make_scores_large,
)
from ..sizes import OVER_64, OVER_256, choose_sizes


def draw_arguments(
    draw: Draw, masked: bool = False, batch_shape: tuple[int, ...] | None = None, widths: tuple[int, int] | None = None
) -> dict[str, Any]:
    """Draw `q`, `k` and `v` of small sizes, and a mask if `masked`."""
    batch_shape = draw.choice((), (2,), (1, 2)) if batch_shape is None else batch_shape
    query_count, key_count = draw.choice((1, 3), (3, 3), (2, 4), (4, 3))
    arguments = draw_qkv(draw, batch_shape, query_count, key_count, widths)
    if masked:
        arguments["mask"] = draw_attention_mask(draw, *draw.choice((), batch_shape), query_count, key_count)
    return arguments


@group(cases=8)
def no_mask(draw: Draw) -> Case:
    """No mask, with and without batch dimensions"""
    batch_shape = draw.choice((), (1,), (3,), (2, 2), (2, 1))
    return call(**draw_qkv(draw, batch_shape, *draw.choice((2, 2), (1, 4), (3, 1), (2, 3), (4, 3))))


@group(cases=13)
def masks(draw: Draw) -> Case:
    """Masks of every shape that broadcasts"""
    # Where the dimensions are equally long, a mask that is misaligned does not raise.
    batch_shape, query_count, shape = draw.choice(
        ((), 2, (2, 3)),
        ((), 3, (3,)),
        ((2,), 1, (2, 1, 3)),
        ((3,), 3, (3, 3)),
        ((3,), 3, (3, 1, 3)),
        ((2, 2), 2, (2, 3)),
        ((2, 2), 2, (2, 2, 3)),
        ((2, 3), 2, (3, 2, 3)),
        ((2, 2), 3, (2, 1, 1, 3)),
        ((2, 2), 3, (1, 2, 3, 3)),
        ((2, 3), 4, (2, 3, 4, 3)),
        ((2,), 2, (2, 1)),
        ((2,), 3, (1, 3)),
    )
    return call(**draw_qkv(draw, batch_shape, query_count, 3), mask=draw_attention_mask(draw, *shape))


@group(cases=10)
def scales(draw: Draw) -> Case:
    """Other scales"""
    return call(**draw_arguments(draw, masked=draw.choice(False, True)), scale=draw.choice(2, 0.1, 0.3, 1.0, 1e-4))


@group(cases=9)
def edge_cases(draw: Draw) -> Case:
    """Dimensions of size 1, large dimensions, zeros and ties"""
    batch_shape, query_count, key_count, widths, masked = choose_sizes(
        draw,
        ((1, 1), 1, 1, (1, 1), True),
        ((2,), 2, 3, (1, 2), False),
        ((), 3, 4, (2, 2), True),
        ((2,), 3, 4, (3, 1), False),
        ((), 2, 3, (OVER_64, OVER_64), False),
        ((), 2, OVER_256, (2, 1), True),
        ((), OVER_64, 5, (2, 1), True),
        ((OVER_64,), 1, 3, (2, 1), True),
        ((OVER_64, 1), 1, 3, (2, 1), True),
    )
    arguments = draw_qkv(draw, batch_shape, query_count, key_count, widths)
    mask = draw_attention_mask(draw, *batch_shape, query_count, key_count) if masked else None
    return call(**(add_zeros_and_ties(arguments) if key_count == 4 else arguments), mask=mask, scale=None)


@group(cases=6)
def large_scores(draw: Draw) -> Case:
    """Large scores"""
    arguments = draw_arguments(draw, masked=draw.choice(False, True), widths=(4, 2))
    return call(**draw.choice(make_scores_large, make_scores_large, make_scores_huge)(draw, arguments))


@group(cases=8, weight=0.5)
def huge_scores(draw: Draw) -> Case:
    """Huge scores under a mask"""
    query_count, key_count = draw.size(2, 3), draw.size(3, 4)
    arguments = make_scores_huge(draw, draw_qkv(draw, draw.choice((), (2,)), query_count, key_count))
    return call(**arguments, mask=draw_mask_excluding_last_key(draw, query_count, key_count))


@group(cases=10)
def gradients(draw: Draw) -> Case:
    """Gradients"""
    kind = draw.choice("plain", "masked", "scaled", "zeros", "masked peak")
    arguments = draw_arguments(draw, masked=kind in ("masked", "scaled"))
    if kind == "scaled":
        arguments["scale"] = 0.3
    elif kind == "zeros":
        arguments = add_zeros_and_ties(arguments)
    elif kind == "masked peak":  # whose exponential overflows, and can come back as NaN
        q, k = arguments["q"], arguments["k"]
        q[..., 0], k[..., -1, 0] = 1, 800 * q.shape[-1] ** 0.5
        arguments["mask"] = draw_mask_excluding_last_key(draw, q.shape[-2], k.shape[-2])
    return call(**arguments).gradients("q", "k", "v")
