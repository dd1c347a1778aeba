"""Sliding-window attention: a token attends only to those that are near it."""

import torch
from scaled_dot_product import scaled_dot_product
from torch import Tensor


def compute_distances(length: int) -> Tensor:
    """Return the matrix of query position minus key position."""
    positions = torch.arange(length)
    return positions[:, None] - positions


def is_in_window(distance: Tensor, window: int) -> Tensor:
    return distance.abs() < window


def build_window_mask(length: int, window: int, causal: bool) -> Tensor:
    distance = compute_distances(length)
    in_window = is_in_window(distance, window)
    return in_window & (distance >= 0) if causal else in_window


def sliding_window_attention(q: Tensor, k: Tensor, v: Tensor, window: int, causal: bool = True) -> Tensor:
    """Attend to the tokens that are fewer than `window` positions away: (..., L, e) out."""
    return scaled_dot_product(q, k, v, build_window_mask(q.shape[-2], window, causal))
