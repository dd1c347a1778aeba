"""Pitfalls of the layer-norm problem."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, replaces, wraps

from ..autograd_pitfalls import build_cut_graph_pitfall, detach_output
from ..normalization_pitfalls import CANCELLATION_EXPLANATION


def normalize_along(dim: int) -> Variant:
    """Return a variant that normalizes along `dim` instead of the last dimension."""

    def run_variant(step: Callable[..., Tensor], x: Tensor, eps: float) -> Tensor:
        return step(x.movedim(dim, -1), eps).movedim(-1, dim)

    return wraps("standardize_rows", run_variant)


def normalize_flattened(start_dim: int) -> Variant:
    """Return a variant that normalizes over all the dimensions from `start_dim` on."""
    return wraps("standardize_rows", lambda step, x, eps: step(x.flatten(start_dim), eps).reshape(x.shape))


def transform_statistics(transform: Callable[[Tensor], Tensor]) -> Callable[..., Any]:
    """Return a standardization step that applies `transform` to the mean and the variance."""

    def run_variant(steps: Steps, x: Tensor, eps: float) -> Tensor:
        return (x - transform(steps.compute_row_mean(x))) / steps.compute_std(
            transform(steps.compute_row_variance(x)), eps
        )

    return run_variant


PITFALLS = [
    Pitfall(
        "unbiased-variance",
        "The variance divides by one less than the count, as `var` and `std` do by default. Normalize with the plain "
        "mean of the squared deviations: pass `correction=0`.",
        [wraps("compute_row_variance", lambda step, x: step(x) * (x.shape[-1] / (x.shape[-1] - 1)))],
        deduction=0.2,
        hint="What is the variance of the values 1 and 3, by the formula and by your code?",
    ),
    Pitfall(
        "normalised-axis",
        "The mean and variance are not computed along the last dimension alone. Each row of features has its own.",
        [normalize_along(0), normalize_along(1), normalize_flattened(0), normalize_flattened(1)],
        deduction=0.4,
        hint="In an input with three dimensions, change one row. Do the outputs of the other rows stay as they were?",
    ),
    Pitfall(
        "missing-keepdim",
        "The statistics lose their dimension, so they are broadcast against the wrong one. Pass `keepdim=True`.",
        [replaces("standardize_rows", transform_statistics(lambda statistic: statistic.squeeze(-1)))],
        hint="Print the shape of your mean. Broadcasting aligns trailing dimensions.",
    ),
    Pitfall(
        "missing-epsilon",
        "Epsilon is omitted, so values that hardly vary are amplified. Add `eps` under the square root.",
        [wraps("compute_std", lambda step, var, eps: step(var, 0.0))],
        deduction=0.2,
        hint="What would you divide by if every value were 0?",
    ),
    Pitfall(
        "epsilon-as-floor",
        "Epsilon is used as a lower limit, with `clamp` or `maximum`. Always add it, under the square root.",
        [
            wraps("compute_std", lambda step, var, eps: step(var.clamp(min=eps), 0.0)),
            replaces("compute_std", lambda steps, var, eps: var.sqrt().clamp(min=eps)),
        ],
        deduction=0.15,
        hint="With 1 under the root and an `eps` of 3, you should divide by 2. Do you?",
    ),
    Pitfall(
        "variance-by-difference",
        CANCELLATION_EXPLANATION,
        [
            replaces(
                "compute_row_variance",
                lambda steps, x: x.square().mean(-1, keepdim=True) - x.mean(-1, keepdim=True) ** 2,
            )
        ],
        deduction=0.1,
        hint="Add a million to the input. How many digits of the output stay the same?",
    ),
    Pitfall(
        "uncentred-variance",
        "The values are squared as they are. The variance is the mean square of `x - mean`.",
        [replaces("compute_row_variance", lambda steps, x: x.square().mean(-1, keepdim=True))],
        hint="What is the variance of a row of fives?",
    ),
    Pitfall(
        "summed-variance",
        "The squared deviations are summed. Divide their sum by D.",
        [wraps("compute_row_variance", lambda step, x: step(x) * x.shape[-1])],
        hint="What is the variance of the values 1 and 3, by the formula and by your code?",
    ),
    Pitfall(
        "missing-sqrt",
        "The input is divided by a mean of squares. Divide by its square root, with epsilon inside.",
        [replaces("compute_std", lambda steps, var, eps: var + eps)],
        hint="Multiply the input by 100. The output should hardly change. Does it?",
    ),
    Pitfall(
        "missing-centring",
        "The mean is not subtracted before dividing. Standardize `x - mean`, not `x`.",
        [wraps("compute_row_mean", lambda step, x: torch.zeros_like(step(x)))],
        hint="Add 10 to the input. Should the output change?",
    ),
    Pitfall(
        "missing-affine",
        "Gamma, beta or both are omitted. After standardizing, multiply by gamma and add beta.",
        [
            wraps("apply_affine", lambda step, x, gamma, beta: step(x, torch.ones_like(gamma), beta)),
            wraps("apply_affine", lambda step, x, gamma, beta: step(x, gamma, torch.zeros_like(beta))),
            replaces("apply_affine", lambda steps, x, gamma, beta: x),
        ],
        hint="Does each argument reach the output?",
    ),
    Pitfall(
        "shift-before-scale",
        "Beta is added before gamma multiplies, so it is scaled too. Multiply by gamma first.",
        [replaces("apply_affine", lambda steps, x, gamma, beta: gamma * (x + beta))],
        deduction=0.2,
        hint="With a gamma of 0, what should be left?",
    ),
    build_cut_graph_pitfall(
        detach_output("compute_row_mean"),
        detach_output("compute_row_variance"),
        replaces("standardize_rows", transform_statistics(Tensor.detach)),
        detach_output("standardize_rows"),
        detach_output("apply_affine"),
    ),
]
