"""The SwiGLU feed-forward layer: one projection, through SiLU, gates another."""

import torch
from dense_layer import apply_weight
from torch import Tensor


def silu(x: Tensor) -> Tensor:
    return x * torch.sigmoid(x)


def apply_gate(gate: Tensor, up: Tensor) -> Tensor:
    return silu(gate) * up


def swiglu(x: Tensor, gate_weight: Tensor, up_weight: Tensor, down_weight: Tensor) -> Tensor:
    """Apply a gated feed-forward layer: (..., D) in, (..., D) out."""
    return apply_weight(apply_gate(apply_weight(x, gate_weight), apply_weight(x, up_weight)), down_weight)
