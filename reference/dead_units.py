"""The ReLU units that are inactive for every row of the input."""

from dense_layer import add_bias, apply_weight
from torch import Tensor


def is_inactive(scores: Tensor) -> Tensor:
    return scores <= 0


def reduce_over_rows(inactive: Tensor) -> Tensor:
    return inactive.all(dim=0)


def dead_units(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """Return, for each ReLU unit, whether it is inactive for every row."""
    return reduce_over_rows(is_inactive(add_bias(apply_weight(x, weight), bias)))
