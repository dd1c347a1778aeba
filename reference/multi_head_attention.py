"""Multi-head self-attention: project, attend in each head, concatenate the heads, and project again."""

from scaled_dot_product import scaled_dot_product
from torch import Tensor


def apply_projection(x: Tensor, weights: dict[str, Tensor], name: str) -> Tensor:
    return x @ weights[f"{name}_weight"].T + weights[f"{name}_bias"]


def split_heads(x: Tensor, num_heads: int) -> Tensor:
    """Reshape (N, L, H * d) to (N, H, L, d)."""
    return x.unflatten(2, (num_heads, -1)).transpose(1, 2)


def merge_heads(x: Tensor) -> Tensor:
    return x.transpose(1, 2).flatten(2)


def broadcast_over_heads(mask: Tensor) -> Tensor:
    return mask[:, None]


def attend_per_head(q: Tensor, k: Tensor, v: Tensor, num_heads: int, mask: Tensor | None) -> Tensor:
    q, k, v = (split_heads(tensor, num_heads) for tensor in (q, k, v))
    return merge_heads(scaled_dot_product(q, k, v, None if mask is None else broadcast_over_heads(mask)))


def project_output(merged: Tensor, weights: dict[str, Tensor]) -> Tensor:
    return apply_projection(merged, weights, "out")


def multi_head_attention(x: Tensor, weights: dict[str, Tensor], num_heads: int, mask: Tensor | None = None) -> Tensor:
    """Apply self-attention with several heads: (N, L, D) in, (N, L, D) out."""
    q, k, v = (apply_projection(x, weights, name) for name in "qkv")
    return project_output(attend_per_head(q, k, v, num_heads, mask), weights)
