import torch


def causal_attention(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
    """Apply attention in which the L queries, the last of S tokens, attend to no later key: (..., L, e) out."""
    raise NotImplementedError
