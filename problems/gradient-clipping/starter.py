import torch


def clip_gradients(
    grads: list[torch.Tensor], max_norm: float, norm_type: float = 2.0
) -> tuple[list[torch.Tensor], float]:
    """Return the clipped gradients, and their total norm before clipping."""
    raise NotImplementedError
