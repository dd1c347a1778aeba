import torch


def layer_norm(x: torch.Tensor, gamma: torch.Tensor, beta: torch.Tensor, eps: float = 1e-5) -> torch.Tensor:
    """Normalize x along its last dimension: (..., D) in, (..., D) out."""
    raise NotImplementedError
