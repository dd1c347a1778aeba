"""Layer normalization: each row is standardized by its own mean and variance, then scaled and shifted."""

from composite_layer import compute_std
from torch import Tensor


def compute_row_mean(x: Tensor) -> Tensor:
    return x.mean(-1, keepdim=True)


def compute_row_variance(x: Tensor) -> Tensor:
    return x.var(-1, correction=0, keepdim=True)


def standardize_rows(x: Tensor, eps: float) -> Tensor:
    return (x - compute_row_mean(x)) / compute_std(compute_row_variance(x), eps)


def apply_affine(x: Tensor, gamma: Tensor, beta: Tensor) -> Tensor:
    return gamma * x + beta


def layer_norm(x: Tensor, gamma: Tensor, beta: Tensor, eps: float = 1e-5) -> Tensor:
    """Normalize x along its last dimension: (..., D) in, (..., D) out."""
    return apply_affine(standardize_rows(x, eps), gamma, beta)
