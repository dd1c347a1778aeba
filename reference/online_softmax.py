"""One step of an online softmax: a block of scores and values is folded into a running weighted average."""

import math

import torch
from torch import Tensor

State = tuple[Tensor, Tensor, Tensor]


def create_initial_state(query_count: int, values: Tensor) -> State:
    return (
        values.new_full((query_count,), -math.inf),
        values.new_zeros(query_count),
        values.new_zeros(query_count, values.shape[1]),
    )


def update_maximum(maximum: Tensor, scores: Tensor) -> Tensor:
    return torch.maximum(maximum, scores.amax(dim=1))


def rescale_total(total: Tensor, maximum: Tensor, new_maximum: Tensor) -> Tensor:
    """Return the old total, rescaled as if `new_maximum` had been subtracted from the start."""
    return total * torch.exp(maximum - new_maximum)


def update_average(average: Tensor, old_total: Tensor, weighted_sum: Tensor, total: Tensor) -> Tensor:
    return (average * old_total[:, None] + weighted_sum) / total[:, None]


def online_softmax(state: State | None, scores: Tensor, values: Tensor) -> State:
    """Return the (maximum, total, average) after one more block of scores (L, B) and values (B, e)."""
    maximum, total, average = create_initial_state(len(scores), values) if state is None else state
    new_maximum = update_maximum(maximum, scores)
    old_total = rescale_total(total, maximum, new_maximum)
    weights = torch.exp(scores - new_maximum[:, None])
    new_total = old_total + weights.sum(dim=1)
    return new_maximum, new_total, update_average(average, old_total, weights @ values, new_total)
