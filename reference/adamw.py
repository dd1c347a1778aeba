"""One step of AdamW: Adam's update, with weight decay decoupled from the gradient."""

from sgd_momentum import update_parameter
from torch import Tensor


def apply_weight_decay(param: Tensor, lr: float, weight_decay: float) -> None:
    param.mul_(1 - lr * weight_decay)


def update_moving_average(average: Tensor, new: Tensor, beta: float) -> None:
    average.mul_(beta).add_((1 - beta) * new)


def correct_bias(average: Tensor, beta: float, step: int) -> Tensor:
    return average / (1 - beta**step)


def normalize_update(first_moment: Tensor, second_moment: Tensor, eps: float) -> Tensor:
    return first_moment / (second_moment.sqrt() + eps)


def compute_adam_direction(m: Tensor, v: Tensor, step: int, betas: tuple[float, float], eps: float) -> Tensor:
    return normalize_update(correct_bias(m, betas[0], step), correct_bias(v, betas[1], step), eps)


def adamw_step(
    param: Tensor,
    grad: Tensor,
    m: Tensor,
    v: Tensor,
    step: int,
    lr: float = 1e-3,
    betas: tuple[float, float] = (0.9, 0.999),
    eps: float = 1e-8,
    weight_decay: float = 0.01,
) -> None:
    """Update param, m and v in place. The first step is number 1."""
    apply_weight_decay(param, lr, weight_decay)
    update_moving_average(m, grad, betas[0])
    update_moving_average(v, grad.square(), betas[1])
    update_parameter(param, compute_adam_direction(m, v, step, betas, eps), lr)
