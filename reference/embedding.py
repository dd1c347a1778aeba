"""An embedding: each index selects a row of the weight, and the padding row gets no gradient."""

import torch
from torch import Tensor


def look_up_rows(indices: Tensor, weight: Tensor) -> Tensor:
    return weight[indices]


def detach_padding(rows: Tensor, is_padding: Tensor) -> Tensor:
    return torch.where(is_padding[..., None], rows.detach(), rows)


def embedding(indices: Tensor, weight: Tensor, padding_idx: int | None = None) -> Tensor:
    """Return a row of the (V, D) table for each index: (...) in, (..., D) out."""
    rows = look_up_rows(indices, weight)
    return rows if padding_idx is None else detach_padding(rows, indices == padding_idx)
