"""Pitfalls of the sgd-momentum problem."""

from collections.abc import Callable
from typing import Any

from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, replaces, wraps

from ..optimizer_pitfalls import build_value_returned_pitfall, build_zero_gradient_pitfall


def decouple_weight_decay(before_update: bool) -> Variant:
    """Return a variant that decays the parameter directly, by its value before or after the update."""

    def run_variant(step: Callable[..., None], param: Tensor, *arguments: Any) -> None:
        grad, velocity, lr, momentum, weight_decay, nesterov = arguments
        old_param = param.clone()
        step(param, grad, velocity, lr, momentum, 0.0, nesterov)
        param.sub_(lr * weight_decay * (old_param if before_update else param))

    return wraps("sgd_step", run_variant)


def scale_velocity_by_lr(sign: int) -> Variant:
    """Return a variant that accumulates `sign * lr * grad` in the velocity."""

    def run_variant(steps: Steps, param: Tensor, *arguments: Any) -> None:
        grad, velocity, lr, momentum, weight_decay, nesterov = arguments
        grad = sign * lr * steps.add_weight_decay(grad, param, weight_decay)
        steps.update_velocity(velocity, grad, momentum)
        steps.update_parameter(param, steps.compute_direction(velocity, grad, momentum, nesterov), sign)

    return replaces("sgd_step", run_variant)


def update_parameter_first(steps: Steps, param: Tensor, *arguments: Any) -> None:
    """Update the parameter with the old velocity, then update the velocity."""
    grad, velocity, lr, momentum, weight_decay, nesterov = arguments
    grad = steps.add_weight_decay(grad, param, weight_decay)
    steps.update_parameter(param, steps.compute_direction(velocity, grad, momentum, nesterov), lr)
    steps.update_velocity(velocity, grad, momentum)


def omit_decay_from_lookahead(step: Callable[..., None], param: Tensor, *arguments: Any) -> None:
    """Take a step whose Nesterov term uses the gradient without weight decay."""
    *_, lr, _, weight_decay, nesterov = arguments
    decay = weight_decay * param
    step(param, *arguments)
    if nesterov:
        param.add_(lr * decay)


def skip_velocity_at_zero_momentum(
    step: Callable[..., None], param: Tensor, grad: Tensor, velocity: Tensor, *rest: Any
) -> None:
    _, momentum, *_ = rest
    step(param, grad, velocity if momentum else velocity.clone(), *rest)


PITFALLS = [
    # The first two together are a step that does nothing, so their deductions sum to 1.
    Pitfall(
        "parameter-not-updated",
        "The caller's parameter never changes. `param = param - ...` makes a new tensor; use `param -= ...`.",
        [wraps("sgd_step", lambda step, param, *rest: step(param.clone(), *rest))],
        deduction=0.6,
        hint="Print `param` after the call, from outside your function.",
    ),
    Pitfall(
        "velocity-not-kept",
        "The caller's velocity never changes, so no momentum builds up. Update it in place, with `mul_` and `add_` or "
        "with `copy_`.",
        [wraps("sgd_step", lambda step, param, grad, velocity, *rest: step(param, grad, velocity.clone(), *rest))],
        deduction=0.4,
        hint="Take two steps with the same gradient. Is the second one longer?",
    ),
    Pitfall(
        "averaged-velocity",
        "The gradient is multiplied by `1 - momentum`, as in a moving average. Here it is added in full.",
        [
            wraps(
                "update_velocity",
                lambda step, velocity, grad, momentum: step(velocity, (1 - momentum) * grad, momentum),
            )
        ],
        hint="From zero velocity, the first step should be that of plain gradient descent. Is it?",
    ),
    Pitfall(
        "rate-in-velocity",
        "The learning rate is folded into the velocity, as in some textbooks. Here the velocity sums plain gradients, "
        "and the rate is applied only to the parameter update.",
        [scale_velocity_by_lr(1), scale_velocity_by_lr(-1)],
        deduction=0.2,
        hint="Should the velocity depend on `lr`?",
    ),
    Pitfall(
        "stale-velocity",
        "The parameter moves by the old velocity. Update the velocity first.",
        [replaces("sgd_step", update_parameter_first)],
        hint="Does your first step from zero velocity move at all?",
    ),
    Pitfall(
        "uphill",
        "The parameter moves along the gradient, which increases the loss. Subtract the update.",
        [wraps("update_parameter", lambda step, param, direction, lr: step(param, direction, -lr))],
        deduction=0.4,
        hint="With a positive gradient, which way should the parameter go?",
    ),
    Pitfall(
        "decay-ignored",
        "`weight_decay` has no effect. Add `weight_decay * param` to the gradient first.",
        [replaces("add_weight_decay", lambda steps, grad, param, weight_decay: grad)],
        deduction=0.2,
        hint="With no gradient and no velocity, weight decay should still move the parameter.",
    ),
    Pitfall(
        "decoupled-decay",
        "Weight decay shrinks the parameter directly, as in AdamW. In SGD it is added to the gradient, so it enters "
        "the velocity too.",
        [decouple_weight_decay(before_update=True), decouple_weight_decay(before_update=False)],
        deduction=0.2,
        hint="Should the velocity depend on `weight_decay`?",
    ),
    Pitfall(
        "wrong-nesterov",
        "With `nesterov=True` the update is wrong. It is `g + momentum * velocity`, with the new velocity, and with "
        "the weight decay in `g`.",
        [
            wraps("compute_direction", lambda step, velocity, grad, momentum, nesterov: velocity),
            replaces(
                "compute_direction", lambda steps, v, grad, momentum, nesterov: v + momentum * grad if nesterov else v
            ),
            wraps("compute_direction", lambda step, velocity, grad, *rest: step(velocity, 0 * grad, *rest)),
            wraps("sgd_step", omit_decay_from_lookahead),
        ],
        deduction=0.2,
        hint="From zero velocity, a Nesterov step should be `1 + momentum` times as long as a plain one.",
    ),
    build_value_returned_pitfall("sgd_step"),
    build_zero_gradient_pitfall("sgd_step"),
    Pitfall(
        "velocity-skipped",
        "With a `momentum` of 0 the velocity is left as it was. Update it then too: it becomes the gradient.",
        [wraps("sgd_step", skip_velocity_at_zero_momentum)],
        deduction=0.1,
        hint="Take one step with `momentum=0`. What is the velocity afterwards?",
    ),
]
