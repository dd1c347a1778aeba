"""GELU: each value times the standard normal cumulative distribution function (CDF) at that value."""

import math

import torch
from torch import Tensor


def compute_normal_cdf(x: Tensor) -> Tensor:
    return (1 + torch.erf(x / math.sqrt(2))) / 2


def compute_tanh_argument(x: Tensor) -> Tensor:
    return math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)


def compute_tanh_cdf(x: Tensor) -> Tensor:
    return (1 + torch.tanh(compute_tanh_argument(x))) / 2


def gelu(x: Tensor, approximate: str = "none") -> Tensor:
    """Return the GELU of each value: exact for "none", approximate for "tanh"."""
    return x * (compute_tanh_cdf(x) if approximate == "tanh" else compute_normal_cdf(x))
