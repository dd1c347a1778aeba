"""Grouped-query attention: neighboring query heads share one head of keys and values."""

from causal_mask import build_causal_mask
from scaled_dot_product import scaled_dot_product
from torch import Tensor


def repeat_heads(x: Tensor, group_size: int) -> Tensor:
    return x.repeat_interleave(group_size, dim=1)


def grouped_query_attention(q: Tensor, k: Tensor, v: Tensor, causal: bool = False) -> Tensor:
    """Attend from H query heads to G heads of keys and values: (N, H, L, e) out."""
    group_size = q.shape[1] // k.shape[1]
    mask = build_causal_mask(q.shape[2], k.shape[2]) if causal else None
    return scaled_dot_product(q, repeat_heads(k, group_size), repeat_heads(v, group_size), mask)
