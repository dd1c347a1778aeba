"""The view model of a result. It decides what is shown, and the renderers only lay it out.

Its strings can contain a learner's text, so every renderer must escape them.
"""

import math
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from functools import cached_property

from judge.rendering.tensor_diff import FieldComparison
from judge.results.model import Example, GroupResult, Mistake, Result, SubmissionError

_MAX_FIELDS = 6
_MAX_NUMBERS = 4096  # per example, which bounds the time that one request spends on rendering
_TORCH_PRINT_PRECISION = 4  # the default of torch.set_printoptions
_MAX_PRINT_PRECISION = 17
_GRADIENT_NOTE = (
    "The gradients are those of the loss sin(1) * out[0] + sin(2) * out[1] + ..., where out is the flattened result."
)


class ResultContext(Enum):
    """The situation in which a result is read."""

    SUBMISSION = auto()  # `judge run`, `judge submit` and the site
    NOTEBOOK_CHECK = auto()  # `judge.check`, which is never a grade
    FEEDBACK = auto()  # a feedback file, a report or Gradescope, which state the points themselves


class Severity(StrEnum):
    """The color of a verdict or of a test status. The value is also its CSS class."""

    SUCCESS = "success"
    WARNING = "warning"
    FAILURE = "failure"


class CheckStatus(Enum):
    """The status of a group or of an example, with its label and severity."""

    PASSED = "pass", Severity.SUCCESS
    FAILED = "FAIL", Severity.FAILURE
    TIMED_OUT = "TIMEOUT", Severity.FAILURE

    def __init__(self, label: str, severity: Severity) -> None:
        self.label = label
        self.severity = severity


@dataclass(frozen=True)
class GroupView:
    """The status of one group of hidden cases. `label` is the problem author's Markdown."""

    label: str
    status: CheckStatus


@dataclass(frozen=True)
class ExampleView:
    """A public example or a counterexample."""

    title: str
    example: Example
    error: SubmissionError | None  # None if the result shows the same error
    is_expanded: bool = True  # in HTML
    is_redundant: bool = False  # a named mistake or a counterexample says more, so the text renderer omits it

    @property
    def status(self) -> CheckStatus:
        """Whether the example passed."""
        return CheckStatus.PASSED if self.example.passed else CheckStatus.FAILED

    @property
    def outline(self) -> tuple[str, ...]:
        """The inputs and calls, for reading. A record without an outline shows its runnable code."""
        return self.example.outline or self.example.code

    @property
    def gradient_note(self) -> str:
        """A sentence that defines the compared gradients, or an empty string if there are none."""
        return _GRADIENT_NOTE if self.example.has_gradients else ""

    @cached_property
    def comparisons(self) -> tuple[FieldComparison, ...]:
        """The fields to show, up to `_MAX_FIELDS` fields and `_MAX_NUMBERS` numbers."""
        comparisons: list[FieldComparison] = []
        number_count = 0
        for comparison in self._relevant_fields[:_MAX_FIELDS]:
            number_count += sum(len(side.value.numbers) for side in comparison.sides)
            if comparisons and number_count > _MAX_NUMBERS:
                break
            comparisons.append(comparison)
        return tuple(comparisons)

    @property
    def comparison_note(self) -> str:
        """A sentence about the fields that are not shown, or an empty string."""
        if omitted_count := len(self._relevant_fields) - len(self.comparisons):
            return f"Outputs not shown: {omitted_count}."
        other_fields = [field for field in self._fields if not field.differs]
        if self.example.passed or self.example.error or len(other_fields) in (0, len(self._fields)):
            return ""
        return "" if any(field.is_truncated for field in other_fields) else "The other outputs match."

    @property
    def reproduction(self) -> str:
        """One line of Python that prints the submission's output, with enough decimals to show the error."""
        statements = ["import torch", *self.example.code]
        max_error = max((field.max_finite_error for field in self._fields), default=0)
        if 0 < max_error < 1:
            exponent = math.log10(max_error.numerator) - math.log10(max_error.denominator)
            decimal_count = min(1 - math.floor(exponent), _MAX_PRINT_PRECISION)
            if decimal_count > _TORCH_PRINT_PRECISION:
                statements.insert(1, f"torch.set_printoptions(precision={decimal_count})")
        return "; ".join(statements)

    @cached_property
    def _fields(self) -> list[FieldComparison]:
        expected = {value.path: value for value in self.example.expected}
        actual = {value.path: value for value in self.example.got}
        return [FieldComparison(path, expected.get(path), actual.get(path)) for path in expected | actual]

    @cached_property
    def _relevant_fields(self) -> list[FieldComparison]:
        """The actual values of a passing example, or the fields in which a failing one differs."""
        if self.example.passed:
            return [replace(field, expected=None) for field in self._fields if field.actual]
        # The fields that an exception prevented from being computed add no information.
        computed_fields = [field for field in self._fields if field.actual or not self.example.error]
        return [field for field in computed_fields if field.differs] or self._fields


