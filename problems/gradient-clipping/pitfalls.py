"""Pitfalls of the gradient-clipping problem."""

import math
from collections.abc import Callable
from typing import Any

from torch import Tensor

from judge.problem.api import Pitfall, Steps, replaces, wraps


def clip_each_tensor(steps: Steps, grads: list[Tensor], max_norm: float, p: float) -> Any:
    clipped_grads = [steps.scale_gradients([grad], steps.compute_total_norm([grad], p), max_norm)[0] for grad in grads]
    return clipped_grads, steps.compute_total_norm(grads, p)


def return_clipped_norm(steps: Steps, grads: list[Tensor], max_norm: float, p: float) -> Any:
    clipped_grads = steps.scale_gradients(grads, steps.compute_total_norm(grads, p), max_norm)
    return clipped_grads, steps.compute_total_norm(clipped_grads, p)


def cap_returned_norm(step: Callable[..., Any], grads: list[Tensor], max_norm: float, p: float) -> Any:
    clipped_grads, norm = step(grads, max_norm, p)
    return clipped_grads, min(norm, max_norm)


def compute_norm_without_abs(step: Callable[..., float], grads: list[Tensor], p: float) -> float:
    if p == math.inf:
        return max(grad.max().item() for grad in grads)
    return (sum((grad**p).sum() for grad in grads) ** (1 / p)).item()


def has_finite_order(grads: list[Tensor], p: float) -> bool:
    return p < math.inf


def has_moderate_values(grads: list[Tensor], p: float) -> bool:
    """Return whether the sum of powers is small. A huge one is an integer, and integers are compared exactly."""
    return has_finite_order(grads, p) and all(grad.abs().max() < 1e3 for grad in grads)


PITFALLS = [
    Pitfall(
        "clipped-separately",
        "Each tensor is clipped by its own norm, which changes the direction of the whole. Scale them all by one "
        "factor, from the total norm.",
        [replaces("clip_gradients", clip_each_tensor)],
        deduction=0.4,
        hint="Divide each output by its input. Is the ratio the same for every tensor?",
    ),
    Pitfall(
        "clipped-by-value",
        "Each value is clamped to the limit, which changes the direction. Scale all values by one factor.",
        [
            replaces(
                "scale_gradients",
                lambda steps, grads, norm, max_norm: [grad.clamp(-max_norm, max_norm) for grad in grads],
            )
        ],
        deduction=0.5,
        hint="What is the total norm of what you return?",
    ),
    Pitfall(
        "norms-added",
        "The tensors' norms are summed. The total is the norm of all their values together, which is also the norm of "
        "their norms.",
        [wraps("compute_total_norm", lambda step, grads, p: sum(step([grad], p) for grad in grads), has_finite_order)],
        hint="What is the total norm of the two tensors [3] and [4]?",
    ),
    Pitfall(
        "missing-root",
        "The sum of powers is used as the norm, or always gets a square root. Take its p-th root.",
        [
            wraps("compute_total_norm", lambda step, grads, p: step(grads, p) ** p, has_moderate_values),
            wraps("compute_total_norm", lambda step, grads, p: step(grads, p) ** (p / 2), has_moderate_values),
        ],
        hint="Double every gradient. Does your norm double?",
    ),
    Pitfall(
        "missing-abs",
        "Negative values keep their sign in the norm, which matters for any norm but the Euclidean one. Take absolute "
        "values first.",
        [
            wraps(
                "compute_total_norm",
                compute_norm_without_abs,
                lambda grads, p: p == 2 or (p == math.inf and any(g.max() >= 0 for g in grads)),
            ),
            wraps("compute_total_norm", compute_norm_without_abs, has_finite_order),
        ],
        deduction=0.2,
        hint="Negate every gradient. Should any of the norms change?",
    ),
    Pitfall(
        "norm-type-ignored",
        "The Euclidean norm is used whatever `norm_type` says. Pass it on.",
        [wraps("compute_total_norm", lambda step, grads, p: step(grads, 2.0))],
        deduction=0.2,
        hint="With `norm_type=1`, what is the norm of 3 and -4?",
    ),
    Pitfall(
        "infinite-power",
        "An infinite `norm_type` goes through the formula for finite ones, which always gives 1. That norm is the "
        "largest absolute value.",
        [wraps("compute_total_norm", lambda step, grads, p: step(grads, p) if p < math.inf else 1.0)],
        deduction=0.15,
        hint="What does Python make of `x ** (1 / inf)`?",
    ),
    Pitfall(
        "always-rescaled",
        "Small gradients are scaled up to the limit. Cap the factor at 1.",
        [replaces("compute_clip_factor", lambda steps, norm, max_norm: max_norm / (norm + 1e-6))],
        hint="What should happen to gradients that are already under the limit?",
    ),
    Pitfall(
        "missing-epsilon",
        "The factor divides by the norm alone, or adds another epsilon. Divide by `norm + 1e-6`.",
        [
            wraps("compute_clip_factor", lambda step, norm, max_norm: step(norm - 1e-6, max_norm) if norm else 1.0),
            wraps("compute_clip_factor", lambda step, norm, max_norm: step(norm - 1e-6 + 1e-8, max_norm)),
        ],
        deduction=0.1,
        hint="Your result differs in about the sixth digit. Read the denominator again.",
    ),
    Pitfall(
        "norm-after-clipping",
        "The norm that is returned is computed after clipping. Return the one from before.",
        [
            replaces("clip_gradients", return_clipped_norm),
            wraps("clip_gradients", cap_returned_norm),
        ],
        deduction=0.2,
        hint="Can the norm that you return ever be over the limit?",
    ),
    Pitfall(
        "threshold-without-epsilon",
        "Whether to clip is decided by `norm > max_norm`, without the epsilon. Compute the factor first, and cap it "
        "at 1.",
        [wraps("compute_clip_factor", lambda step, norm, max_norm: step(norm, max_norm) if norm > max_norm else 1.0)],
        deduction=0.05,
        hint="What does the formula give when the norm equals the limit?",
    ),
]
