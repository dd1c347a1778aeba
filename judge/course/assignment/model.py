"""An assignment: problems and points, deadlines, and per-student exceptions."""

import enum
from datetime import UTC, datetime, tzinfo
from decimal import ROUND_HALF_UP, Decimal

from msgspec import Struct

from judge.course.assignment.late_policy import LatePolicy

_POINT_PRECISION = Decimal("0.01")


def round_points(points: float) -> float:
    """Round `points` to two decimals, halves up, ignoring binary floating-point error: 2.675 becomes 2.68."""
    return float(Decimal(f"{points:.9f}").quantize(_POINT_PRECISION, ROUND_HALF_UP))


def format_points(points: float | None) -> str:
    """Format `points` with at most two decimals and no trailing zeros. None becomes the empty string."""
    return "" if points is None else f"{round_points(points):.2f}".rstrip("0").rstrip(".")


class CountedAttempt(enum.StrEnum):
    """Which of a student's attempts at a problem gives the grade."""

    LATEST = "latest"
    BEST = "best"


class AssignmentProblem(Struct, frozen=True):
    """One problem of an assignment. `deductions` includes the assignment-wide ones and `accept_float32`."""

    problem: str
    points: float = 1.0
    deductions: dict[str, float] = {}


class Assignment(Struct, frozen=True, kw_only=True):
    """A parsed assignment file. Times are aware, and student names are normalized but not yet resolved to ids."""

    title: str = ""
    parts: tuple[AssignmentProblem, ...]
    column: str = ""  # the gradebook column, if it differs from the title
    zone: tzinfo | None = None  # applies to naive times, and defines calendar days
    release: datetime | None = None
    due: datetime | None = None
    attempts: int | None = None  # the limit for each problem, on the server
    counted_attempt: CountedAttempt = CountedAttempt.LATEST
    late: LatePolicy | None = None
    extensions: dict[str, datetime] = {}
    excused: frozenset[str] = frozenset()
    manual: dict[str, float | dict[str, float]] = {}  # a total, or points by problem id
    groups: tuple[tuple[str, ...], ...] = ()

    @property
    def problems(self) -> list[str]:
        """The problem ids, in the file's order."""
        return [part.problem for part in self.parts]

    @property
    def points(self) -> float:
        """The maximum total."""
        return round_points(sum(round_points(part.points) for part in self.parts))

    @property
    def last_due(self) -> datetime | None:
        """The end of the longest extension, or else the due time."""
        return self.due and max([self.due, *self.extensions.values()], key=lambda time: time.astimezone(UTC))

    @property
    def closes(self) -> datetime | None:
        """The time after which nobody's work earns points, if the late policy sets one."""
        return self.late.compute_closing_time(self.last_due, self.zone) if self.late and self.last_due else None

    @property
    def student_names(self) -> set[str]:
        """Every student name that occurs in the file."""
        return {*self.extensions, *self.excused, *self.manual, *(name for group in self.groups for name in group)}

    def get_deductions(self, problem: str) -> dict[str, float]:
        """Return the deductions by pitfall id for `problem`, or none if it is not in the assignment."""
        return next((part.deductions for part in self.parts if part.problem == problem), {})
