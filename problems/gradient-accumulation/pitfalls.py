"""Pitfalls of the gradient-accumulation problem."""

from collections.abc import Callable
from typing import Any

from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, replaces, wraps


def train_without_zeroing_gradients(
    steps: Steps, weight: Tensor, batches: list[Any], window_size: int, lr: float
) -> Tensor:
    """Train with a gradient that accumulates across windows."""
    gradient = 0
    for window in steps.split_into_windows(batches, window_size):
        gradient = gradient + steps.accumulate_gradients(weight, window)
        weight = weight - lr * gradient
    return weight


def scale_by_full_window(steps: Steps, weight: Tensor, batches: list[Any], window_size: int, lr: float) -> Tensor:
    for window in steps.split_into_windows(batches, window_size):
        weight = weight - lr * len(window) / window_size * steps.accumulate_gradients(weight, window)
    return weight


def use_last_gradient_only(steps: Steps, weight: Tensor, window: list[Any]) -> Tensor:
    x, y = window[-1]
    return steps.compute_row_fraction(len(y), window) * steps.compute_gradient(weight, x, y)


def split_off_first_batch(step: Callable[..., list[Any]], batches: list[Any], window_size: int) -> list[Any]:
    return [batches[:1], *step(batches[1:], window_size)]


def replace_divisor(rows: Callable[[list[int], int], int]) -> Variant:
    """Return a variant that divides window `index` by `get_divisor(row_counts, index)`."""

    def run_variant(steps: Steps, weight: Tensor, batches: list[Any], window_size: int, lr: float) -> Tensor:
        windows = steps.split_into_windows(batches, window_size)
        row_counts = [sum(len(y) for _, y in window) for window in windows]
        for index, window in enumerate(windows):
            weight = weight - lr * row_counts[index] / rows(row_counts, index) * steps.accumulate_gradients(
                weight, window
            )
        return weight

    return replaces("train_accumulated", run_variant)


def train_at_initial_weight(steps: Steps, weight: Tensor, batches: list[Any], window_size: int, lr: float) -> Tensor:
    return weight - lr * sum(
        steps.accumulate_gradients(weight, window) for window in steps.split_into_windows(batches, window_size)
    )


PITFALLS = [
    Pitfall(
        "mean-of-means",
        "Every micro-batch counts equally, so the rows of a small one count for too much. Weight each by its fraction "
        "of the window's rows.",
        [replaces("compute_row_fraction", lambda steps, rows, window: 1 / len(window))],
        deduction=0.25,
        hint="Move a row from one micro-batch to the next in the same window. Should the result change?",
    ),
    Pitfall(
        "gradients-summed",
        "The gradients are summed but not averaged, so a longer window takes a longer step. The update uses the mean "
        "over the window's rows.",
        [
            replaces("compute_row_fraction", lambda steps, rows, window: 1),
            replaces("compute_row_fraction", lambda steps, rows, window: rows),
        ],
        hint="Put the same micro-batch into a window twice. Should the step be any longer than with it once?",
    ),
    Pitfall(
        "averaged-twice",
        "The gradients are averaged twice. Divide the summed errors by the window's rows, and by nothing else.",
        [
            wraps("compute_row_fraction", lambda step, rows, window: step(rows, window) / len(window)),
            wraps("compute_row_fraction", lambda step, rows, window: step(rows, window) / rows),
        ],
        hint="Put the same micro-batch into a window twice. Is your step shorter than with it once?",
    ),
    Pitfall(
        "gradient-not-cleared",
        "The gradient is not cleared after an update, so each window also repeats all the earlier ones. Start each "
        "window from zero.",
        [replaces("train_accumulated", train_without_zeroing_gradients)],
        hint="Your first update is right. What is left over when the second window begins?",
    ),
    Pitfall(
        "cleared-too-often",
        "The gradient is cleared or overwritten for every micro-batch, so only a window's last one counts. Clear it "
        "once for each window.",
        [replaces("accumulate_gradients", use_last_gradient_only)],
        deduction=0.4,
        hint="Change the first micro-batch of a window. Does the result change?",
    ),
    Pitfall(
        "leftover-dropped",
        "Micro-batches after the last full window make no update. They form a shorter window of their own.",
        [
            wraps(
                "split_into_windows",
                lambda step, batches, window_size: step(
                    batches[: len(batches) // window_size * window_size], window_size
                ),
            )
        ],
        deduction=0.2,
        hint="With three micro-batches and windows of two, how many updates should there be?",
    ),
    Pitfall(
        "leftover-underweighted",
        "The short last window is divided as if it were full, so its step is too small. Divide by what it holds.",
        [replaces("train_accumulated", scale_by_full_window)],
        deduction=0.15,
        hint="With a single micro-batch, should `accumulation_steps` matter?",
    ),
    Pitfall(
        "update-too-early",
        "The first update comes after a single micro-batch, since `i % accumulation_steps` is 0 at the start. Test `i "
        "+ 1`, or slice the list into windows.",
        [wraps("split_into_windows", split_off_first_batch)],
        deduction=0.25,
        hint="Print the number of the micro-batch at which each update happens.",
    ),
    Pitfall(
        "no-accumulation",
        "The weight is updated after every micro-batch. Keep it fixed until the window ends.",
        [wraps("split_into_windows", lambda step, batches, window_size: step(batches, 1))],
        deduction=0.5,
        hint="Does `accumulation_steps` change your result?",
    ),
    Pitfall(
        "missing-two",
        "The gradient is half of what it should be. The derivative of a square brings a factor of 2.",
        [wraps("compute_gradient", lambda step, *arguments: step(*arguments) / 2)],
        deduction=0.2,
        hint="Compare your gradient on one row with autograd's.",
    ),
    Pitfall(
        "rows-of-other-windows",
        "A window's gradient is divided by a count that includes the rows of other windows. Count each window's rows "
        "separately.",
        [
            replace_divisor(lambda row_counts, index: sum(row_counts[: index + 1])),
            replace_divisor(lambda row_counts, index: sum(row_counts)),
        ],
        deduction=0.25,
        hint="A single window works. What do you divide by when there are two?",
    ),
    Pitfall(
        "stale-weight",
        "Every gradient is taken at the initial weight. Each window starts from the weight that the last one left.",
        [replaces("train_accumulated", train_at_initial_weight)],
        hint="Which weight do the predictions of your second window use?",
    ),
    Pitfall(
        "targets-broadcast",
        "Predictions of shape (rows, 1) are broadcast against targets of shape (rows,), so every row is compared with "
        "every target. Give both the same shape.",
        [wraps("compute_gradient", lambda step, weight, x, y: step(weight, x, y.mean().expand_as(y)))],
        hint="Print the shape of your errors before you square them.",
    ),
]
