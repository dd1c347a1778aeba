"""Pitfalls: known mistakes, written as executable changes to a reference.

The same code verifies that the cases detect a mistake, and recognizes that mistake in a submission's outputs.
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any

Steps = Any
"""The reference as a module, with the other variants under evaluation already applied."""

type Predicate = Callable[..., object]

_AUTHOR_FRAME_DEPTH = 3  # above `_get_author_location`, `Variant.__init__` and a factory such as `replaces`


class VariantKind(StrEnum):
    """How a variant changes its step. Each member is named after its factory function."""

    REPLACES = auto()
    WRAPS = auto()
    DEFAULTS = auto()
    OFFSETS = auto()


def _get_author_location() -> str:
    """Return the file and line at which the author called a variant's factory function."""
    frame = sys._getframe(_AUTHOR_FRAME_DEPTH)
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"


@dataclass(frozen=True, eq=False)
class Variant:
    """One implementation of a mistake. Create it with `replaces`, `wraps`, `defaults` or `offsets`.

    A variant is undefined on a case where it raises an exception, or where its `where` predicate is false.
    """

    kind: VariantKind
    step: str
    function: Callable[..., Any] | None = None
    where: Predicate | None = None
    axis: int | None = None
    overflows: bool = False
    default_values: dict[str, Any] = field(default_factory=dict)
    location: str = field(default_factory=_get_author_location)


@dataclass(frozen=True)
class Pitfall:
    """A named mistake.

    Attributes:
        id: The name that results and assignment files use.
        explanation: What is wrong and how to correct it.
        variants: The ways to make the mistake.
        deduction: The fraction of the score that it costs: above 0 and at most 1.
        hint: A pointer to the mistake that does not reveal the correction.
    """

    id: str
    explanation: str
    variants: Sequence[Variant]
    deduction: float = 0.3
    hint: str = ""


def replaces(
    step: str, function: Callable[..., Any], where: Predicate | None = None, overflows: bool = False
) -> Variant:
    """Return a variant that runs `function(steps, *arguments)` instead of a step.

    Args:
        step: The name of a function of the reference, or "Class.method".
        function: Receives the reference as a module, then the step's arguments by position.
        where: A predicate on the step's arguments. It must be true only where every implementation of the mistake
            gives this output.
        overflows: Whether infinities and NaN identify the mistake. They must then appear at the same indices.
    """
    return Variant(VariantKind.REPLACES, step, function, where, overflows=overflows)


def wraps(step: str, function: Callable[..., Any], where: Predicate | None = None, overflows: bool = False) -> Variant:
    """Return a variant that runs `function(step, *arguments)`. The parameters are those of `replaces`.

    Unlike a replacement, a wrapper combines with other variants of the same step.
    """
    return Variant(VariantKind.WRAPS, step, function, where, overflows=overflows)


def defaults(step: str, **values: Any) -> Variant:
    """Return a variant in which the parameters of `step` have the default `values`."""
    return Variant(VariantKind.DEFAULTS, step, default_values=values)


def offsets(step: str, axis: int, where: Predicate | None = None) -> Variant:
    """Return a variant that adds an unknown constant for each index along `axis`, as a random bias does.

    `step` must be the step that returns the final tensor.
    """
    return Variant(VariantKind.OFFSETS, step, where=where, axis=axis)
