"""Causal attention: a token attends to itself and those before it."""

import torch
from scaled_dot_product import scaled_dot_product
from torch import Tensor


def build_causal_mask(query_count: int, key_count: int) -> Tensor:
    """Return the (query_count, key_count) mask for queries that are the last tokens of the sequence."""
    return torch.ones(query_count, key_count, dtype=torch.bool).tril(key_count - query_count)


def causal_attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    """Apply attention in which the L queries, the last of S tokens, attend to no later key: (..., L, e) out."""
    return scaled_dot_product(q, k, v, build_causal_mask(q.shape[-2], k.shape[-2]))
