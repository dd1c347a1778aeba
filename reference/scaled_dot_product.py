"""Attention: each query takes an average of the values, weighted by how well it matches their keys."""

import math

import torch
from torch import Tensor


def compute_default_scale(width: int) -> float:
    return 1 / math.sqrt(width)


def compute_dot_products(q: Tensor, k: Tensor) -> Tensor:
    return q @ k.mT


def apply_mask(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.masked_fill(~mask, -math.inf)


def apply_softmax(scores: Tensor) -> Tensor:
    return torch.softmax(scores, dim=-1)


def compute_attention_weights(scores: Tensor, mask: Tensor | None) -> Tensor:
    return apply_softmax(scores if mask is None else apply_mask(scores, mask))


def scaled_dot_product(
    q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None = None, scale: float | None = None
) -> Tensor:
    """Return each query's weighted average of the values: (..., L, e) out."""
    if scale is None:
        scale = compute_default_scale(q.shape[-1])
    return compute_attention_weights(compute_dot_products(q, k) * scale, mask) @ v
