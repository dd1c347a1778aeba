"""Pitfalls of the fold-batch-norm problem."""

from collections.abc import Callable
from typing import Any

from torch import Tensor

from judge.problem.api import Pitfall, replaces, wraps


def subtract_mean_only_with_bias(
    step: Callable[..., Tensor], bias: Any, scale: Tensor, mean: Tensor, beta: Tensor
) -> Tensor:
    return step(bias, scale, mean, beta) if isinstance(bias, Tensor) else beta


PITFALLS = [
    Pitfall(
        "bias-not-scaled",
        "The old bias is added as it is. It goes through BN like the rest of the output, so scale it too.",
        [wraps("fold_bias", lambda step, bias, scale, mean, beta: step(0, scale, mean, beta) + bias)],
        hint="Convolutions with no bias work. If gamma were 0, should the old bias still matter?",
    ),
    Pitfall(
        "bias-dropped",
        "The convolution's own bias is omitted. The new bias is `scale * (bias - bn_mean) + bn_beta`.",
        [wraps("fold_bias", lambda step, bias, scale, mean, beta: step(0, scale, mean, beta))],
        hint="Change `bias`. Does your result change?",
    ),
    Pitfall(
        "wrong-mean",
        "The mean is omitted, added, or not scaled. BN subtracts it first, and scales the difference, even when there "
        "is no bias.",
        [
            wraps("fold_bias", lambda step, bias, scale, mean, beta: step(bias, scale, 0 * mean, beta)),
            wraps("fold_bias", lambda step, bias, scale, mean, beta: step(bias, scale, -mean, beta)),
            wraps("fold_bias", lambda step, bias, scale, mean, beta: step(bias, scale, 0 * mean, beta) - mean),
            wraps("fold_bias", subtract_mean_only_with_bias),
        ],
        hint="If the old bias equals the mean, what should the new bias be?",
    ),
    Pitfall(
        "wrong-beta",
        "Beta is omitted or scaled. It is added last, as it is.",
        [
            wraps("fold_bias", lambda step, bias, scale, mean, beta: step(bias, scale, mean, 0 * beta)),
            wraps("fold_bias", lambda step, bias, scale, mean, beta: step(bias, scale, mean, scale * beta)),
        ],
        hint="Add 1 to beta. By how much should the new bias change?",
    ),
    Pitfall(
        "missing-gamma",
        "Gamma is omitted. Each channel's scale is `bn_gamma / sqrt(bn_var + eps)`.",
        [wraps("compute_scale", lambda step, gamma, var, eps: step(gamma**0, var, eps))],
        hint="Double gamma. What should happen to the new weight?",
    ),
    Pitfall(
        "wrong-axis",
        "The scale is broadcast along the wrong dimension of the weight. It belongs to the output channels, which are "
        "dimension 0: give it the shape (K, 1, 1, 1).",
        [
            replaces("fold_weight", lambda steps, weight, scale: weight * scale[:, None, None]),
            replaces("fold_weight", lambda steps, weight, scale: weight * scale),
        ],
        hint="All the weights of one filter should be multiplied by the same number. Are they?",
    ),
    Pitfall(
        "weight-not-scaled",
        "The weight is returned as it was. BN scales the whole output, so scale each filter too.",
        [replaces("fold_weight", lambda steps, weight, scale: weight)],
        deduction=0.5,
        hint="Can a bias alone make an output twice as large?",
    ),
    Pitfall(
        "epsilon-as-floor",
        "Epsilon is used as a lower limit for the variance. Add it to every variance: `sqrt(bn_var + eps)`.",
        [wraps("compute_scale", lambda step, gamma, var, eps: step(gamma, var.clamp(min=eps) - eps, eps))],
        deduction=0.15,
        hint="In the worked example, do you divide by exactly 2?",
    ),
]
