"""Gradescope's `submission_metadata.json`, and the earlier attempts that it carries."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from judge.course.assignment.model import Assignment
from judge.course.grades.model import JudgedAttempt
from judge.course.grades.policy import GradingPolicy
from judge.course.students.matching import resolve_student_names
from judge.course.students.model import Student
from judge.results.model import GroupResult, Result, Verdict

GROUP_ID = "group"  # the student id under which a group, or an instructor's trial, is graded


class _Dates(Struct, frozen=True):
    due_date: datetime | None = None


class _GradescopeUser(Struct, frozen=True):
    email: str | None = None
    name: str | None = None
    sid: str | int | None = None
    assignment: _Dates | None = None  # with any extension granted on Gradescope


class _PreviousSubmission(Struct, frozen=True):
    submission_time: datetime | None = None
    results: dict[str, Any] | None = None  # possibly another autograder's, so it is validated test by test


class SubmissionMetadata(Struct, frozen=True):
    """The fields of the file that are used. An instructor's trial has no users."""

    created_at: datetime | None = None
    assignment: _Dates | None = None
    users: list[_GradescopeUser] = []
    previous_submissions: list[_PreviousSubmission] = []

    @property
    def students(self) -> list[Student]:
        """The submitters, with ids that are unique among them."""
        return [
            Student(
                user.email or f"submitter {index}", user.name or "", email=user.email or "", number=str(user.sid or "")
            )
            for index, user in enumerate(self.users)
        ]


class _StoredAttempt(Struct, frozen=True):
    """An attempt in a test's `extra_data`, which Gradescope passes back with the student's later submissions."""

    time: datetime
    file: str
    result: Result


class _ExtraData(Struct, frozen=True):
    attempts: list[_StoredAttempt] | None = None  # release 0.1.0 stored none


class _PreviousTest(Struct, frozen=True):
    name: str
    score: float
    max_score: float
    extra_data: _ExtraData = _ExtraData()


def build_policy(assignment: Assignment, metadata: SubmissionMetadata) -> GradingPolicy:
    """Return the policy for the submitters, who form one group, with the extensions granted on Gradescope."""
    students = metadata.students
    # A name that matches no submitter is its own id, so that a partner's extension in the file still applies.
    student_ids = {name: f"other:{name}" for name in assignment.student_names}
    student_ids |= resolve_student_names(assignment.student_names, students, ignore_unknown=True)
    default_due = metadata.assignment and metadata.assignment.due_date
    due_overrides = {
        student.id: due
        for student, user in zip(students, metadata.users, strict=True)
        if (due := user.assignment and user.assignment.due_date)
        and default_due
        and due > max(default_due, assignment.due or default_due)
    }
    group = [GROUP_ID, *(student.id for student in students)]
    return GradingPolicy(assignment, student_ids, due_overrides=due_overrides, groups=[group])


def encode_attempts(attempts: Iterable[JudgedAttempt]) -> Any:
    """Return `attempts` as JSON data for a test's `extra_data`, without the bulky examples."""
    return msgspec.to_builtins(
        [
            _StoredAttempt(attempt.time, attempt.file_name, replace(attempt.result, examples=(), skipped=()))
            for attempt in attempts
            if attempt.time
        ]
    )


def load_previous_attempts(metadata: SubmissionMetadata, policy: GradingPolicy) -> list[JudgedAttempt]:
    """Return the attempts that precede this submission. Their ids are negative, so they collide with no other."""
    stored_attempts: dict[tuple[str, datetime], _StoredAttempt] = {}
    for submission in metadata.previous_submissions:
        for test in _iterate_tests(submission):
            attempts = test.extra_data.attempts
            if attempts is None and submission.submission_time:
                attempts = [_reconstruct_attempt(test, submission.submission_time, policy)]
            stored_attempts |= {(attempt.result.problem, attempt.time): attempt for attempt in attempts or ()}
    return [
        JudgedAttempt(
            id=-number,
            student_id=GROUP_ID,
            problem=stored.result.problem,
            time=stored.time,
            file_name=stored.file,
            result=stored.result,
        )
        for number, stored in enumerate(stored_attempts.values(), 1)
        if metadata.created_at and stored.time < metadata.created_at
    ]


def _iterate_tests(submission: _PreviousSubmission) -> Iterator[_PreviousTest]:
    """Yield the scored tests of `submission`, skipping any of another shape."""
    for test in (submission.results or {}).get("tests") or ():
        try:
            previous_test = msgspec.convert(test, _PreviousTest, strict=False)
        except msgspec.ValidationError:
            continue
        if previous_test.max_score > 0:
            yield previous_test


def _reconstruct_attempt(test: _PreviousTest, time: datetime, policy: GradingPolicy) -> _StoredAttempt:
    """Return an attempt that earns the points of a test that stored none. Those points are after the late penalty."""
    available_points = test.max_score * (1 - policy.compute_lateness(GROUP_ID, time).penalty)
    score = min(1.0, test.score / available_points) if available_points else 0.0
    groups = (
        GroupResult("passed", "The part that earned points", score, passed=True),
        GroupResult("failed", "The rest", 1 - score, passed=False),
    )
    verdict: Verdict = "accepted" if score == 1 else "wrong_answer" if score > 0 else "invalid"
    return _StoredAttempt(
        time, "an earlier submission", Result(problem=test.name, verdict=verdict, sandbox="", groups=groups)
    )
