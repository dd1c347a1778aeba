"""One step of stochastic gradient descent with momentum, in PyTorch's form."""

from torch import Tensor


def add_weight_decay(grad: Tensor, param: Tensor, weight_decay: float) -> Tensor:
    return grad + weight_decay * param


def update_velocity(velocity: Tensor, grad: Tensor, momentum: float) -> None:
    velocity.mul_(momentum).add_(grad)


def compute_direction(velocity: Tensor, grad: Tensor, momentum: float, nesterov: bool) -> Tensor:
    return grad + momentum * velocity if nesterov else velocity


def update_parameter(param: Tensor, direction: Tensor, lr: float) -> None:
    param.sub_(lr * direction)


def sgd_step(
    param: Tensor,
    grad: Tensor,
    velocity: Tensor,
    lr: float,
    momentum: float = 0.9,
    weight_decay: float = 0.0,
    nesterov: bool = False,
) -> None:
    """Update param and velocity in place."""
    grad = add_weight_decay(grad, param, weight_decay)
    update_velocity(velocity, grad, momentum)
    update_parameter(param, compute_direction(velocity, grad, momentum, nesterov), lr)
