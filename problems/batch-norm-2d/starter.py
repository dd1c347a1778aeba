import torch


def batch_norm_2d(
    x: torch.Tensor,
    gamma: torch.Tensor,
    beta: torch.Tensor,
    running_mean: torch.Tensor,
    running_var: torch.Tensor,
    eps: float = 1e-5,
    training: bool = False,
) -> torch.Tensor:
    """Normalize each channel of an (N, C, H, W) batch, by its own statistics when training."""
    raise NotImplementedError
