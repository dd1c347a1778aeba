import torch
import torch.nn.functional as F


def densenet_forward(x: torch.Tensor, weights: dict, growth_rate: int, eps: float = 1e-5) -> torch.Tensor:
    """Return the logits of a DenseNet: (N, C, H, W) in, (N, classes) out."""
    raise NotImplementedError
