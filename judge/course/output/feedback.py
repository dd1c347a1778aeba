"""A student's feedback as plain text. It is built from results alone, which hold nothing of a hidden case."""

import hashlib
from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace
from pathvalidate import sanitize_filename

from judge.course.assignment.model import Assignment
from judge.course.grades.model import GradeStatus, ProblemGrade, StudentGrade, format_points, round_points
from judge.course.students.model import Student
from judge.rendering.result_view import ResultContext
from judge.rendering.text import render_result_text
from judge.util.text import escape_control_characters

_MAX_STEM_BYTES = 100
_STATUS_MESSAGES = {
    GradeStatus.EXCUSED: "You are excused from this assignment.",
    GradeStatus.MISSING: "Nothing was submitted.",
    GradeStatus.UNREADABLE: "Not graded yet: your submission could not be read.",
    GradeStatus.AMBIGUOUS: "Not graded yet: it is not clear which submission should count.",
    GradeStatus.JUDGE_ERROR: "Not graded yet: the judge failed. This is not caused by your code.",
    GradeStatus.PENDING: "Not graded yet: your submission is in the queue.",
}


def build_feedback(assignment: Assignment, grade: StudentGrade) -> str:
    """Return the text of a student's feedback file."""
    lines = [" - ".join(filter(None, (assignment.title, grade.student.name or grade.student.id)))]
    if grade.total is None:
        lines.append(_STATUS_MESSAGES[grade.status])
    else:
        lines.append(f"Total: {format_points(grade.total)} of {format_points(grade.out_of)}")
        if grade.total != round_points(sum(part.points or 0 for part in grade.parts)):
            lines.append("Your instructor set this total, or kept it from an earlier grading run.")
    if grade.status not in (GradeStatus.MISSING, GradeStatus.EXCUSED):
        for part in grade.parts:
            lines += ["", _format_problem_heading(part), *describe_counted_attempt(part)]
    return escape_control_characters("\n".join(lines)) + "\n"


def build_group_feedback(assignment: Assignment, grade: StudentGrade, group_name: str) -> str:
    """Return the text of a file that every member receives. `grade` must hold no member's own exception."""
    text = build_feedback(assignment, replace(grade, student=Student(group_name or "Your group")))
    return f"{text}\nThis is the result of your group's work. Your own grade is in the gradebook.\n"


def _format_problem_heading(part: ProblemGrade) -> str:
    if part.points is None:
        return f"{part.problem}: {_STATUS_MESSAGES[part.status]}"
    suffix = ", set by your instructor" if part.status is GradeStatus.MANUAL else ""
    return f"{part.problem}: {format_points(part.points)} of {format_points(part.out_of)}{suffix}"


def describe_counted_attempt(part: ProblemGrade) -> list[str]:
    """Return the late penalty, the file name and the result of the attempt that counts, if there is one to show."""
    attempt, lateness = part.attempt, part.lateness
    # A judge error's message may quote the problem's code.
    if not attempt or part.status is GradeStatus.AMBIGUOUS or attempt.result.verdict == "judge_error":
        return []
    lines = [f"File: {attempt.file_name}", render_result_text(attempt.result, ResultContext.FEEDBACK)]
    if lateness.penalty:
        heading = f"Late by {lateness.label}" if lateness.days else "Late"
        lines.insert(0, f"{heading}: {format_points(lateness.penalty * 100)}% off.")
    return lines


def build_file_names(student_ids: Iterable[str]) -> dict[str, str]:
    """Return a file name for each student id that is valid and unique on every file system."""
    stems = {student_id: _sanitize_stem(student_id) for student_id in student_ids}
    stem_counts = Counter(stem.casefold() for stem in stems.values())
    for student_id, stem in stems.items():
        if stem != student_id or stem_counts[stem.casefold()] > 1:
            stems[student_id] = f"{stem}-{hashlib.blake2b(student_id.encode(), digest_size=4).hexdigest()}"
    return {student_id: f"{stem}.txt" for student_id, stem in stems.items()}


def _sanitize_stem(student_id: str) -> str:
    """Return `student_id` as a valid file name that does not start with a dot, which would hide the file."""
    return sanitize_filename(student_id.lstrip("."), "_", max_len=_MAX_STEM_BYTES).lstrip(".")
