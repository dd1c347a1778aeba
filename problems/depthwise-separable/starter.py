import torch


def depthwise_separable(
    x: torch.Tensor,
    depthwise_weight: torch.Tensor,
    pointwise_weight: torch.Tensor,
    bias: torch.Tensor | None = None,
    stride: int = 1,
    padding: int = 0,
) -> torch.Tensor:
    """Apply a depthwise convolution, then a 1x1 one: (N, C, H, W) in, (N, K, H_out, W_out) out."""
    raise NotImplementedError
