import torch


def conv2d(
    x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None, stride: int = 1, padding: int = 0
) -> torch.Tensor:
    """Slide K filters over the input: (N, C, H, W) in, (N, K, H_out, W_out) out."""
    raise NotImplementedError
