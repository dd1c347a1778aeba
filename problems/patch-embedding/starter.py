import torch


def patch_embedding(
    x: torch.Tensor,
    weight: torch.Tensor,
    bias: torch.Tensor,
    class_token: torch.Tensor,
    positions: torch.Tensor,
    patch_size: int,
) -> torch.Tensor:
    """Return the class token and one token for each patch: (N, C, H, W) in, (N, 1 + L, D) out."""
    raise NotImplementedError
