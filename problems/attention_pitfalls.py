"""Variants shared by the problems with a causal mask."""

import torch
from torch import Tensor

from judge.problem.api import Variant, replaces


def build_full_mask(query_count: int, key_count: int) -> Tensor:
    return torch.ones(query_count, key_count, dtype=torch.bool)


def shift_mask_diagonal(offset: int, overflows: bool = False) -> Variant:
    """Return a variant whose causal mask is `offset` diagonals away from the correct one."""
    return replaces(
        "build_causal_mask", lambda steps, q, k: build_full_mask(q, k).tril(k - q + offset), overflows=overflows
    )
