import torch
import torch.nn.functional as F


def transition_layer(
    x: torch.Tensor,
    bn_gamma: torch.Tensor,
    bn_beta: torch.Tensor,
    bn_mean: torch.Tensor,
    bn_var: torch.Tensor,
    conv_weight: torch.Tensor,
    eps: float = 1e-5,
) -> torch.Tensor:
    """Apply BN, ReLU, a 1x1 convolution and a 2x2 average pool: (N, C, H, W) in, (N, K, H // 2, W // 2) out."""
    raise NotImplementedError
