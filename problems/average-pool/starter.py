import torch
import torch.nn.functional as F


def average_pool(
    x: torch.Tensor, kernel_size: int, stride: int | None = None, padding: int = 0, count_include_pad: bool = True
) -> torch.Tensor:
    """Return the mean of each window: (N, C, H, W) in, (N, C, H', W') out."""
    raise NotImplementedError
