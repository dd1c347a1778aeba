"""A pre-norm transformer block: attention, then a feed-forward network, each with a residual connection."""

from causal_mask import build_causal_mask
from gelu import gelu
from layer_norm import layer_norm
from multi_head_attention import apply_projection, multi_head_attention
from torch import Tensor


def apply_norm(x: Tensor, weights: dict[str, Tensor], name: str, eps: float) -> Tensor:
    return layer_norm(x, weights[f"{name}_gamma"], weights[f"{name}_beta"], eps)


def apply_self_attention(x: Tensor, weights: dict[str, Tensor], num_heads: int, causal: bool) -> Tensor:
    _, length, _ = x.shape
    return multi_head_attention(x, weights, num_heads, build_causal_mask(length, length)[None] if causal else None)


def apply_feed_forward(x: Tensor, weights: dict[str, Tensor]) -> Tensor:
    return apply_projection(gelu(apply_projection(x, weights, "up")), weights, "down")


def transformer_block(
    x: Tensor, weights: dict[str, Tensor], num_heads: int, causal: bool = False, eps: float = 1e-5
) -> Tensor:
    """Apply pre-norm attention and a feed-forward network, each with a residual connection, to (N, L, D)."""
    x = x + apply_self_attention(apply_norm(x, weights, "norm1", eps), weights, num_heads, causal)
    return x + apply_feed_forward(apply_norm(x, weights, "norm2", eps), weights)
