"""Case groups of the softmax problem."""

import torch

from judge.problem.api import Case, Draw, call, group

from ..sizes import OVER_64, OVER_128, OVER_256, choose_sizes


def draw_scores(draw: Draw) -> tuple[torch.Tensor, int]:
    """Draw scores and a dimension. In a square shape, a sum without `keepdim` still broadcasts."""
    shape, dim = draw.choice(((2, 3), -1), ((3, 3), 1), ((3, 2), 0), ((2, 3, 4), 1), ((3, 3, 3), -1))
    return draw.tensor(*shape), dim


def separate_slices(draw: Draw, x: torch.Tensor, dim: int) -> torch.Tensor:
    """Offset each slice from the previous one by more than `exp` can represent."""
    slices = x.narrow(dim, 0, 1)
    return x + torch.arange(slices.numel()).reshape(slices.shape) * draw.choice(1000, -1000)


@group(cases=9)
def last_dimension(draw: Draw) -> Case:
    """The last dimension, by default"""
    small_shapes = (2, 3), (3, 3), (4,), (2, 3, 4), (2, 2, 2), (2, 2, 3, 2)
    return call(x=draw.tensor(*choose_sizes(draw, *small_shapes, (2, OVER_256), (OVER_128, 3), (OVER_64, 1, 2))))


@group(cases=15)
def other_dimensions(draw: Draw) -> Case:
    """Other dimensions"""
    shape, dim = choose_sizes(
        draw,
        *(((3, 3), dim) for dim in (0, -2)),
        *(((3, 3, 3), dim) for dim in (0, 2, -2, -3)),
        *(((2, 3, 2, 4), dim) for dim in (0, 1, 2, 3, -2, -3, -4)),
        ((OVER_128, 2), 0),
        ((OVER_64, 2, 1, 2), 1),
    )
    return call(x=draw.tensor(*shape), dim=dim)


@group(cases=8)
def large_scores(draw: Draw) -> Case:
    """Very large and very negative scores"""
    shape, dim = draw.choice(((3,), 0), ((3, 3), -1), ((3, 2), 0), ((2, 2, 3, 2), 2))
    return call(x=draw.tensor(*shape) + draw.choice(1000, -1000, 720, -760, 10_000, -10_000), dim=dim)


@group(cases=7)
def distant_slices(draw: Draw) -> Case:
    """Slices that lie far from each other"""
    x, dim = draw_scores(draw)
    return call(x=separate_slices(draw, x, dim), dim=dim)


@group(cases=10)
def masks(draw: Draw) -> Case:
    """Masked scores, and tiny probabilities beside large ones"""
    x, dim = draw_scores(draw)
    outlier, shift = draw.choice(
        (-torch.inf, 0), (-torch.inf, -12_000), (-4000, 0), (4000, 0), (15, 0), (-25, 0), (-35, 0), (-60, 0), (-650, 0)
    )
    x += shift
    x.select(dim, draw.choice(0, -1)).fill_(outlier)
    return call(x=x, dim=dim)


@group(cases=12)
def limits(draw: Draw) -> Case:
    """Scores of a million in magnitude, beside masked ones"""
    # One score dominates: for close scores of this magnitude, a solution that uses logsumexp loses precision.
    first, second = draw.choice(
        (-1e6, -torch.inf),
        (1e6, 999_900),
        (-999_900, -1e6),
        (-999_999, -torch.inf),
        (1e6, -1e6),
        (-999_995, -torch.inf),
    )
    row = torch.tensor([first, second, -torch.inf, -torch.inf], dtype=torch.float64)
    x = torch.stack([row.roll(draw.integer(0, 3)), draw.tensor(4), row.roll(draw.integer(0, 3))])
    return call(x=x) if draw.choice(True, False) else call(x=x.T.contiguous(), dim=0)


@group(cases=8)
def ties(draw: Draw) -> Case:
    """Ties, zeros, and dimensions of length 1"""
    shape, dim = draw.choice(
        ((2, 4), -1), ((1,), 0), ((3, 1), -1), ((3, 1), 0), ((1, 3), -1), ((1, 3), 0), ((2, 1, 3), 2), ((1, 4, 1, 2), 1)
    )
    x = draw.integers(*shape, low=-1, high=1).double()
    x.movedim(dim, -1)[(0,) * (x.ndim - 1)] = 0
    x.view(-1)[-1] = 1
    return call(x=x, dim=dim)
