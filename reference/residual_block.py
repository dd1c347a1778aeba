"""ResNet's basic block: two convolutions compute a residual, which is added to the shortcut."""

import torch
import torch.nn.functional as F
from composite_layer import normalize
from torch import Tensor


def apply_batch_norm(x: Tensor, unit: dict[str, Tensor], eps: float) -> Tensor:
    return normalize(x, unit["bn_gamma"], unit["bn_beta"], unit["bn_mean"], unit["bn_var"], eps)


def apply_conv_bn(x: Tensor, unit: dict[str, Tensor], stride: int, padding: int, eps: float) -> Tensor:
    return apply_batch_norm(F.conv2d(x, unit["conv_weight"], stride=stride, padding=padding), unit, eps)


def apply_inner_relu(x: Tensor) -> Tensor:
    return torch.relu(x)


def compute_residual(x: Tensor, first: dict[str, Tensor], second: dict[str, Tensor], stride: int, eps: float) -> Tensor:
    hidden = apply_inner_relu(apply_conv_bn(x, first, stride, padding=1, eps=eps))
    return apply_conv_bn(hidden, second, stride=1, padding=1, eps=eps)


def compute_shortcut(x: Tensor, shortcut: dict[str, Tensor] | None, stride: int, eps: float) -> Tensor:
    return x if shortcut is None else apply_conv_bn(x, shortcut, stride, padding=0, eps=eps)


def add_and_activate(residual: Tensor, identity: Tensor) -> Tensor:
    return torch.relu(residual + identity)


def residual_block(
    x: Tensor,
    first: dict[str, Tensor],
    second: dict[str, Tensor],
    shortcut: dict[str, Tensor] | None = None,
    stride: int = 1,
    eps: float = 1e-5,
) -> Tensor:
    """Apply Conv-BN-ReLU-Conv-BN, plus the shortcut, then ReLU: (N, C, H, W) in, (N, K, H_out, W_out) out."""
    return add_and_activate(compute_residual(x, first, second, stride, eps), compute_shortcut(x, shortcut, stride, eps))
