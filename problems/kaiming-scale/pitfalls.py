"""Pitfalls of the kaiming-scale problem."""

import math
from collections.abc import Callable
from typing import Any

from judge.problem.api import Pitfall, Variant, replaces, wraps


def set_uniform_bound(factor: float) -> Variant:
    """Return a variant whose uniform bound is `factor` standard deviations."""
    return wraps("compute_scale", lambda step, v, name: step(v, "normal") * (factor if name == "uniform" else 1))


def ignore_slope_for_uniform(step: Callable[..., float], shape: Any, mode: str, slope: float, name: str) -> float:
    return step(shape, mode, 0.0 if name == "uniform" else slope, name)


PITFALLS = [
    Pitfall(
        "fans-swapped",
        "Fan-in and fan-out are swapped. A weight's first dimension counts its outputs, and its second its inputs.",
        [wraps("compute_fan", lambda step, shape, mode: step(shape, "fan_out" if mode == "fan_in" else "fan_in"))],
        hint="How many inputs does one neuron of a (3, 8) weight have?",
    ),
    Pitfall(
        "mode-ignored",
        "The same fan is used whatever `mode` says. Choose the inputs or the outputs by it.",
        [
            wraps("compute_fan", lambda step, shape, mode: step(shape, "fan_in")),
            wraps("compute_fan", lambda step, shape, mode: step(shape, "fan_out")),
        ],
        deduction=0.2,
        hint="Try both modes on the shape (3, 8).",
    ),
    Pitfall(
        "averaged-fans",
        "The two fans are averaged, as in Xavier initialization. Use only the one that `mode` names.",
        [wraps("compute_fan", lambda step, shape, mode: (step(shape, "fan_in") + step(shape, "fan_out")) / 2)],
        hint="With `fan_in`, should the number of outputs matter?",
    ),
    Pitfall(
        "kernel-miscounted",
        "The kernel is excluded from a fan, or miscounted. Both fans are multiplied by the product of all the sizes "
        "after the first two.",
        [
            replaces("count_kernel_elements", lambda steps, shape: 1),
            replaces("count_kernel_elements", lambda steps, shape: shape[2] if shape[2:] else 1),
            replaces("count_kernel_elements", lambda steps, shape: sum(shape[2:]) or 1),
            replaces("count_kernel_elements", lambda steps, shape: math.prod(shape[2:4])),
            replaces("count_kernel_elements", lambda steps, shape: shape[2] ** 2 if shape[2:] else 1),
            replaces("count_kernel_elements", lambda steps, shape: shape[2] * shape[3] if len(shape) == 4 else 1),
            wraps("compute_fan", lambda step, shape, mode: step(shape if mode == "fan_in" else shape[:2], mode)),
        ],
        hint="How many weights contribute to one output of a convolution with a 2x3 kernel?",
    ),
    Pitfall(
        "missing-gain",
        "The factor of 2 is missing from the variance. It compensates for the half that ReLU removes.",
        [wraps("compute_squared_gain", lambda step, slope: step(slope) / 2)],
        hint="With a fan of 2 and plain ReLU, the standard deviation should be 1.",
    ),
    Pitfall(
        "gain-outside-sqrt",
        "The factor `2 / (1 + a**2)` multiplies the standard deviation. It belongs to the variance, under the root.",
        [wraps("compute_squared_gain", lambda step, slope: step(slope) ** 2)],
        deduction=0.2,
        hint="Square your answer for the shape (3, 8). Is it 2 / 8?",
    ),
    Pitfall(
        "wrong-slope",
        "The slope is ignored, or is not squared by itself. Divide the variance by `1 + negative_slope**2`.",
        [
            wraps("compute_squared_gain", lambda step, slope: step(0)),
            wraps("compute_squared_gain", lambda step, slope: step(slope**0.5)),
            replaces("compute_squared_gain", lambda steps, slope: 2 / (1 + slope) ** 2),
            wraps("kaiming_scale", ignore_slope_for_uniform),
        ],
        deduction=0.2,
        hint="Plain ReLU is right. Work the example with a slope of 0.5 by hand.",
    ),
    Pitfall(
        "variance-returned",
        "The variance is returned. Take its square root.",
        [wraps("compute_scale", lambda step, variance, name: step(variance, name) ** 2)],
        hint="Four times the fan should give half the scale. Does it?",
    ),
    Pitfall(
        "uniform-bound",
        "The bound of the uniform distribution is wrong. It is `sqrt(3)` standard deviations.",
        [
            set_uniform_bound(1),
            set_uniform_bound(3),
            set_uniform_bound(6**0.5),
            set_uniform_bound(3**-0.5),
            set_uniform_bound(12**0.5),
        ],
        deduction=0.2,
        hint="What is the variance of values distributed uniformly between -b and b?",
    ),
]
