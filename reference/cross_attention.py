"""Cross-attention: the queries come from one sequence, and the keys and values from another."""

from multi_head_attention import apply_projection, attend_per_head, project_output
from torch import Tensor


def project_qkv(x: Tensor, context: Tensor, weights: dict[str, Tensor]) -> tuple[Tensor, Tensor, Tensor]:
    return (
        apply_projection(x, weights, "q"),
        apply_projection(context, weights, "k"),
        apply_projection(context, weights, "v"),
    )


def broadcast_over_queries(context_mask: Tensor) -> Tensor:
    return context_mask[:, None]


def cross_attention(
    x: Tensor, context: Tensor, weights: dict[str, Tensor], num_heads: int, context_mask: Tensor | None = None
) -> Tensor:
    """Attend from the tokens of x to those of the context: (N, L, D) and (N, S, E) in, (N, L, D) out."""
    q, k, v = project_qkv(x, context, weights)
    mask = None if context_mask is None else broadcast_over_queries(context_mask)
    return project_output(attend_per_head(q, k, v, num_heads, mask), weights)
