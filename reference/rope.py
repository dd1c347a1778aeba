"""Rotary position embedding: each pair of features is rotated by an angle proportional to the position."""

import torch
from sinusoidal_positions import compute_angles, interleave_columns
from torch import Tensor


def split_pairs(x: Tensor, interleaved: bool) -> tuple[Tensor, ...]:
    return (x[..., ::2], x[..., 1::2]) if interleaved else x.chunk(2, dim=-1)


def rotate_pairs(a: Tensor, b: Tensor, angle: Tensor) -> tuple[Tensor, Tensor]:
    cos, sin = angle.cos(), angle.sin()
    return a * cos - b * sin, a * sin + b * cos


def merge_pairs(a: Tensor, b: Tensor, interleaved: bool) -> Tensor:
    return interleave_columns(a, b) if interleaved else torch.cat([a, b], dim=-1)


def rope(x: Tensor, positions: Tensor | None = None, base: float = 10000.0, interleaved: bool = True) -> Tensor:
    """Rotate each pair of features by its token's position: (..., L, d) in and out."""
    length, width = x.shape[-2:]
    if positions is None:
        positions = torch.arange(length)
    a, b = split_pairs(x, interleaved)
    return merge_pairs(*rotate_pairs(a, b, compute_angles(positions, width, base)), interleaved)
