"""RMSNorm: each row is divided by its root mean square, then scaled."""

from composite_layer import compute_std
from torch import Tensor


def compute_mean_square(x: Tensor) -> Tensor:
    return x.square().mean(-1, keepdim=True)


def divide_by_rms(x: Tensor, eps: float) -> Tensor:
    return x / compute_std(compute_mean_square(x), eps)


def rms_norm(x: Tensor, gamma: Tensor, eps: float = 1e-5) -> Tensor:
    """Scale x along its last dimension: (..., D) in, (..., D) out."""
    return gamma * divide_by_rms(x, eps)
