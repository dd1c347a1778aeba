"""Builds `grades.csv`."""

from collections.abc import Sequence

from judge.course.assignment.model import Assignment
from judge.course.csv_writer import encode_csv
from judge.course.grades.model import GradeStatus, ProblemGrade, StudentGrade, format_points

_IDENTITY_FIELDS = ("name", "login", "email", "number")


def build_grades_csv(assignment: Assignment, grades: Sequence[StudentGrade]) -> bytes:
    """Return one row for each student. A problem has two columns: its points, and its verdict with the pitfall ids."""
    identity_fields = [field for field in _IDENTITY_FIELDS if any(getattr(grade.student, field) for grade in grades)]
    problems = assignment.problems
    problem_titles = [title for problem in problems for title in (problem, f"{problem} result")]
    rows = [["student", *identity_fields, "status", "total", "out_of", *problem_titles, "late", "notes"]]
    for grade in grades:
        parts = {part.problem: part for part in grade.parts}
        rows.append(
            [
                grade.student.id,
                *(getattr(grade.student, field) for field in identity_fields),
                *(grade.status, format_points(grade.total), format_points(grade.out_of)),
                *(cell for problem in problems for cell in _format_problem_cells(parts.get(problem))),
                grade.lateness_label,
                " ".join(grade.flags),
            ]
        )
    return encode_csv(rows)


def _format_problem_cells(part: ProblemGrade | None) -> tuple[str, str]:
    if part and part.attempt and part.status is GradeStatus.GRADED:
        return format_points(part.points), " ".join([part.attempt.result.verdict, *part.attempt.result.pitfalls])
    return (format_points(part.points), part.status) if part else ("", "")
