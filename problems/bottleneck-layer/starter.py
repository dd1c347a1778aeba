import torch
import torch.nn.functional as F


def bottleneck_layer(
    x: torch.Tensor,
    bn1_gamma: torch.Tensor,
    bn1_beta: torch.Tensor,
    bn1_mean: torch.Tensor,
    bn1_var: torch.Tensor,
    conv1_weight: torch.Tensor,
    bn2_gamma: torch.Tensor,
    bn2_beta: torch.Tensor,
    bn2_mean: torch.Tensor,
    bn2_var: torch.Tensor,
    conv2_weight: torch.Tensor,
    eps: float = 1e-5,
) -> torch.Tensor:
    """Apply BN, ReLU and a 1x1 convolution, then BN, ReLU and a 3x3 one: (N, C, H, W) in, (N, K, H, W) out."""
    raise NotImplementedError
