import torch


def embedding(indices: torch.Tensor, weight: torch.Tensor, padding_idx: int | None = None) -> torch.Tensor:
    """Return a row of the (V, D) table for each index: (...) in, (..., D) out."""
    raise NotImplementedError
