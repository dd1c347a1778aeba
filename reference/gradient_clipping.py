"""Gradient clipping by the norm of all the gradients together."""

import torch
from torch import Tensor


def compute_total_norm(grads: list[Tensor], norm_type: float) -> float:
    values = torch.cat([grad.flatten() for grad in grads])
    return torch.linalg.vector_norm(values, norm_type).item()


def compute_clip_factor(norm: float, max_norm: float) -> float:
    return min(1.0, max_norm / (norm + 1e-6))


def scale_gradients(grads: list[Tensor], norm: float, max_norm: float) -> list[Tensor]:
    return [grad * compute_clip_factor(norm, max_norm) for grad in grads]


def clip_gradients(grads: list[Tensor], max_norm: float, norm_type: float = 2.0) -> tuple[list[Tensor], float]:
    """Return the clipped gradients, and their total norm before clipping."""
    norm = compute_total_norm(grads, norm_type)
    return scale_gradients(grads, norm, max_norm), norm