@dataclass(frozen=True, kw_only=True)
class ResultView:
    """Everything that is shown of a result, in display order. An empty field is not shown."""

    title: str
    severity: Severity
    problem: str = ""
    score_label: str = ""
    sandbox: str = ""
    is_unconfined: bool = False
    mistakes: tuple[Mistake, ...] = ()
    message: str = ""
    observations: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    error: SubmissionError | None = None
    skipped: tuple[SubmissionError, ...] = ()
    groups: tuple[GroupView, ...] = ()
    examples: tuple[ExampleView, ...] = ()
    counterexample: ExampleView | None = None
    footer: str = ""

    @property
    def subtitle(self) -> str:
        """The problem, the score and the sandbox, on one line."""
        return ", ".join(filter(None, (self.problem, self.score_label, self.sandbox and f"sandbox: {self.sandbox}")))

    @property
    def announcement(self) -> str:
        """The verdict and its cause as plain text, for a screen reader."""
        causes = [f"{format_identifier(mistake.id)}. {mistake.explanation}" for mistake in self.mistakes]
        return " ".join([f"{self.title}.", *(causes or [self.message])]).strip()

    @property
    def has_failed_groups(self) -> bool:
        """Whether hidden cases failed, so that a counterexample can be searched for."""
        return bool(self.groups)


def build_result_view(result: Result, context: ResultContext = ResultContext.SUBMISSION) -> ResultView:
    """Select what to show of `result` in `context`."""
    if result.is_unimplemented:
        # A learner often prints the inputs before writing any code, so an example with prints is still shown.
        printing_examples = [example for example in result.examples if example.printed]
        examples = tuple(ExampleView("A public example", example, error=None) for example in printing_examples[:1])
        heading = _build_heading(result, context)
        return replace(heading, mistakes=result.mistakes, skipped=result.skipped, examples=examples)

    skipped = tuple(error for error in result.skipped if error != result.error)
    view = replace(_build_heading(result, context), mistakes=result.mistakes, notes=result.notes, skipped=skipped)
    if not result.explained:
        view = replace(view, message=result.message, observations=result.observations)
    if result.counterexample:
        view = replace(view, counterexample=build_counterexample_view(result.counterexample))
    if context is ResultContext.SUBMISSION and not result.graded and result.examples:
        return replace(
            view,
            error=None if any(example.error == result.error for example in result.examples) else result.error,
            examples=_build_all_examples(result),
            footer="Only the public examples ran. Submit to run the hidden cases and have mistakes named.",
        )

    groups = () if all(group.passed for group in result.groups) else tuple(map(_build_group_view, result.groups))
    suggests_hint = context is ResultContext.NOTEBOOK_CHECK and groups
    return replace(
        view,
        error=result.error,
        groups=groups,
        examples=_build_first_failing_example(result),
        footer=f'For a hint, run `judge.hint("{result.problem}")`.' if suggests_hint else "",
    )


def build_counterexample_view(example: Example) -> ExampleView:
    """Return the view of the smallest failing input."""
    return ExampleView("The smallest failing input", example, example.error)


def format_identifier(identifier: str) -> str:
    """Convert a verdict or a pitfall id to a title: `wrong_answer` becomes `Wrong answer`."""
    return identifier.replace("_", " ").replace("-", " ").capitalize()


def format_score(score: float) -> str:
    """Format a score with two decimals. Only a full score is shown as 1.00."""
    return f"{min(score, 0.99) if score < 1 else score:.2f}"


def _build_heading(result: Result, context: ResultContext) -> ResultView:
    """Return a view with only the verdict, the problem, the score and the sandbox."""
    title = format_identifier(result.verdict)
    severity = {"accepted": Severity.SUCCESS, "judge_error": Severity.WARNING}.get(result.verdict, Severity.FAILURE)
    if context is ResultContext.FEEDBACK:
        return ResultView(title=f"Verdict: {title.lower()}", severity=severity)
    if context is ResultContext.NOTEBOOK_CHECK:
        return ResultView(title=title, severity=severity, score_label=f"{result.problem}: a check, not a grade")

    if result.verdict == "judge_error":
        score_label = "not graded"
    elif result.graded:
        score_label = f"score {format_score(result.score)}"
    else:
        score_label = "public examples only"
        title = "The examples pass" if result.verdict == "accepted" else title
    return ResultView(
        title=title,
        severity=severity,
        problem=result.problem,
        score_label=score_label,
        sandbox=result.sandbox,
        is_unconfined=result.sandbox == "none",
    )


def _build_group_view(group: GroupResult) -> GroupView:
    if group.timed_out:
        return GroupView(group.label, CheckStatus.TIMED_OUT)
    return GroupView(group.label, CheckStatus.PASSED if group.passed else CheckStatus.FAILED)


def _build_all_examples(result: Result) -> tuple[ExampleView, ...]:
    """Return every example, with the first failing one expanded, or the first if all pass."""
    expanded_example = min(result.examples, key=lambda example: example.passed)
    return tuple(
        ExampleView(f"Example {number}", example, example.error, is_expanded=example is expanded_example)
        for number, example in enumerate(result.examples, 1)
    )


def _build_first_failing_example(result: Result) -> tuple[ExampleView, ...]:
    """Return the first failing example, or an empty tuple if all pass."""
    example = next((example for example in result.examples if not example.passed), None)
    if not example:
        return ()
    view = ExampleView(
        "A public example",
        example,
        error=None if example.error == result.error else example.error,
        is_expanded=not result.counterexample,
        is_redundant=result.explained or bool(result.counterexample),
    )
    return (view,)
