import torch


def transformer_block(
    x: torch.Tensor, weights: dict[str, torch.Tensor], num_heads: int, causal: bool = False, eps: float = 1e-5
) -> torch.Tensor:
    """Apply pre-norm attention and a feed-forward network, each with a residual connection, to (N, L, D)."""
    raise NotImplementedError
