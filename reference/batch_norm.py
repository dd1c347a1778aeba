"""Batch normalization of (N, C) inputs, which keeps running statistics as PyTorch does."""

from composite_layer import compute_std
from layer_norm import apply_affine
from torch import Tensor


def compute_batch_statistics(x: Tensor) -> tuple[Tensor, Tensor]:
    return x.mean(0), x.var(0, correction=0)


def compute_unbiased_statistics(x: Tensor) -> tuple[Tensor, Tensor]:
    return x.mean(0), x.var(0, correction=1)


def update_moving_average(running: Tensor, batch_value: Tensor, momentum: float) -> None:
    running.copy_((1 - momentum) * running + momentum * batch_value)


def update_running_statistics(x: Tensor, running_mean: Tensor, running_var: Tensor, momentum: float) -> None:
    mean, var = compute_unbiased_statistics(x.detach())
    update_moving_average(running_mean, mean, momentum)
    update_moving_average(running_var, var, momentum)


def select_statistics(
    x: Tensor, running_mean: Tensor, running_var: Tensor, momentum: float, training: bool
) -> tuple[Tensor, Tensor]:
    """Return the mean and variance to normalize with. In training, also update the running statistics."""
    if not training:
        return running_mean, running_var
    update_running_statistics(x, running_mean, running_var, momentum)
    return compute_batch_statistics(x)


def batch_norm(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    eps: float = 1e-5,
    momentum: float = 0.1,
    training: bool = True,
) -> Tensor:
    """Normalize each column of x, which is (N, C). In training, also update the running statistics in place."""
    mean, var = select_statistics(x, running_mean, running_var, momentum, training)
    return apply_affine((x - mean) / compute_std(var, eps), gamma, beta)
