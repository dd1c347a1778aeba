"""Low-rank adaptation: a frozen weight, plus a scaled product of two low-rank matrices."""

from dense_layer import apply_weight
from torch import Tensor


def compute_scale(a: Tensor, alpha: float) -> float:
    return alpha / len(a)


def apply_frozen_weight(x: Tensor, weight: Tensor) -> Tensor:
    return apply_weight(x, weight.detach())


def apply_adapter(x: Tensor, a: Tensor, b: Tensor) -> Tensor:
    return apply_weight(apply_weight(x, a), b)


def lora_forward(x: Tensor, weight: Tensor, a: Tensor, b: Tensor, alpha: float) -> Tensor:
    """Return the frozen layer's output plus the adapter's: (..., n) in, (..., m) out."""
    return apply_frozen_weight(x, weight) + compute_scale(a, alpha) * apply_adapter(x, a, b)


def lora_merge(weight: Tensor, a: Tensor, b: Tensor, alpha: float) -> Tensor:
    """Return one new (m, n) weight that is equivalent to both paths."""
    return weight + compute_scale(a, alpha) * (b @ a)
