import torch


def multi_head_attention(
    x: torch.Tensor, weights: dict[str, torch.Tensor], num_heads: int, mask: torch.Tensor | None = None
) -> torch.Tensor:
    """Apply self-attention with several heads: (N, L, D) in, (N, L, D) out."""
    raise NotImplementedError
