import torch


def cross_attention(
    x: torch.Tensor,
    context: torch.Tensor,
    weights: dict[str, torch.Tensor],
    num_heads: int,
    context_mask: torch.Tensor | None = None,
) -> torch.Tensor:
    """Attend from the tokens of x to those of the context: (N, L, D) and (N, S, E) in, (N, L, D) out."""
    raise NotImplementedError
