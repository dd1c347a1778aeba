"""Inverted dropout, with the mask given."""

from torch import Tensor


def apply_mask(x: Tensor, mask: Tensor) -> Tensor:
    return x * mask


def scale_kept_values(x: Tensor, p: float) -> Tensor:
    return x / (1 - p) if p < 1 else x


def dropout(x: Tensor, mask: Tensor, p: float = 0.5, training: bool = True) -> Tensor:
    """Keep the values where mask is true and scale them up, in training. Otherwise, return x."""
    return scale_kept_values(apply_mask(x, mask), p) if training else x
