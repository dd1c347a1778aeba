"""Pitfalls of the adamw problem."""

from collections.abc import Callable
from typing import Any

from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, replaces, wraps

from ..optimizer_pitfalls import build_value_returned_pitfall, build_zero_gradient_pitfall

Step = Callable[..., Any]


def add_decay_to_gradient(step: Step, param: Tensor, grad: Tensor, *arguments: Any) -> None:
    *rest, weight_decay = arguments
    step(param, grad + weight_decay * param, *rest, 0.0)


def decay_after_update(step: Step, param: Tensor, *arguments: Any) -> None:
    *rest, lr, betas, eps, weight_decay = arguments
    step(param, *rest, lr, betas, eps, 0.0)
    param.mul_(1 - lr * weight_decay)


def add_epsilon_before_correction(
    original: Step, m: Tensor, v: Tensor, step: int, betas: tuple[float, float], eps: float
) -> Tensor:
    return original(m, v, step, betas, eps / (1 - betas[1] ** step) ** 0.5)


def transform_correction_betas(transform: Callable[[float, float], tuple[float, float]]) -> Variant:
    """Return a variant whose bias corrections use `transform(beta1, beta2)`. A beta of 0 is no correction."""
    return wraps(
        "compute_adam_direction", lambda original, m, v, step, betas, eps: original(m, v, step, transform(*betas), eps)
    )


def correct_bias_in_place(steps: Steps, average: Tensor, beta: float, step: int) -> Tensor:
    return average.div_(1 - beta**step)


PITFALLS = [
    # The first two together are a step that does nothing, so their deductions sum to 1.
    Pitfall(
        "parameter-not-updated",
        "The caller's parameter never moves. `param = ...` makes a new tensor; use `*=` and `-=`.",
        [
            wraps("adamw_step", lambda step, param, *rest: step(param.clone(), *rest)),
            wraps("update_parameter", lambda step, param, *rest: step(param.clone(), *rest)),
        ],
        deduction=0.6,
        hint="Print `param` after the call, from outside your function.",
    ),
    Pitfall(
        "averages-not-kept",
        "The caller's `m` and `v` never change, so every step starts from the initial state. Update them in place.",
        [wraps("adamw_step", lambda step, param, grad, m, v, *rest: step(param, grad, m.clone(), v.clone(), *rest))],
        deduction=0.4,
        hint="Print `m` after the call, from outside your function.",
    ),
    Pitfall(
        "coupled-decay",
        "Weight decay is added to the gradient, which is Adam with an L2 penalty. AdamW shrinks the parameter "
        "directly, and keeps the decay out of both averages.",
        [wraps("adamw_step", add_decay_to_gradient)],
        deduction=0.4,
        hint="Should `m` depend on `weight_decay`?",
    ),
    Pitfall(
        "decay-after-move",
        "The parameter decays after it has moved, so the update is scaled too. Decay it first.",
        [wraps("adamw_step", decay_after_update)],
        deduction=0.1,
        hint="The worked example gives 9.4. Do you get a little more?",
    ),
    Pitfall(
        "wrong-decay",
        "The weight decay is missing, or is not scaled by the learning rate. Multiply the parameter by `1 - lr * "
        "weight_decay`.",
        [
            wraps("apply_weight_decay", lambda step, param, lr, weight_decay: step(param, 1, weight_decay)),
            wraps("apply_weight_decay", lambda step, param, lr, weight_decay: None),
        ],
        deduction=0.2,
        hint="With a gradient of 0 on the first step, what should become of the parameter?",
    ),
    Pitfall(
        "bias-correction",
        "A bias correction is missing or wrong. Divide `m` by `1 - beta1**step`, and `v` by `1 - beta2**step`.",
        [
            transform_correction_betas(lambda beta1, beta2: (0, 0)),
            transform_correction_betas(lambda beta1, beta2: (beta1, 0)),
            transform_correction_betas(lambda beta1, beta2: (0, beta2)),
            transform_correction_betas(lambda beta1, beta2: (beta1, beta1)),
            wraps("correct_bias", lambda original, average, beta, step: original(average, beta, 1)),
        ],
        hint="With a constant gradient, every update from the initial state should equal the learning rate.",
    ),
    Pitfall(
        "step-off-by-one",
        "The corrections use `step + 1`. The step is already counted from 1.",
        [wraps("correct_bias", lambda original, average, beta, step: original(average, beta, step + 1))],
        deduction=0.15,
        hint="What is `step` on the first call?",
    ),
    Pitfall(
        "correction-stored",
        "The corrected averages are written back into `m` and `v`, so the corrections compound. Keep them in new "
        "tensors.",
        [replaces("correct_bias", correct_bias_in_place)],
        hint="After the first step, `m` should be a tenth of the gradient. Is it?",
    ),
    Pitfall(
        "epsilon-misplaced",
        "Epsilon is added at the wrong point, or is used as a lower limit. Correct `v`, take its square root, and "
        "only then add `eps`.",
        [
            replaces(
                "normalize_update",
                lambda steps, first_moment, second_moment, eps: first_moment / (second_moment + eps).sqrt(),
            ),
            wraps("compute_adam_direction", add_epsilon_before_correction),
            replaces(
                "normalize_update",
                lambda steps, first_moment, second_moment, eps: first_moment / second_moment.sqrt().clamp(min=eps),
            ),
        ],
        deduction=0.15,
        hint="With a gradient equal to `eps`, the first update should be half the learning rate.",
    ),
    Pitfall(
        "missing-epsilon",
        "Epsilon is omitted, so a gradient of 0 gives 0 / 0. Add `eps` to the square root.",
        [
            wraps(
                "normalize_update",
                lambda step, first_moment, second_moment, eps: step(first_moment, second_moment, 0.0),
            )
        ],
        deduction=0.15,
        hint="What does your first step do where the gradient is 0?",
    ),
    Pitfall(
        "missing-sqrt",
        "The update is divided by the average square. Divide by its square root.",
        [
            wraps(
                "normalize_update",
                lambda step, first_moment, second_moment, eps: step(first_moment, second_moment.square(), eps),
            )
        ],
        hint="Multiply the first gradient by 100. Should the update change?",
    ),
    build_value_returned_pitfall("adamw_step"),
    Pitfall(
        "wrong-average",
        "An average weights its two terms wrongly. Keep `beta` of the old value, and add `1 - beta` of the new one.",
        [
            wraps("update_moving_average", lambda step, average, new, beta: step(average, new, 1 - beta)),
            wraps("update_moving_average", lambda step, average, new, beta: step(average, new / (1 - beta), beta)),
        ],
        hint="After the first step, `m` should be a tenth of the gradient. What is yours?",
    ),
    build_zero_gradient_pitfall("adamw_step"),
]
