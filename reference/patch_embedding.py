"""A vision transformer's first layer: an image becomes a sequence of tokens."""

import torch
from torch import Tensor


def extract_patches(x: Tensor, patch_size: int) -> Tensor:
    """Return the patches, with shape (N, rows, columns, C, patch_size, patch_size)."""
    return torch.einsum("ncijab->nijcab", x.unfold(2, patch_size, patch_size).unfold(3, patch_size, patch_size))


def project_patches(patches: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return patches.flatten(3).flatten(1, 2) @ weight.T + bias


def prepend_class_token(tokens: Tensor, class_token: Tensor) -> Tensor:
    return torch.cat([class_token.expand(len(tokens), 1, -1), tokens], dim=1)


def add_positions(tokens: Tensor, positions: Tensor) -> Tensor:
    return tokens + positions


def patch_embedding(
    x: Tensor, weight: Tensor, bias: Tensor, class_token: Tensor, positions: Tensor, patch_size: int
) -> Tensor:
    """Return the class token and one token for each patch: (N, C, H, W) in, (N, 1 + L, D) out."""
    tokens = project_patches(extract_patches(x, patch_size), weight, bias)
    return add_positions(prepend_class_token(tokens, class_token), positions)
