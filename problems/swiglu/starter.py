import torch


def swiglu(
    x: torch.Tensor, gate_weight: torch.Tensor, up_weight: torch.Tensor, down_weight: torch.Tensor
) -> torch.Tensor:
    """Apply a gated feed-forward layer: (..., D) in, (..., D) out."""
    raise NotImplementedError
