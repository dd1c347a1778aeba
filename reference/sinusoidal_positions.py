"""The transformer's positional encoding: a sine and a cosine at each of several frequencies."""

import torch
from torch import Tensor


def compute_exponents(width: int) -> Tensor:
    return torch.arange(0, width, 2, dtype=torch.float64) / width


def compute_frequencies(width: int, base: float) -> Tensor:
    return base ** -compute_exponents(width)


def compute_angles(positions: Tensor, width: int, base: float) -> Tensor:
    return positions[:, None] * compute_frequencies(width, base)


def interleave_columns(even: Tensor, odd: Tensor) -> Tensor:
    return torch.stack([even, odd], dim=-1).flatten(-2)


def encode_positions(positions: Tensor, width: int, base: float) -> Tensor:
    angle = compute_angles(positions, width, base)
    return interleave_columns(angle.sin(), angle.cos())[:, :width]


def sinusoidal_positions(length: int, width: int, base: float = 10000.0, start: int = 0) -> Tensor:
    """Return a float64 table of shape (length, width), with one row for each position from `start` on."""
    return encode_positions(torch.arange(start, start + length), width, base)
