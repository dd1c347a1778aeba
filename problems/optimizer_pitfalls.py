"""Pitfalls shared by the optimizer problems."""

from collections.abc import Callable
from typing import Any

from torch import Tensor

from judge.problem.api import Pitfall, wraps


def return_parameter(step: Callable[..., None], param: Tensor, *arguments: Any) -> Tensor:
    step(param, *arguments)
    return param


def build_value_returned_pitfall(step: str) -> Pitfall:
    """Build the pitfall of an optimizer `step` that returns the parameter instead of `None`."""
    return Pitfall(
        "value-returned",
        "The parameter is returned. The step works in place, and returns `None`.",
        [wraps(step, return_parameter)],
        deduction=0.05,
        hint="Read what the statement says about the return value.",
    )


def build_zero_gradient_pitfall(step: str) -> Pitfall:
    """Build the pitfall of an optimizer `step` that does nothing when the gradient is all zeros."""
    return Pitfall(
        "zero-gradient-skipped",
        "Nothing happens when the gradient is all zeros. The step is the same as ever: earlier gradients and weight "
        "decay still move the parameter.",
        [wraps(step, lambda step, param, grad, *rest: step(param, grad, *rest) if grad.any() else None)],
        deduction=0.15,
        hint="Put a gradient of 0 into the formulas. What is left?",
    )
