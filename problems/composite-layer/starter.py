import torch
import torch.nn.functional as F


def composite_layer(
    x: torch.Tensor,
    bn_gamma: torch.Tensor,
    bn_beta: torch.Tensor,
    bn_mean: torch.Tensor,
    bn_var: torch.Tensor,
    conv_weight: torch.Tensor,
    eps: float = 1e-5,
) -> torch.Tensor:
    """Apply batch normalization, ReLU and a 3x3 convolution: (N, C, H, W) in, (N, K, H, W) out."""
    raise NotImplementedError
