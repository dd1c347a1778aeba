"""A convolution and the batch normalization after it, as one convolution."""

from composite_layer import compute_std
from torch import Tensor


def compute_scale(gamma: Tensor, var: Tensor, eps: float) -> Tensor:
    return gamma / compute_std(var, eps)


def fold_weight(weight: Tensor, scale: Tensor) -> Tensor:
    return weight * scale[:, None, None, None]


def fold_bias(bias: Tensor | float, scale: Tensor, mean: Tensor, beta: Tensor) -> Tensor:
    return scale * (bias - mean) + beta


def fold_batch_norm(
    weight: Tensor,
    bias: Tensor | None,
    bn_gamma: Tensor,
    bn_beta: Tensor,
    bn_mean: Tensor,
    bn_var: Tensor,
    eps: float = 1e-5,
) -> tuple[Tensor, Tensor]:
    """Return the weight and bias of one convolution that is equivalent to this one followed by the BN."""
    scale = compute_scale(bn_gamma, bn_var, eps)
    return fold_weight(weight, scale), fold_bias(0 if bias is None else bias, scale, bn_mean, bn_beta)
