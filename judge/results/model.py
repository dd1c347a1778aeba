"""The record that describes a result in every interface. Nothing in it derives from a hidden input's values.

The field names are a stored format. A new field needs a default, so that earlier records still load.
"""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from judge.errors import UnsupportedFormatError
from judge.results.general_mistakes import GeneralMistake

RECORD_FORMAT = 1

Verdict = Literal[
    "accepted",
    "wrong_answer",
    "runtime_error",
    "time_limit",
    "memory_limit",
    "forbidden",
    "invalid",
    "judge_error",
]


class Mistake(Struct, frozen=True):
    """A diagnosed pitfall or general mistake. `deduction` is a fraction of the problem's points."""

    id: str
    explanation: str
    deduction: float
    hint: str = ""

    @classmethod
    def from_general(cls, kind: GeneralMistake, explanation: str, deduction: float = 0) -> Mistake:
        """Return a general mistake that costs the larger of `deduction` and the default of its kind."""
        return cls(kind.value, explanation, round(min(1.0, max(deduction, kind.deduction)), 4), kind.hint)


class GroupResult(Struct, frozen=True):
    """The outcome of one group of cases."""

    name: str
    label: str
    weight: float
    passed: bool
    refusal: bool = False  # its cases expect an exception
    timed_out: bool = False


class SourceLine(Struct, frozen=True):
    """A line of the submission."""

    file: str
    number: int
    text: str


class SubmissionError(Struct, frozen=True):
    """An exception, with the submission's own lines, outermost first."""

    exception: str
    message: str
    lines: tuple[SourceLine, ...]


class OutputValue(Struct, frozen=True):
    """One field of an output, for display: numbers in row-major order, or else `text`."""

    path: str
    text: str
    kind: str  # a tensor's dtype, "numpy" or "python"
    shape: tuple[int, ...]
    numbers: tuple[int | float | str, ...]  # "nan", "inf" and "-inf" are strings; truncated if too many to show
    wrong: tuple[int, ...] = ()  # the indices at which the expected and actual numbers differ


class Example(Struct, frozen=True):
    """A case that may be shown, with the expected and the actual output."""

    label: str
    code: tuple[str, ...]  # Python statements that run the case
    passed: bool
    expected: tuple[OutputValue, ...]
    got: tuple[OutputValue, ...]
    printed: str = ""
    error: SubmissionError | None = None  # an exception that the reference does not raise
    outline: tuple[str, ...] = ()  # the inputs and calls of `code`, abbreviated for reading
    has_gradients: bool = False


class Result(Struct, frozen=True, kw_only=True):
    """The outcome of judging one submission.

    `error`, `skipped` and `examples` hold a learner's own text: escape it wherever it is shown.
    """

    format: int = RECORD_FORMAT
    problem: str
    verdict: Verdict
    score: float = 0.0
    pitfalls: list[str] = []
    sandbox: str
    message: str = ""
    graded: bool = True  # false if only the public examples ran
    mistakes: tuple[Mistake, ...] = ()  # the details of `pitfalls`
    explained: bool = False  # the mistakes account for every wrong value, and so earn credit
    groups: tuple[GroupResult, ...] = ()
    observations: tuple[str, ...] = ()  # descriptions of the errors that no mistake explains
    error: SubmissionError | None = None  # why loading failed, or the first crash on a public example
    skipped: tuple[SubmissionError, ...] = ()  # top-level statements that failed and were skipped
    examples: tuple[Example, ...] = ()  # all of them if not `graded`; otherwise the smallest that fails
    counterexample: Example | None = None  # the smallest failing input, if it was requested and found
    notes: tuple[str, ...] = ()  # remarks that cost no points
    behaviour: str = ""  # equal for unexplained wrong answers with the same outputs

    @property
    def is_unimplemented(self) -> bool:
        """Whether the submission computes nothing, as the starter does."""
        return self.pitfalls == [GeneralMistake.NOT_IMPLEMENTED]

    @property
    def is_unexplained_zero(self) -> bool:
        """Whether this is a wrong answer that scores 0 for no diagnosed reason, which staff should review."""
        return self.verdict == "wrong_answer" and not (self.score or self.explained or self.is_unimplemented)

    def to_dict(self) -> dict[str, Any]:
        """Return the record as JSON-compatible data."""
        return msgspec.json.decode(msgspec.json.encode(self))

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> Result:
        """Parse a stored record. Raise `UsageError` if a later release wrote it."""
        if isinstance(version := record.get("format"), int) and version > RECORD_FORMAT:
            raise UnsupportedFormatError("The record", version, RECORD_FORMAT)
        return msgspec.convert(record, cls)
