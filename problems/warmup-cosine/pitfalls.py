"""Pitfalls of the warmup-cosine problem."""

import math
from collections.abc import Callable

from judge.problem.api import Pitfall, replaces, wraps


def warm_up_from_min_lr(
    original: Callable[..., float], step: int, max_lr: float, warmup: int, total: int, min_lr: float
) -> float:
    return min_lr + original(step, max_lr - min_lr, warmup, total)


def return_zero_after_decay(
    original: Callable[..., float], step: int, max_lr: float, warmup: int, total: int, min_lr: float
) -> float:
    return 0.0 if step > total else original(step, max_lr, warmup, total, min_lr)


PITFALLS = [
    Pitfall(
        "warm-up-off-by-one",
        "The warm-up is one step ahead. Step 0 gets a rate of 0: use `step / warmup_steps`.",
        [
            wraps("compute_warmup_rate", lambda original, step, warmup, max_lr: original(step + 1, warmup, max_lr)),
            wraps("compute_warmup_rate", lambda original, step, warmup, max_lr: original(step + 1, warmup + 1, max_lr)),
        ],
        deduction=0.15,
        hint="What is your rate at step 0?",
    ),
    Pitfall(
        "warm-up-from-minimum",
        "The warm-up starts from `min_lr`. It starts from 0; `min_lr` belongs to the decay.",
        [
            wraps("warmup_cosine", warm_up_from_min_lr),
            wraps("warmup_cosine", lambda step, *arguments: max(step(*arguments), arguments[-1])),
        ],
        deduction=0.15,
        hint="Should `min_lr` matter during the warm-up?",
    ),
    Pitfall(
        "wrong-progress",
        "The decay does not run from the end of the warm-up to `total_steps`. Its progress is `(step - warmup_steps) "
        "/ (total_steps - warmup_steps)`.",
        [
            replaces("compute_progress", lambda steps, step, warmup, total: step / total),
            replaces(
                "compute_progress", lambda steps, step, warmup, total: (step - warmup) / total, lambda s, w, t: s < t
            ),
            replaces("compute_progress", lambda steps, step, warmup, total: step / (total - warmup)),
            wraps("compute_progress", lambda original, step, warmup, total: original(step, warmup, total - 1)),
        ],
        hint="The rate should be `max_lr` as the warm-up ends, and first reach `min_lr` at `total_steps`.",
    ),
    Pitfall(
        "rises-again",
        "After `total_steps` the cosine continues, and the rate rises again. Cap the progress at 1.",
        [replaces("clamp_progress", lambda steps, fraction: fraction)],
        deduction=0.2,
        hint="Plot your schedule to twice `total_steps`.",
    ),
    Pitfall(
        "wrong-curve",
        "The decay has the wrong shape. It is `(1 + cos(pi * progress)) / 2`, which falls from 1 to 0.",
        [
            replaces(
                "compute_cosine_factor",
                lambda steps, fraction: (1 + math.cos(fraction)) / 2,
                lambda fraction: fraction < 1,
            ),
            replaces("compute_cosine_factor", lambda steps, fraction: 1 + math.cos(math.pi * fraction)),
            replaces(
                "compute_cosine_factor",
                lambda steps, fraction: math.cos(math.pi * fraction),
                lambda fraction: fraction < 1,
            ),
            replaces("compute_cosine_factor", lambda steps, fraction: math.cos(math.pi * fraction / 2)),
            replaces("compute_cosine_factor", lambda steps, fraction: 1 - fraction),
        ],
        hint="A third of the way through the decay, three quarters of the drop should be still to come.",
    ),
    Pitfall(
        "minimum-misused",
        "The decay does not span the range from `max_lr` to `min_lr`. Scale the cosine by their difference, and add "
        "`min_lr`.",
        [
            replaces(
                "interpolate_rate", lambda steps, factor, max_lr, min_lr: max_lr * factor, lambda factor, *_: factor > 0
            ),
            replaces("interpolate_rate", lambda steps, factor, max_lr, min_lr: min_lr + max_lr * factor),
            replaces("interpolate_rate", lambda steps, factor, max_lr, min_lr: max(min_lr, max_lr * factor)),
            replaces(
                "interpolate_rate",
                lambda steps, factor, max_lr, min_lr: (max_lr - min_lr) * factor,
                lambda factor, *_: factor > 0,
            ),
        ],
        deduction=0.2,
        hint="With a `min_lr` above 0, check the peak and the middle of the decay.",
    ),
    Pitfall(
        "zero-afterwards",
        "After `total_steps` the rate drops to 0. It stays at `min_lr`.",
        [wraps("warmup_cosine", return_zero_after_decay)],
        deduction=0.15,
        hint="With a `min_lr` above 0, compare the last step with the one after it.",
    ),
    Pitfall(
        "stray-epsilon",
        "A small number is added to a divisor. Neither can be 0 where it is used, so divide by it as it is.",
        [
            wraps("compute_warmup_rate", lambda original, step, warmup, max_lr: original(step, warmup + 1e-8, max_lr)),
            wraps("compute_progress", lambda original, step, warmup, total: original(step, warmup, total + 1e-8)),
        ],
        deduction=0.05,
        hint="In the worked example, is your rate at step 1 exactly 0.25, and at step 9 exactly 0.75?",
    ),
]
