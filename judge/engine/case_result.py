"""A submission's output on one case, paired with the expected output."""

from collections.abc import Sequence
from typing import NamedTuple

from judge.engine.comparison import ExpectedOutput
from judge.engine.suite import Suite
from judge.problem.cases import Group
from judge.problem.model import Handout
from judge.problem.stored_outputs_v1 import truncate_output
from judge.protocol.cases import SerializedCase
from judge.protocol.outputs import CaseOutput


class CaseResult(NamedTuple):
    """One case of a suite, and the submission's output on it."""

    suite: Suite
    case_index: int
    actual: CaseOutput
    values_match: bool  # regardless of dtypes and of modified inputs

    @property
    def expected(self) -> ExpectedOutput:
        """The reference's output."""
        return self.suite.expected[self.case_index]

    @property
    def case(self) -> SerializedCase:
        """The case's actions."""
        return self.suite.cases[self.case_index]

    @property
    def group(self) -> Group:
        """The group that the case counts towards."""
        return self.suite.groups[self.case_index]

    @property
    def has_expected_fields(self) -> bool:
        """Whether the output has the expected structure and shapes."""
        return self.actual.fields == self.expected.output.fields

    @property
    def crashed(self) -> bool:
        """Whether the submission raised an exception where the reference raises none."""
        return bool(self.actual.raised) and not self.expected.output.raised

    @property
    def has_gradients(self) -> bool:
        """Whether the case compares gradients."""
        return any(action.grad for action in self.case)

    @property
    def passed(self) -> bool:
        """Whether the values and their types are correct, and no input was modified."""
        return self.values_match and not self.actual.mutated and not self.expected.find_type_mismatches(self.actual)

    def replace_output(self, actual: CaseOutput) -> CaseResult:
        """Return the result of the same case with another output."""
        return CaseResult(self.suite, self.case_index, actual, self.expected.matches(actual))


class CaseResults(NamedTuple):
    """The results of one run of a submission. Only `public` may be shown to its author."""

    public: list[CaseResult]
    hidden: list[CaseResult]

    @property
    def all(self) -> list[CaseResult]:
        """The public results, then the hidden ones."""
        return self.public + self.hidden

    @property
    def mismatches(self) -> list[CaseResult]:
        """The results whose values do not match, public ones first."""
        return [result for result in self.all if not result.values_match]

    def exclude_gradient_cases(self) -> CaseResults:
        """Return the results of the cases that compare no gradients."""
        return CaseResults(*([result for result in results if not result.has_gradients] for results in self))


def compare_outputs(suite: Suite, outputs: Sequence[CaseOutput]) -> list[CaseResult]:
    """Pair each of `outputs` with its case in `suite`."""
    if isinstance(suite.problem, Handout) and suite.problem.examples[0].is_truncated:
        outputs = list(map(truncate_output, outputs))
    matches = suite.comparator.match_outputs(outputs)
    return [CaseResult(suite, index, actual, matches[index]) for index, actual in enumerate(outputs)]
