import torch


def rms_norm(x: torch.Tensor, gamma: torch.Tensor, eps: float = 1e-5) -> torch.Tensor:
    """Scale x along its last dimension: (..., D) in, (..., D) out."""
    raise NotImplementedError
