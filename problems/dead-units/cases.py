"""Case groups of the dead-units problem."""

import torch

from judge.problem.api import Case, Draw, call, group

from ..sizes import OVER_64, OVER_128, choose_sizes


def draw_case_with_maxima(draw: Draw, batch_size: int, *maxima: float, in_features: int = 0) -> Case:
    """Draw a case in which each unit's bias makes its maximum score one of `maxima`."""
    feature_count, shift = in_features or draw.size(1, 4), draw.integer(0, len(maxima))
    x, weight = (
        draw.integers(row_count, feature_count, low=-6, high=6).double() / 2 for row_count in (batch_size, len(maxima))
    )
    return call(x=x, weight=weight, bias=torch.tensor(maxima).double().roll(shift) - (x @ weight.T).amax(0))


@group(cases=16)
def some_dead(draw: Draw) -> Case:
    """Dead and live units together"""
    return draw_case_with_maxima(draw, draw.size(2, 6), -1, 0.125, *draw.choice((), (2,), (-0.125, 20)))


@group(cases=12)
def zero_scores(draw: Draw) -> Case:
    """Scores of exactly zero"""
    return draw_case_with_maxima(draw, draw.size(2, 4), 0, 0.5, -2)


@group(cases=12)
def edge_cases(draw: Draw) -> Case:
    """One row or one unit, and all or none dead"""
    return draw_case_with_maxima(draw, draw.choice(1, 3), *draw.choice((-1,), (1,), (-1, -2), (1, 30)))


@group(cases=12)
def active_for_one_row(draw: Draw) -> Case:
    """Units that a single row activates, and units that always score zero"""
    batch_size, feature_count, active_row = choose_sizes(
        draw, (3, 3, 0), (4, 3, -1), (3, 3, 1), (4, 3, 2), (OVER_128, 2, 70), (OVER_128, 2, -1)
    )
    x = -draw.integers(batch_size, feature_count, low=1, high=draw.choice(4, 900)).double()
    x[active_row, 0] = 0.125
    # Only the first unit ever scores above 0, and then by 1/64.
    weight = torch.zeros(3, feature_count, dtype=torch.float64)
    weight[:2, 0] = 0.125
    weight[1, 1:] = draw.integers(feature_count - 1, low=1, high=900)
    return call(x=x, weight=weight.roll(draw.size(0, 2), 0), bias=torch.zeros(3, dtype=torch.float64))


@group(cases=12)
def unit_counts(draw: Draw) -> Case:
    """As many units as inputs, and many of either"""
    pair_count, in_features = choose_sizes(draw, *[(3, 6), (6, 12)] * 5, (OVER_64, 3), (16, OVER_64))
    return draw_case_with_maxima(draw, 3, *(-0.125, 0.125) * pair_count, in_features=in_features)


@group(cases=6)
def rarely_inactive(draw: Draw) -> Case:
    """Units that a single row deactivates"""
    x = draw.integers(draw.size(2, 4), 1, low=2, high=9).double()
    x[draw.choice(0, -1)] = -1
    weight = torch.tensor([[1], [-1], [0]]).double().roll(draw.size(0, 2), 0)
    return call(x=x, weight=weight, bias=torch.full((3,), -0.125, dtype=torch.float64))
