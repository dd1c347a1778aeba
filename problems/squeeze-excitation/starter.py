import torch


def squeeze_excitation(
    x: torch.Tensor,
    reduce_weight: torch.Tensor,
    reduce_bias: torch.Tensor,
    expand_weight: torch.Tensor,
    expand_bias: torch.Tensor,
) -> torch.Tensor:
    """Scale each channel of each image by a gate: (N, C, H, W) in, (N, C, H, W) out."""
    raise NotImplementedError
