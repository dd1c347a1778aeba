import torch


def grouped_query_attention(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, causal: bool = False) -> torch.Tensor:
    """Attend from H query heads to G heads of keys and values: (N, H, L, e) out."""
    raise NotImplementedError
