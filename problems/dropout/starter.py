import torch


def dropout(x: torch.Tensor, mask: torch.Tensor, p: float = 0.5, training: bool = True) -> torch.Tensor:
    """Keep the values where mask is true and scale them up, in training. Otherwise, return x."""
    raise NotImplementedError
