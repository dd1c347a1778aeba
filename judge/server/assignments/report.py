"""Builds the live report of an assignment."""

from collections.abc import Iterator
from dataclasses import dataclass

from judge.course.grades.model import round_points
from judge.course.output.summary import ProblemSummary, summarize_results
from judge.results.model import Result
from judge.server.assignments.grading import AssignmentGrader, UserGrade
from judge.server.models import StoredSubmission


@dataclass(frozen=True)
class RegradeChange:
    """A submission whose verdict or score its last regrade changed."""

    submission: StoredSubmission
    previous: Result
    current: Result


@dataclass(frozen=True)
class AssignmentReport:
    """The state of a class on one assignment. In `summaries`, each student id is the id of a submission."""

    grades: list[UserGrade]
    summaries: list[ProblemSummary]
    pending_count: int
    regrade_changes: list[RegradeChange] | None  # None if no counted submission was regraded
    uncovered_submissions: list[StoredSubmission]  # each user's latest to each problem, newest first

    @property
    def submitted_count(self) -> int:
        """The number of students whose group has an attempt."""
        return sum(bool(entry.grade.attempts) for entry in self.grades)

    @property
    def mean_total(self) -> float | None:
        """The mean of the totals, or None if nobody has one."""
        totals = [entry.grade.total for entry in self.grades if entry.grade.total is not None]
        return round_points(sum(totals) / len(totals)) if totals else None


def build_report(grader: AssignmentGrader) -> AssignmentReport:
    """Compute the grades, the common mistakes and the state of any regrade."""
    grades = grader.compute_class_grades()
    counted_results = {attempt.id: attempt.result for entry in grades for attempt in entry.grade.counted_attempts}
    rows = StoredSubmission.objects.filter(assignment=grader.assignment.id)
    regraded_rows = rows.exclude(previous_results_data=[]).select_related("person").defer("source_data", "result_data")
    counted_regrades = [row for row in regraded_rows.order_by("pk").iterator() if row.pk in counted_results]
    uncovered_rows = {(row.person_id, row.problem): row for row in grader.list_uncovered_submissions()}
    return AssignmentReport(
        grades,
        summarize_results((str(submission_id), result) for submission_id, result in counted_results.items()),
        rows.exclude(state=StoredSubmission.State.DONE).count(),
        list(_find_regrade_changes(grader, counted_regrades)) if counted_regrades else None,
        sorted(uncovered_rows.values(), key=lambda row: row.time, reverse=True),
    )


def filter_grades(grades: list[UserGrade], search_text: str) -> list[UserGrade]:
    """Return the grades whose status, or whose student's name or identifier, contains `search_text`."""
    return [
        entry
        for entry in grades
        if search_text.casefold()
        in f"{entry.user.username} {entry.grade.student.describe()} {entry.grade.status.label}".casefold()
    ]


def _find_regrade_changes(grader: AssignmentGrader, rows: list[StoredSubmission]) -> Iterator[RegradeChange]:
    for row in rows:
        if summary := row.summary:
            previous, current = map(grader.assignment.apply_deductions, (row.previous_results[-1], summary))
            if (previous.verdict, previous.score) != (current.verdict, current.score):
                yield RegradeChange(row, previous, current)
