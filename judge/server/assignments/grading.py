"""Applies the shared grading policy to the site's accounts and submissions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet
from msgspec.structs import replace

from judge.course.grades.model import Attempt, PendingAttempt, StudentGrade
from judge.course.grades.policy import GradingPolicy
from judge.course.students.model import Student
from judge.server.assignments.model import SiteAssignment
from judge.server.assignments.student_names import resolve_names
from judge.server.models import Person, StoredSubmission
from judge.server.submissions.summaries import SubmissionSummary, load_summaries


@dataclass(frozen=True)
class UserGrade:
    """An account and its grade. The id of each attempt in `grade` is the id of a stored submission."""

    user: Person
    grade: StudentGrade


class AssignmentGrader:
    """Computes due times, attempt counts and grades. The policy's student id is `str(user.pk)`."""

    def __init__(self, assignment: SiteAssignment) -> None:
        self.assignment = assignment
        self.names = resolve_names(assignment)
        student_ids = {name: str(user_id) for name, user_id in self.names.user_ids.items()}
        self._policy = GradingPolicy(assignment.rules, student_ids)

    def get_due_time(self, user_id: int) -> datetime | None:
        """Return the user's due time, under the longest extension in their group."""
        return self._policy.get_due_time(str(user_id))

    def get_group(self, user_id: int) -> list[int]:
        """Return the ids of the users who share attempts and a grade with `user_id`, that one included."""
        return sorted(map(int, self._policy.get_group(str(user_id))))

    def compute_penalty(self, user_id: int, time: datetime) -> float:
        """Return the fraction lost by a submission at `time`. Without a late policy, a late one loses everything."""
        lateness = self._policy.compute_lateness(str(user_id), time)
        return 1.0 if lateness.is_late and not self.assignment.rules.late else lateness.penalty

    def index_attempts(self, user_id: int, problem_id: str) -> dict[str, int]:
        """Map the source digest of each attempt that the user's group has used, or has queued, to a submission id."""
        rows = self._query_submissions().filter(person__in=self.get_group(user_id), problem=problem_id)
        return dict(rows.filter(costs_attempt=True).values_list("source_digest", "pk"))

    def compute_grade(self, user: Person) -> StudentGrade:
        """Return the current grade of `user`."""
        rows = self._query_submissions().filter(person__in=self.get_group(user.pk))
        grade = self._policy.compute_grade(Student(str(user.pk)), self._select_attempts(load_summaries(rows)))
        return replace(grade, student=user.to_student())

    def compute_class_grades(self) -> list[UserGrade]:
        """Return the grade of every active student, and of every other account that submitted or is named."""
        rows = self._query_submissions()
        is_listed = Q(role=Person.Role.STUDENT, is_active=True) | Q(pk__in=rows.values("person"))
        is_named = Q(role=Person.Role.STUDENT, pk__in=set(self.names.user_ids.values()))
        users = list(Person.objects.filter(is_listed | is_named).order_by("username"))
        grades = self._policy.compute_grades(
            (Student(str(user.pk)) for user in users), self._select_attempts(load_summaries(rows))
        )
        return [
            UserGrade(user, replace(grade, student=user.to_student()))
            for user, grade in zip(users, grades, strict=True)
        ]

    def list_uncovered_submissions(self) -> list[StoredSubmission]:
        """Return the submissions that were sent past the deadline and that no extension covers, oldest first."""
        rows = self._query_submissions().filter(is_past_deadline=True).select_related("person")
        return [row for row in rows if self.compute_penalty(row.person_id, row.time) >= 1]

    def _query_submissions(self) -> QuerySet[StoredSubmission]:
        rows = StoredSubmission.objects.filter(assignment=self.assignment.id, problem__in=self.assignment.problem_ids)
        return rows.defer(*StoredSubmission.LARGE_FIELDS).order_by("time", "pk")

    def _select_attempts(self, rows: Iterable[SubmissionSummary]) -> Iterator[Attempt]:
        """Yield the attempts that the policy grades, from `rows` in chronological order."""
        rows_by_group_and_problem = defaultdict(list)
        for row in rows:
            rows_by_group_and_problem[self._policy.get_group(str(row.person_id)), row.problem].append(row)
        for problem_rows in rows_by_group_and_problem.values():
            yield from self._select_problem_attempts(problem_rows)

    def _select_problem_attempts(self, rows: Iterable[SubmissionSummary]) -> Iterator[Attempt]:
        """Yield one group's attempts at one problem.

        A submission sent past the deadline is included once an extension covers it, if it is within the attempt limit
        and raises the score. Its sender was told that it would not count, so it must not lower the grade.
        """
        limit = self.assignment.rules.attempts
        digests: set[str] = set()
        latest_score = -1.0
        for row in rows:
            if row.is_past_deadline and self.compute_penalty(row.person_id, row.time) >= 1:
                continue
            if row.costs_attempt:
                digests.add(row.source_digest)
            result = row.result
            score = self.assignment.apply_deductions(result).score if result else 1.0
            is_within_limit = not limit or len(digests) <= limit
            if row.is_past_deadline and not (row.costs_attempt and is_within_limit and score > latest_score):
                continue
            if result and row.costs_attempt:
                latest_score = score
            attempt = PendingAttempt(
                id=row.id, student_id=str(row.person_id), problem=row.problem, time=row.time, sequence=row.id
            )
            yield attempt.with_result(result) if result else attempt
