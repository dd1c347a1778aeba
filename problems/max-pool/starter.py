import torch
import torch.nn.functional as F


def max_pool(x: torch.Tensor, kernel_size: int, stride: int | None = None, padding: int = 0) -> torch.Tensor:
    """Return the largest value in each window: (N, C, H, W) in, (N, C, H', W') out."""
    raise NotImplementedError
