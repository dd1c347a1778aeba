"""Pitfalls of the average-pool problem."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, replaces, wraps


def transform_count_include_pad(transform: Callable[[bool], bool]) -> Variant:
    return wraps("count_window_elements", lambda step, *arguments: step(*arguments[:-1], transform(arguments[-1])))


def count_nonzero_elements(steps: Steps, x: Tensor, size: int, stride: int | None, padding: int, include: bool) -> Any:
    return size * size if include else steps.sum_windows((x != 0).double(), size, stride, padding)


def add_epsilon_to_count(epsilon: float) -> Variant:
    return wraps("count_window_elements", lambda step, *arguments: step(*arguments) + (0 if arguments[-1] else epsilon))


def sum_clamped_windows(steps: Steps, x: Tensor, size: int, stride: int | None, padding: int) -> Tensor:
    """Sum windows whose start is clamped to the input before their end is computed."""
    step = steps.resolve_stride(size, stride)
    rows, columns = (torch.arange(-padding, length + padding - size + 1, step).clamp(min=0) for length in x.shape[2:])
    return steps.extract_windows(F.pad(x, (0, size, 0, size)), size, 1).sum(-1)[:, :, rows][..., columns]


PITFALLS = [
    Pitfall(
        "padding-always-counted",
        "Every sum is divided by the whole window, even with `count_include_pad=False`. In that mode, divide by the "
        "number of elements inside the map.",
        [transform_count_include_pad(lambda include: True)],
        deduction=0.25,
        hint="With `count_include_pad=False`, a feature map of ones should stay all ones.",
    ),
    Pitfall(
        "padding-not-counted",
        "Padding is excluded from the divisor when `count_include_pad` is true. In that mode, divide by the whole "
        "window.",
        [transform_count_include_pad(lambda include: False), transform_count_include_pad(lambda include: not include)],
        deduction=0.25,
        hint="By default, a padded map of ones should fall below 1 at its edge.",
    ),
    Pitfall(
        "zeros-not-counted",
        "Zeros inside the map are taken for padding, and excluded from the divisor. Count elements by position, not "
        "by value.",
        [replaces("count_window_elements", count_nonzero_elements)],
        deduction=0.15,
        hint="What is the mean of 8 and 0?",
    ),
    Pitfall(
        "wrong-divisor",
        "The sums are not divided by the number of elements. A whole window has `kernel_size ** 2` of them.",
        [
            replaces("count_window_elements", lambda steps, *arguments: 1),
            wraps("count_window_elements", lambda step, x, size, *rest: size if rest[-1] else step(x, size, *rest)),
            wraps("count_window_elements", lambda step, x, size, *rest: 2 * size if rest[-1] else step(x, size, *rest)),
        ],
        hint="Pool a feature map of ones with a kernel of 3 and no padding. Do you get ones?",
    ),
    Pitfall(
        "wrong-padding",
        "The padding replicates the values at the edge. Pad with zeros.",
        [replaces("pad_input", lambda steps, x, padding, value: F.pad(x, (padding,) * 4, mode="replicate"))],
        deduction=0.2,
        hint="Only the edge of your output is wrong. What lies just outside the map?",
    ),
    Pitfall(
        "stray-epsilon",
        "A small number is added to the count of elements. Every window holds an element of the map, so divide by the "
        "count alone.",
        [
            add_epsilon_to_count(1e-8),
            add_epsilon_to_count(1e-7),
            add_epsilon_to_count(1e-6),
            add_epsilon_to_count(1e-5),
        ],
        deduction=0.1,
        hint="With `count_include_pad=False`, does a feature map of ones give exactly 1?",
    ),
    Pitfall(
        "window-pushed-inside",
        "A window that starts in the padding is moved to the edge of the map, and so reaches too far in. Compute "
        "where it ends before you clip where it starts.",
        [replaces("sum_windows", sum_clamped_windows)],
        deduction=0.2,
        hint="With padding, which elements does your top left window cover?",
    ),
]
