"""Softmax along one dimension, shifted so that no exponential overflows."""

import torch
from torch import Tensor


def compute_maximum(x: Tensor, dim: int) -> Tensor:
    return x.amax(dim, keepdim=True)


def compute_sum(exponentials: Tensor, dim: int) -> Tensor:
    return exponentials.sum(dim, keepdim=True)


def softmax(x: Tensor, dim: int = -1) -> Tensor:
    """Return probabilities in the shape of x, which sum to 1 along dim."""
    exponentials = torch.exp(x - compute_maximum(x, dim))
    return exponentials / compute_sum(exponentials, dim)
