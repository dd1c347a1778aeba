"""Pitfalls of the batch-norm-2d problem."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, defaults, replaces, wraps


def reduce_over(*dims: int) -> Variant:
    """Return a variant that computes the training statistics over `dims`."""

    def run_variant(steps: Steps, x: Tensor, *arguments: Any) -> Tensor:
        gamma, beta, mean, var, eps, training = arguments
        if not training:
            return steps.normalize(x, gamma, beta, mean, var, eps)
        deviation = steps.compute_std(x.var(dims, correction=0, keepdim=True), eps)
        return steps.scale_and_shift((x - x.mean(dims, keepdim=True)) / deviation, gamma, beta)

    return replaces("batch_norm_2d", run_variant)


def apply_along_width(step: Callable[..., Tensor], x: Tensor, *arguments: Any) -> Tensor:
    return step(x.transpose(1, 3), *arguments).transpose(1, 3)


def broadcast_vectors_along_width(steps: Steps, x: Tensor, *arguments: Any) -> Tensor:
    """Broadcast the vector arguments along the width. Statistics computed with `keepdim` stay per channel."""
    gamma, beta, mean, var, eps, training = arguments
    y = (
        steps.standardize(x, *steps.compute_batch_statistics(x), eps)
        if training
        else apply_along_width(steps.standardize, x, mean, var, eps)
    )
    return apply_along_width(steps.scale_and_shift, y, gamma, beta)


def width_equals_channel_count(x: Tensor, *_: Any) -> bool:
    return x.shape[1] == x.shape[3]


def fix_mode(training: bool) -> Variant:
    return wraps("batch_norm_2d", lambda step, *arguments: step(*arguments[:-1], training))


def compute_variance_by_difference(step: Callable[..., tuple], x: Tensor) -> tuple[Tensor, Tensor]:
    mean, _ = step(x)
    return mean, (x * x).mean((0, 2, 3)) - mean * mean


PITFALLS = [
    Pitfall(
        "wrong-axes",
        "In training, the statistics are taken over the wrong dimensions. Each channel has one mean and one variance, "
        "over dimensions 0, 2 and 3 together.",
        [reduce_over(0), reduce_over(0, 2), reduce_over(2, 3), reduce_over(1), reduce_over(1, 2, 3)],
        deduction=0.4,
        hint="Print the shape of your mean. How many numbers should it hold?",
    ),
    Pitfall(
        "one-statistic",
        "In training, all the channels share one mean and one variance. Compute them per channel.",
        [reduce_over(0, 1, 2, 3)],
        deduction=0.4,
        hint="Add 100 to one channel of the input. Should the other channels' outputs move?",
    ),
    Pitfall(
        "mean-variance-swapped",
        "The mean and the variance are swapped. Subtract the mean, and put the variance under the root. "
        "`torch.var_mean` returns the variance first.",
        [
            wraps("compute_batch_statistics", lambda step, x: step(x)[::-1]),
            wraps("standardize", lambda step, x, mean, var, eps: step(x, var, mean, eps)),
            wraps(
                "batch_norm_2d", lambda step, x, gamma, beta, mean, var, *rest: step(x, gamma, beta, var, mean, *rest)
            ),
        ],
        hint="Can the number under your square root be negative?",
    ),
    Pitfall(
        "unbiased-variance",
        "The batch's variance is divided by M - 1, which is the default of `Tensor.var`. Pass `correction=0`.",
        [wraps("compute_batch_statistics", lambda step, x: (step(x)[0], x.var((0, 2, 3))))],
        deduction=0.15,
        hint="What is the variance of 1, 3, 3, 1 by the statement's rule, and what is it by your code?",
    ),
    Pitfall(
        "vectors-along-width",
        "The per-channel vectors are broadcast along the width. Give each the shape (C, 1, 1) before you use it.",
        [
            wraps("normalize", apply_along_width, width_equals_channel_count),
            wraps("scale_and_shift", apply_along_width, width_equals_channel_count),
            replaces("batch_norm_2d", broadcast_vectors_along_width, width_equals_channel_count),
        ],
        deduction=0.4,
        hint="Which dimension of an (N, C, H, W) tensor does a vector of shape (C,) align with?",
    ),
    Pitfall(
        "batch-statistics",
        "The batch statistics are used in evaluation mode too. Unless `training` is true, use the running statistics.",
        [fix_mode(training=True)],
        deduction=0.4,
        hint="Change `running_mean`, with `training` off. Does the output change?",
    ),
    Pitfall(
        "training-ignored",
        "The running statistics are used in training too. When `training` is true, use the batch statistics instead.",
        [fix_mode(training=False)],
        deduction=0.5,
        hint="In training, the mean of each output channel should be its beta. Is it?",
    ),
    Pitfall(
        "defaults-to-training",
        "With no mode given, the batch statistics are used. `training` must be False by default.",
        [defaults("batch_norm_2d", training=True)],
        deduction=0.2,
        hint="Call your function without `training`. Does `running_mean` matter?",
    ),
    Pitfall(
        "variance-by-squares",
        "The variance is the mean of the squares minus the square of the mean. Far from 0 these nearly cancel, and "
        "rounding error is what is left. Subtract the mean first, then square.",
        [wraps("compute_batch_statistics", compute_variance_by_difference)],
        deduction=0.1,
        hint="Add a million to every value. In training, should the output change?",
    ),
    Pitfall(
        "epsilon-as-floor",
        "The variance is clamped to at least epsilon. Add epsilon to it instead, whatever its size: `sqrt(var + eps)`.",
        [replaces("compute_std", lambda steps, var, eps: torch.sqrt(var.clamp(min=eps)))],
        deduction=0.15,
        hint="With a variance of 1 and an epsilon of 3, what should you divide by?",
    ),
    Pitfall(
        "gamma-beta-swapped",
        "Gamma and beta are swapped. Multiply by gamma, and add beta.",
        [wraps("scale_and_shift", lambda step, x, gamma, beta: step(x, beta, gamma))],
        hint="With a gamma of 0, what should every output be?",
    ),
    Pitfall(
        "shifted-before-scaling",
        "Beta is added before the multiplication by gamma. Scale first, then shift.",
        [wraps("scale_and_shift", lambda step, x, gamma, beta: step(x, gamma, gamma * beta))],
        deduction=0.2,
        hint="With a gamma of 0, what should every output be?",
    ),
]
