"""Pitfalls of the online-softmax problem."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, replaces, wraps


def replace_old_total(in_total: str, in_average: str) -> Variant:
    """Return a variant that uses other terms for the rescaled old total, in the new total and in the average."""

    def run_variant(steps: Steps, state: Any, scores: Tensor, values: Tensor) -> tuple[Tensor, ...]:
        maximum, total, average = state or steps.create_initial_state(len(scores), values)
        new_maximum = steps.update_maximum(maximum, scores)
        old_terms = {
            "corrected": steps.rescale_total(total, maximum, new_maximum),
            "total": total,
            "factor": steps.rescale_total(torch.ones_like(total), maximum, new_maximum),
        }
        weights = torch.exp(scores - new_maximum[:, None])
        new_total = old_terms[in_total] + weights.sum(1)
        return new_maximum, new_total, steps.update_average(average, old_terms[in_average], weights @ values, new_total)

    return replaces("online_softmax", run_variant)


def set_initial_maximum(maximum: float) -> Variant:
    """Return a variant whose running maximum starts at `maximum`."""

    def run_variant(step: Callable[..., Any], query_count: int, values: Tensor) -> tuple[Tensor, ...]:
        _, total, average = step(query_count, values)
        return total + maximum, total, average

    return wraps("create_initial_state", run_variant, overflows=maximum < 0)


def add_epsilon_to_total(epsilon: float) -> Variant:
    return wraps(
        "update_average", lambda step, average, old_total, new, total: step(average, old_total, new, total + epsilon)
    )


def skip_normalization(steps: Steps, state: Any, scores: Tensor, values: Tensor) -> tuple[Tensor, ...]:
    """Keep the weighted sum in the state, instead of the weighted average."""
    maximum, total, weighted_sum = state or steps.create_initial_state(len(scores), values)
    new_maximum = steps.update_maximum(maximum, scores)
    factor, weights = (
        steps.rescale_total(torch.ones_like(total), maximum, new_maximum),
        torch.exp(scores - new_maximum[:, None]),
    )
    return new_maximum, factor * total + weights.sum(1), factor[:, None] * weighted_sum + weights @ values


def subtract_block_maximum(step: Callable[..., Any], state: Any, scores: Tensor, values: Tensor) -> tuple[Tensor, ...]:
    maximum, total, average = step(state, scores, values)
    nan_if_masked = (scores.amax(1) * 0).abs()  # NaN in a wholly masked row, and zero elsewhere
    return maximum, total + nan_if_masked, average + nan_if_masked[:, None]


PITFALLS = [
    Pitfall(
        "missing-correction",
        "Old results are not corrected when the maximum rises. Multiply the old total by `exp(old_maximum - "
        "new_maximum)`, both in the new total and where it weights the old average.",
        [
            replaces("rescale_total", lambda steps, total, maximum, new_maximum: total),
            replace_old_total(in_total="total", in_average="corrected"),
            replace_old_total(in_total="corrected", in_average="total"),
        ],
        deduction=0.4,
        hint="Feed two blocks in one order and then in the other. Is the state the same?",
    ),
    Pitfall(
        "inverted-correction",
        "The correction is inverted, so old terms grow when the maximum rises. It is `exp(old_maximum - new_maximum)`.",
        [wraps("rescale_total", lambda step, total, maximum, new: step(total, new, maximum).where(total > 0, 0))],
        hint="When a larger score arrives, should the earlier ones count for more, or for less?",
    ),
    Pitfall(
        "average-as-sum",
        "The state's average is treated as a weighted sum. It is already divided by the total: multiply the old total "
        "back in, and divide by the new one.",
        [replace_old_total(in_total="corrected", in_average="factor"), replaces("online_softmax", skip_normalization)],
        hint="If every value is 1, the average should be 1 after each block. Is it?",
    ),
    Pitfall(
        "old-peak-forgotten",
        "The maximum is that of the latest block alone. Take the larger of it and the old maximum, row by row.",
        [replaces("update_maximum", lambda steps, maximum, scores: scores.amax(1))],
        deduction=0.2,
        hint="Can the maximum ever go down?",
    ),
    Pitfall(
        "one-peak-for-all",
        "All the rows share the block's largest score. Each query has a maximum of its own: reduce along dimension 1.",
        [wraps("update_maximum", lambda step, maximum, scores: step(maximum, scores.max().expand_as(scores)))],
        deduction=0.2,
        hint="Increase the scores of one row. Should the state of another change?",
    ),
    Pitfall(
        "peak-starts-at-zero",
        "The maximum starts at 0, which is wrong when every score is negative. Start it at negative infinity.",
        [set_initial_maximum(0)],
        deduction=0.15,
        hint="What is the maximum after a first block with the one score -3?",
    ),
    Pitfall(
        "finite-start",
        "The maximum starts at a number such as -1e9, and scores can be lower than that. Start it at negative "
        "infinity.",
        [set_initial_maximum(-1e9), set_initial_maximum(-1e30)],
        deduction=0.1,
        hint="What is the maximum after a first block with the one score -1e20?",
    ),
    Pitfall(
        "epsilon-in-sum",
        "A small number is added to the total before dividing by it. Remove it: the total is at least 1.",
        [add_epsilon_to_total(1e-9), add_epsilon_to_total(1e-8), add_epsilon_to_total(1e-6)],
        deduction=0.1,
        hint="If every value is 1, print the average to twelve digits.",
    ),
    Pitfall(
        "masked-row-nan",
        "A row that is wholly masked in one block turns into NaN, because the block's own maximum, negative infinity, "
        "is subtracted from it. Subtract the running maximum, which is finite.",
        [wraps("online_softmax", subtract_block_maximum, overflows=True)],
        deduction=0.15,
        hint="What is negative infinity subtracted from negative infinity?",
    ),
]
