import torch


def softmax(x: torch.Tensor, dim: int = -1) -> torch.Tensor:
    """Return probabilities in the shape of x, which sum to 1 along dim."""
    raise NotImplementedError
