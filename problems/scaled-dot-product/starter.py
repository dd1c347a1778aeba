import torch


def scaled_dot_product(
    q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, mask: torch.Tensor | None = None, scale: float | None = None
) -> torch.Tensor:
    """Return each query's weighted average of the values: (..., L, e) out."""
    raise NotImplementedError
