"""A stored assignment with its file parsed, and the phases of its schedule."""

import enum
import functools
from dataclasses import dataclass
from datetime import datetime

from msgspec.structs import replace

from judge.course.assignment.model import Assignment
from judge.course.assignment.parser import parse_assignment
from judge.problem.problem_set import ProblemSet
from judge.results.model import Result
from judge.results.scoring import compute_score
from judge.server.models import StoredAssignment


class AssignmentPhase(enum.StrEnum):
    """What an assignment's problems are to students: invisible, graded, or practice again."""

    UNRELEASED = "unreleased"
    OPEN = "open"
    CLOSED = "closed"


@dataclass(frozen=True, eq=False)
class SiteAssignment:
    """One version of a stored assignment. Instances are cached, so identity determines the version."""

    id: int
    rules: Assignment

    @property
    def title(self) -> str:
        """The file's title, or a default with the id."""
        return self.rules.title or f"Assignment {self.id}"

    @functools.cached_property
    def problem_ids(self) -> list[str]:
        """The assigned problems, in the file's order."""
        return self.rules.problems

    @functools.cached_property
    def closing_time(self) -> datetime | None:
        """The time after which no student can earn points, or None if there is no such time."""
        return self.rules.closes if self.rules.late else self.rules.last_due

    def get_phase(self, time: datetime) -> AssignmentPhase:
        """Return the phase at `time`."""
        if self.rules.release and time < self.rules.release:
            return AssignmentPhase.UNRELEASED
        return AssignmentPhase.CLOSED if self.closing_time and time > self.closing_time else AssignmentPhase.OPEN

    def apply_deductions(self, result: Result) -> Result:
        """Return `result` with its score recomputed under the assignment's deductions."""
        deductions = self.rules.get_deductions(result.problem)
        return replace(result, score=compute_score(result, deductions)) if deductions else result


def load_assignments(problem_set: ProblemSet) -> list[SiteAssignment]:
    """Return every assignment, oldest first."""
    rows = StoredAssignment.objects.order_by("pk").values_list("pk", "text")
    return [_parse_stored_assignment(assignment_id, text, problem_set) for assignment_id, text in rows]


@functools.lru_cache(maxsize=512)
def _parse_stored_assignment(assignment_id: int, text: str, problem_set: ProblemSet) -> SiteAssignment:
    rules = parse_assignment(text, problem_set, f"Assignment {assignment_id}", is_stored=True)
    return SiteAssignment(assignment_id, rules)
