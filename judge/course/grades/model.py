"""Attempts, and the grades that the grading policy computes from them."""

import enum
from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict

from judge.course.assignment.model import format_points, round_points
from judge.course.students.model import Student
from judge.results.model import Result

__all__ = [
    "Attempt",
    "GradeStatus",
    "JudgedAttempt",
    "Lateness",
    "PendingAttempt",
    "ProblemGrade",
    "StudentGrade",
    "format_points",
    "list_flagged_grades",
    "round_points",
]


class GradeStatus(enum.StrEnum):
    """The state of a grade. The values are written to `grades.csv` and to the output directory's state."""

    GRADED = "graded"
    MANUAL = "manual"
    EXCUSED = "excused"
    MISSING = "missing"
    UNREADABLE = "unreadable"
    AMBIGUOUS = "ambiguous"
    JUDGE_ERROR = "judge_error"
    PENDING = "pending"

    @property
    def label(self) -> str:
        """The status as display text."""
        return self.replace("_", " ")


class Attempt(Struct, frozen=True, kw_only=True):
    """One submission by one student to one problem."""

    id: int  # chosen by the caller, and unique among the attempts that are graded together
    student_id: str  # the sender
    problem: str
    time: datetime | None = None  # a naive time is in the assignment's zone
    sequence: int = 0  # orders attempts of equal `time`; the files of one upload share both
    is_late: bool | None = None  # the LMS's own flag, used only if `time` or the due time is unknown
    is_draft: bool = False
    file_name: str = ""
    original_name: str = ""  # equal for the versions of one file, which an LMS may have renamed
    version: int = 0  # orders the attempts of one upload that have the same `original_name`


class PendingAttempt(Attempt, frozen=True, kw_only=True):
    """An attempt that has no result yet."""

    def with_result(self, result: Result, *, is_unreadable: bool = False, judge_failure: str = "") -> JudgedAttempt:
        """Return the judged form of this attempt."""
        return JudgedAttempt(**asdict(self), result=result, is_unreadable=is_unreadable, judge_failure=judge_failure)


class JudgedAttempt(Attempt, frozen=True, kw_only=True):
    """An attempt and its result."""

    result: Result
    is_unreadable: bool = False  # the upload held no code, so the result only says why
    judge_failure: str = ""  # the judge's error message, if `result` is an earlier one for the same code


class Lateness(Struct, frozen=True):
    """How late an attempt was, and what that costs. None means unknown."""

    is_late: bool | None = False
    days: int | None = None
    penalty: float = 0.0  # a fraction of the points earned
    flag: str = ""  # why staff should review it

    @property
    def label(self) -> str:
        """Display text: "2 days", "yes" or "unknown", and the empty string if on time."""
        if self.days:
            return "1 day" if self.days == 1 else f"{self.days} days"
        return {True: "yes", False: "", None: "unknown"}[self.is_late]


class ProblemGrade(Struct, frozen=True):
    """A student's grade on one problem."""

    problem: str
    status: GradeStatus
    points: float | None  # after the late penalty
    out_of: float
    attempt: JudgedAttempt | None = None  # the one that counts
    score: float = 0.0  # under the assignment's deductions, before the late penalty
    lateness: Lateness = Lateness()
    flag: str = ""  # why staff should review it


class StudentGrade(Struct, frozen=True):
    """A student's grade on an assignment. `total` is None if there is no grade, so that it never reads as zero."""

    student: Student
    status: GradeStatus
    total: float | None
    out_of: float
    parts: tuple[ProblemGrade, ...]
    flags: tuple[str, ...] = ()  # why staff should review it
    attempts: tuple[Attempt, ...] = ()  # all of the student's group, oldest first
    is_kept: bool = False  # `total` is an earlier, higher one that --keep-higher kept

    @property
    def counted_attempts(self) -> list[JudgedAttempt]:
        """The attempt that counts on each problem that has one."""
        return [part.attempt for part in self.parts if part.attempt]

    @property
    def lateness_label(self) -> str:
        """The distinct lateness labels of the parts, as display text."""
        return ", ".join(dict.fromkeys(part.lateness.label for part in self.parts if part.lateness.label))


def list_flagged_grades(grades: Iterable[StudentGrade]) -> list[StudentGrade]:
    """Return the grades that need review: those without a total first, and those with widely shared flags last."""
    flagged_grades = [grade for grade in grades if grade.flags]
    flag_counts = Counter(grade.flags for grade in flagged_grades)
    return sorted(flagged_grades, key=lambda grade: (grade.total is not None, flag_counts[grade.flags]))
