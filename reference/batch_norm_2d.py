"""Batch normalization of feature maps: by the batch's statistics in training, by the stored ones otherwise."""

from composite_layer import normalize
from torch import Tensor


def compute_batch_statistics(x: Tensor) -> tuple[Tensor, Tensor]:
    dims = (0, 2, 3)
    return x.mean(dims), x.var(dims, correction=0)


def batch_norm_2d(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    eps: float = 1e-5,
    training: bool = False,
) -> Tensor:
    """Normalize each channel of an (N, C, H, W) batch, by its own statistics when training."""
    mean, var = compute_batch_statistics(x) if training else (running_mean, running_var)
    return normalize(x, gamma, beta, mean, var, eps)
