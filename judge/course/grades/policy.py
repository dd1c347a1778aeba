"""The grading policy: from an assignment and judged attempts to grades. It runs and reads nothing.

The batch grader, the site and the Gradescope autograder all compute their grades here.
"""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from judge.course.assignment.late_policy import LatePolicy, convert_to_utc, count_days_late, include_final_minute
from judge.course.assignment.model import Assignment, format_points, round_points
from judge.course.grades.model import Attempt, GradeStatus, Lateness, ProblemGrade, StudentGrade
from judge.course.grades.problem_grade import compute_problem_grade, is_answer, is_earlier, is_ordered, is_unusable
from judge.course.students.model import Student
from judge.errors import UsageError

__all__ = ["GradingPolicy", "is_answer", "validate_student_names"]

# A student's status is the first of these that any of their problems has.
_STATUS_PRECEDENCE = (
    GradeStatus.PENDING,
    GradeStatus.JUDGE_ERROR,
    GradeStatus.AMBIGUOUS,
    GradeStatus.UNREADABLE,
    GradeStatus.MANUAL,
    GradeStatus.GRADED,
    GradeStatus.MISSING,
)
_UNKNOWN_TIME = datetime.min.replace(tzinfo=UTC)


def validate_student_names(assignment: Assignment, student_ids: Mapping[str, str]) -> None:
    """Raise `UsageError` if the assignment gives one student two manual grades or two groups, under any names."""
    manual_ids = [student_ids[name] for name in assignment.manual if name in student_ids]
    member_ids = [member_id for group in assignment.groups for member_id in _resolve_names(group, student_ids)]
    for description, ids in ("two manual grades", manual_ids), ("two groups", member_ids):
        if duplicates := [student_id for student_id, count in Counter(ids).items() if count > 1]:
            raise UsageError(f"The assignment gives {description} to {duplicates[0]!r}. Keep one.")


class GradingPolicy:
    """An assignment's rules, applied to one class."""

    def __init__(
        self,
        assignment: Assignment,
        student_ids: Mapping[str, str],
        *,
        due_overrides: Mapping[str, datetime] | None = None,
        groups: Iterable[Iterable[str]] = (),
        skip_unanswered: bool = False,
    ) -> None:
        """Resolve the assignment's per-student exceptions.

        Args:
            assignment: The parsed assignment file.
            student_ids: The `Student.id` for each of `assignment.student_names`. A name left out is ignored.
            due_overrides: Due times by student id that come from the LMS and replace `assignment.due`.
            groups: Groups of student ids that come from the LMS. They are merged with the assignment's own.
            skip_unanswered: Whether to grade each student only on the problems that they attempted.
        """
        self.assignment = assignment
        self._skip_unanswered = skip_unanswered
        self._excused_ids = _resolve_names(assignment.excused, student_ids)
        self._manual = {student_ids[name]: grade for name, grade in assignment.manual.items() if name in student_ids}
        self._groups = _merge_groups([*(_resolve_names(group, student_ids) for group in assignment.groups), *groups])
        self._due_times = {
            student_id: include_final_minute(convert_to_utc(due, assignment.zone))
            for student_id, due in (due_overrides or {}).items()
        }
        for name, extension in assignment.extensions.items():
            if name in student_ids:
                due = extension.astimezone(UTC)
                self._due_times[student_ids[name]] = max(due, self._due_times.get(student_ids[name], due))

    def get_group(self, student_id: str) -> frozenset[str]:
        """Return the ids of the students who share `student_id`'s attempts, that one included."""
        return self._groups.get(student_id) or frozenset([student_id])

    def get_due_time(self, student_id: str) -> datetime | None:
        """Return the student's due time in UTC, under the longest extension in their group."""
        if not self.assignment.due:
            return None
        default_due = self.assignment.due.astimezone(UTC)
        return max(self._due_times.get(member_id, default_due) for member_id in self.get_group(student_id))

    def compute_lateness(self, student_id: str, time: datetime | None, is_late: bool | None = None) -> Lateness:
        """Return the lateness of work sent at `time`. If a time is unknown, rely on the LMS's flag `is_late`."""
        zone, late_policy, due = self.assignment.zone, self.assignment.late, self.get_due_time(student_id)
        if due and time:
            time, late_policy = convert_to_utc(time, zone), late_policy or LatePolicy()
            if time - due <= timedelta(minutes=late_policy.grace_minutes):
                return Lateness()
            return Lateness(True, count_days_late(due, time, zone), late_policy.compute_penalty(due, time, zone))
        if not late_policy or is_late is False:
            return Lateness(bool(is_late))
        if is_late is None:
            return Lateness(None, flag="Whether it was late is unknown, so nothing was deducted.")
        if due and self.assignment.due and due > self.assignment.due:
            return Lateness(None, flag="It is marked late, but may be within the extension, so nothing was deducted.")
        penalty_label = "only the flat penalty" if late_policy.flat else "no penalty"
        flag = "" if late_policy.is_flat else f"It is marked late, but not by how much, so {penalty_label} applies."
        return Lateness(True, penalty=late_policy.flat, flag=flag)

    def compute_grades(self, students: Iterable[Student], attempts: Iterable[Attempt]) -> list[StudentGrade]:
        """Return a grade for each of `students`, from the whole class's `attempts` in any order."""
        attempts_by_group = defaultdict(list)
        for attempt in attempts:
            attempts_by_group[self.get_group(attempt.student_id)].append(attempt)
        return [self.compute_grade(student, attempts_by_group[self.get_group(student.id)]) for student in students]

    def compute_grade(self, student: Student, attempts: Iterable[Attempt]) -> StudentGrade:
        """Return the grade of `student`, from the `attempts` of their whole group in any order."""
        attempts = self._sort_attempts(attempts)
        manual_grade = self._manual.get(student.id, {})
        parts = self._grade_problems(student.id, attempts, manual_grade if isinstance(manual_grade, dict) else {})
        grade = _build_grade(student, parts, attempts)
        if student.id in self._excused_ids:
            return replace(grade, status=GradeStatus.EXCUSED, total=None, flags=())
        if not isinstance(manual_grade, dict):
            flag = _describe_excess(manual_grade, grade.out_of)
            flags = (flag,) if flag else ()
            return replace(grade, status=GradeStatus.MANUAL, total=round_points(manual_grade), flags=flags)
        return grade

    def compute_group_grade(self, student: Student, attempts: Iterable[Attempt]) -> StudentGrade:
        """Return the grade that `attempts` earn for the group of `student`, without any manual grade or excusal."""
        attempts = self._sort_attempts(attempts)
        parts = self._grade_problems(student.id, attempts, {})
        return _build_grade(student, parts, attempts)

    def _sort_attempts(self, attempts: Iterable[Attempt]) -> tuple[Attempt, ...]:
        """Return the attempts at the assignment's problems, oldest first, with their times in UTC."""
        problems, zone = self.assignment.problems, self.assignment.zone
        converted_attempts = [
            replace(attempt, time=attempt.time and convert_to_utc(attempt.time, zone))
            for attempt in attempts
            if attempt.problem in problems
        ]
        converted_attempts.sort(key=lambda attempt: (attempt.time or _UNKNOWN_TIME, attempt.sequence, attempt.id))
        return tuple(converted_attempts)

    def _grade_problems(
        self, student_id: str, attempts: Sequence[Attempt], manual_points: Mapping[str, float]
    ) -> tuple[ProblemGrade, ...]:
        """Return the student's grade on each problem. `manual_points` override the computed ones."""
        compute_lateness = functools.partial(self._compute_attempt_lateness, student_id)
        grades = []
        for part in self.assignment.parts:
            problem_attempts = [attempt for attempt in attempts if attempt.problem == part.problem]
            if self._skip_unanswered and attempts and not problem_attempts:
                continue
            grade = compute_problem_grade(part, problem_attempts, self.assignment.counted_attempt, compute_lateness)
            if (points := manual_points.get(part.problem)) is not None:
                grade = ProblemGrade(
                    part.problem, GradeStatus.MANUAL, round_points(points), grade.out_of, grade.attempt
                )
                grade = replace(grade, flag=_describe_excess(points, grade.out_of))
            grades.append(grade)
        return tuple(grades)

    def _compute_attempt_lateness(self, student_id: str, attempt: Attempt) -> Lateness:
        return self.compute_lateness(student_id, attempt.time, attempt.is_late)


