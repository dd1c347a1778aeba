"""The types with which an author writes cases. A case holds inputs only; the reference computes its outputs."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Never, Self

from judge.errors import ProblemError
from judge.problem.draw import Draw

MAX_CASES_PER_GROUP = 10_000


@dataclass
class RecordedAction:
    """One call or attribute read of a `Case`, before serialization."""

    target: str | None  # None means the first name in `defines`
    receiver: Made | None  # the object whose method or attribute `target` names
    arguments: dict[str, Any] | None  # None for an attribute read
    gradient_names: tuple[str, ...] = ()


@dataclass(eq=False)
class Case:
    """A sequence of calls and attribute reads. Each result is compared, and the first exception ends the case.

    A tensor, list or dict that is passed twice is the same object both times.
    """

    actions: list[RecordedAction] = field(default_factory=list)

    def call(self, name: str, /, **arguments: Any) -> Made:
        """Append a call of the function or class `name`, which must be listed in `defines`."""
        return self._append_action(RecordedAction(name, None, arguments))

    def gradients(self, *names: str) -> Self:
        """Also compare the gradients of the latest call's result with respect to the arguments `names`."""
        self.actions[-1].gradient_names = names
        return self

    def _append_action(self, action: RecordedAction) -> Made:
        self.actions.append(action)
        return Made(self, len(self.actions) - 1)


@dataclass(frozen=True)
class Made:
    """A handle to the result of an earlier action. It can be passed as an argument of a later call."""

    case: Case
    action_index: int

    def call(self, method: str, /, **arguments: Any) -> Made:
        """Append a call of this object's `method` to the case."""
        return self.case._append_action(RecordedAction(method, self, arguments))

    def read(self, attribute: str) -> Made:
        """Append a read of this object's `attribute` to the case."""
        return self.case._append_action(RecordedAction(attribute, self, None))


def call(**arguments: Any) -> Case:
    """Return a case that calls the problem's first function once. An omitted argument takes its default."""
    return Case([RecordedAction(None, None, arguments)])


@dataclass(frozen=True)
class Group:
    """A case generator and the parameters of its `group` decorator."""

    name: str
    label: str
    generate: Callable[[Draw], Case]
    cases: int
    weight: float
    refusal: bool


def group(
    *positional: Never, cases: int = 10, weight: float = 1, refusal: bool = False
) -> Callable[[Callable[[Draw], Case]], Group]:
    """Return a decorator that turns a case generator into a group of hidden cases and one public example.

    The first line of the generator's docstring is the label that learners see.

    Args:
        positional: Must be empty. It exists to report `@group` without parentheses.
        cases: The number of hidden cases, from 1 to 10,000.
        weight: The group's weight in the score, relative to the other groups.
        refusal: Whether each case must end in an exception.
    """
    if positional:
        raise ProblemError("write @group() with parentheses and keyword arguments only, as in @group(cases=10).")

    def create_group(generate: Callable[[Draw], Case]) -> Group:
        name = generate.__name__.replace("_", "-")
        if not isinstance(cases, int) or not 1 <= cases <= MAX_CASES_PER_GROUP:
            raise ProblemError(
                f"`cases` of the group {name} must be an integer from 1 to {MAX_CASES_PER_GROUP:,}; got {cases!r}."
            )
        if not 0 < weight < math.inf:
            raise ProblemError(f"`weight` of the group {name} must be finite and above 0; got {weight!r}.")
        if not (docstring := (generate.__doc__ or "").strip()):
            raise ProblemError(f"the group {name} has no docstring. Add one: it is the label that learners see.")
        return Group(name, docstring.splitlines()[0].rstrip("."), generate, cases, weight, refusal)

    return create_group
