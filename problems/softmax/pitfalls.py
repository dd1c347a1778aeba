"""Pitfalls of the softmax problem."""

import torch

from judge.problem.api import Pitfall, Steps, Variant, replaces, wraps


def fix_dimension(fixed_dim: int) -> Variant:
    return wraps("softmax", lambda step, x, dim: step(x, fixed_dim))


def add_epsilon_to_sum(epsilon: float) -> Variant:
    return wraps("compute_sum", lambda step, exponentials, dim: step(exponentials, dim) + epsilon)


def replace_negative_infinity(score: float) -> Variant:
    return wraps("softmax", lambda step, x, dim: step(x.nan_to_num(neginf=score), dim))


def clamp_scores(limit: float) -> Variant:
    return wraps("softmax", lambda step, x, dim: step(x.clamp(-limit, limit), dim))


def reduce_without_keepdim(steps: Steps, x: torch.Tensor, dim: int) -> torch.Tensor:
    exponentials = torch.exp(x - steps.compute_maximum(x, dim).squeeze(dim))
    return exponentials / steps.compute_sum(exponentials, dim).squeeze(dim)


PITFALLS = [
    Pitfall(
        "unstable-softmax",
        "The exponential is taken of scores that can be large, so it overflows or underflows and gives NaN. Subtract "
        "each slice's largest score first.",
        [
            replaces("compute_maximum", lambda steps, x, dim: torch.zeros_like(x.narrow(dim, 0, 1)), overflows=True),
            replaces("compute_maximum", lambda steps, x, dim: x.mean(dim, keepdim=True), overflows=True),
            replaces("compute_maximum", lambda steps, x, dim: x.amin(dim, keepdim=True), overflows=True),
            wraps("compute_maximum", lambda step, x, dim: step(x.abs(), dim), overflows=True),
            wraps("compute_maximum", lambda step, x, dim: step(x, dim).clamp(min=0), overflows=True),
        ],
        hint="What do you get for the scores 1000 and 1001? And for -1000 and 1000?",
    ),
    Pitfall(
        "global-maximum",
        "One maximum is subtracted from the whole tensor, so a slice far below it becomes 0 / 0. Take the maximum "
        "along the same dimension as the sum.",
        [replaces("compute_maximum", lambda steps, x, dim: x.max(), overflows=True)],
        deduction=0.2,
        hint="Try one row of scores near 0 together with another near 1000.",
    ),
    Pitfall(
        "softmax-axis",
        "The softmax runs along the wrong dimension, at least for some inputs. Take both the maximum and the sum "
        "along the dimension whose probabilities should sum to 1.",
        [
            fix_dimension(-1),
            fix_dimension(1),
            fix_dimension(0),
            wraps("softmax", lambda step, x, dim: step(x, max(dim, -1))),
        ],
        hint="Sum your probabilities along each dimension in turn. Which one gives 1?",
    ),
    Pitfall(
        "maximum-axis",
        "The maximum is always taken along the last dimension, even when the sum is not, so it does not cancel. Use "
        "the same dimension for both.",
        [wraps("compute_maximum", lambda step, x, dim: step(x, -1))],
        deduction=0.2,
        hint="Is the number that you subtract the same for every term of one sum?",
    ),
    Pitfall(
        "global-sum",
        "The exponentials are divided by their sum over the whole tensor. Each slice has a sum of its own.",
        [replaces("compute_sum", lambda steps, exponentials, dim: exponentials.sum())],
        deduction=0.4,
        hint="With two rows, what should all the probabilities sum to?",
    ),
    Pitfall(
        "missing-keepdim",
        "A maximum or sum loses its dimension, so it is broadcast against the wrong one. Pass `keepdim=True`.",
        [
            wraps("compute_sum", lambda step, exponentials, dim: step(exponentials, dim).squeeze(dim)),
            wraps("compute_maximum", lambda step, x, dim: step(x, dim).squeeze(dim)),
            replaces("softmax", reduce_without_keepdim),
        ],
        hint="Print the shapes of your maximum and your sum. Broadcasting aligns trailing dimensions.",
    ),
    Pitfall(
        "epsilon-in-sum",
        "A small number is added to the sum, so the probabilities sum to less than 1. Remove it: after the shift, the "
        "sum is at least 1.",
        [add_epsilon_to_sum(10.0**-digits) for digits in range(5, 11)],
        deduction=0.1,
        hint="Print the sum of one slice to twelve digits.",
    ),
    Pitfall(
        "finite-mask",
        "A score of `-inf` is replaced by a finite one, which then gets some probability. Leave it: its exponential "
        "is 0.",
        [
            replace_negative_infinity(0),
            replace_negative_infinity(-1e4),
            replace_negative_infinity(-1e5),
            replace_negative_infinity(-1e6),
        ],
        deduction=0.15,
        hint="What do you get for the scores -1000000 and `-inf`?",
    ),
    Pitfall(
        "clamped-scores",
        "The scores are clamped, so large ones that differ come out equal. Subtract each slice's largest instead.",
        [clamp_scores(50), clamp_scores(100), clamp_scores(500), clamp_scores(700), clamp_scores(1e4)],
        hint="What do you get for the scores 20000 and 20001?",
    ),
]