def _resolve_names(names: Iterable[str], student_ids: Mapping[str, str]) -> set[str]:
    return {student_ids[name] for name in names if name in student_ids}


def _merge_groups(groups: Iterable[Iterable[str]]) -> dict[str, frozenset[str]]:
    """Return each member's group, after merging the groups that share a member."""
    groups_by_member: dict[str, frozenset[str]] = {}
    for group in map(frozenset, groups):
        merged_group = group.union(*{groups_by_member[member] for member in group if member in groups_by_member})
        groups_by_member.update(dict.fromkeys(merged_group, merged_group))
    return groups_by_member


def _build_grade(student: Student, parts: tuple[ProblemGrade, ...], attempts: tuple[Attempt, ...]) -> StudentGrade:
    """Combine the grades of the problems into the grade of `student`."""
    status = min((part.status for part in parts), key=_STATUS_PRECEDENCE.index)
    total, out_of = _compute_total(parts, attempts), round_points(sum(part.out_of for part in parts))
    return StudentGrade(student, status, total, out_of, parts, _collect_flags(parts), attempts)


def _compute_total(parts: Sequence[ProblemGrade], attempts: Sequence[Attempt]) -> float | None:
    """Return the sum of the parts' points, or None if it would count an unresolved problem as zero.

    A total that the student had before answering that problem is retained, and so is one from uploads other than an
    unreadable one.
    """
    graded_problems = {part.problem for part in parts if part.points is not None}
    graded_attempts = [attempt for attempt in attempts if attempt.problem in graded_problems]
    for part in parts:
        if part.points is not None or part.status is GradeStatus.MISSING:
            continue
        problem_attempts = [attempt for attempt in attempts if attempt.problem == part.problem]
        if first_answer := next((attempt for attempt in problem_attempts if not is_unusable(attempt)), None):
            has_earlier_total = any(is_earlier(attempt, first_answer) for attempt in graded_attempts)
        else:
            has_earlier_total = any(is_ordered(attempt, problem_attempts[0]) for attempt in graded_attempts)
        if not has_earlier_total:
            return None
    return round_points(sum(part.points or 0 for part in parts)) if graded_problems else None


def _collect_flags(parts: Sequence[ProblemGrade]) -> tuple[str, ...]:
    """Return the parts' flags, each prefixed with its problem id unless every part has the same one."""
    if parts[0].flag and all(part.flag == parts[0].flag for part in parts):
        return (parts[0].flag,)
    return tuple(f"{part.problem}: {part.flag}" for part in parts if part.flag)


def _describe_excess(points: float, out_of: float) -> str:
    """Flag a manual grade above the maximum, which only an assignment stored by an earlier release can hold."""
    if round_points(points) <= out_of:
        return ""
    return f"The manual grade is {format_points(points)}, out of {format_points(out_of)}."
