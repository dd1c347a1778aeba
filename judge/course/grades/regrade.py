"""Compares a run's grades with those of the previous run in the same output directory."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from judge.course.csv_writer import encode_csv
from judge.course.grades.model import GradeStatus, StudentGrade, format_points, round_points
from judge.course.grades.records import StoredGrade
from judge.course.students.matching import AmbiguousMatchError, match_earlier_students
from judge.course.students.model import Student

_REASSIGNED_SUFFIX = " (previous run)"


class GradeChange(Struct, frozen=True):
    """A grade that differs between two runs. It is None in a run that did not include the student."""

    student_id: str
    before: StoredGrade | None
    after: StoredGrade | None


def match_previous_grades(
    students: Sequence[Student], previous_grades: Mapping[str, StoredGrade], keep_higher: bool
) -> dict[str, StoredGrade]:
    """Return `previous_grades` under the ids that their students have now, since a new roster can reassign ids.

    A grade that matches none of `students` keeps its id, with a suffix if someone else now has that id.

    Raises:
        AmbiguousMatchError: A grade that may have to be kept fits several students.
    """
    stored_grades = list(previous_grades.values())
    previous_students = [replace(grade.student or Student(""), id=key) for key, grade in previous_grades.items()]
    try:
        matches = match_earlier_students(students, previous_students)
    except AmbiguousMatchError as error:
        if keep_higher or any(grade.is_kept for grade in stored_grades):
            advice = "Use the previous run's roster, or grade into a new --out."
            raise AmbiguousMatchError(f"The previous run's grades cannot be kept. {error} {advice}") from None
        indices = {student: index for index, student in enumerate(previous_students)}
        matches = {index: indices[student] for index, student in enumerate(students) if student in indices}
    matched_grades = {students[index].id: stored_grades[previous_index] for index, previous_index in matches.items()}
    current_ids = {student.id for student in students}
    for index in set(range(len(stored_grades))) - set(matches.values()):
        student_id = previous_students[index].id
        matched_grades[student_id + _REASSIGNED_SUFFIX if student_id in current_ids else student_id] = stored_grades[
            index
        ]
    return matched_grades


def apply_previous_grades(
    grades: Iterable[StudentGrade], previous_grades: Mapping[str, StoredGrade], keep_higher: bool
) -> list[StudentGrade]:
    """Return `grades`, with a higher previous total restored where it must not go down.

    That is after a judge error, with `keep_higher`, and where an earlier run kept it. A manual grade or an excusal
    always wins.
    """
    return [
        _flag_reassigned_id(
            _apply_previous_grade(grade, previous_grades.get(grade.student.id), keep_higher),
            previous_grades.get(grade.student.id + _REASSIGNED_SUFFIX),
            keep_higher,
        )
        for grade in grades
    ]


def _flag_reassigned_id(grade: StudentGrade, previous_grade: StoredGrade | None, keep_higher: bool) -> StudentGrade:
    """Flag `grade` if `previous`, which has its id but other details, would have been kept."""
    if not (
        previous_grade and previous_grade.student and _apply_previous_grade(grade, previous_grade, keep_higher).is_kept
    ):
        return grade
    points, student = format_points(previous_grade.total), previous_grade.student.describe()
    flag = f"An earlier run gave {points} to {student}. That is not kept."
    return replace(grade, flags=(*grade.flags, flag))


def _apply_previous_grade(grade: StudentGrade, previous_grade: StoredGrade | None, keep_higher: bool) -> StudentGrade:
    if not previous_grade or previous_grade.total is None or not previous_grade.out_of:
        return grade
    previous_total = min(grade.out_of, round_points(previous_grade.total * grade.out_of / previous_grade.out_of))
    is_lower = grade.total is None or grade.total < previous_total
    if not is_lower or grade.status in (GradeStatus.MANUAL, GradeStatus.EXCUSED):
        return grade
    if keep_higher or previous_grade.is_kept:
        flag = "The higher grade of an earlier run is kept."
        return replace(grade, total=previous_total, flags=(*grade.flags, flag), is_kept=True)
    if grade.status is GradeStatus.JUDGE_ERROR:
        return replace(grade, total=previous_total, flags=(*grade.flags, "The earlier grade is retained."))
    return grade


def list_grade_changes(previous_grades: Mapping[str, StoredGrade], grades: Iterable[StudentGrade]) -> list[GradeChange]:
    """Return the changes of status or points, by student id. A first run has none."""
    current_grades = {grade.student.id: StoredGrade.from_grade(grade) for grade in grades}
    previous_grades = {student_id: grade for student_id, grade in previous_grades.items() if not grade.is_absent}
    changes = [
        GradeChange(student_id, previous_grades.get(student_id), current_grades.get(student_id))
        for student_id in sorted(previous_grades.keys() | current_grades.keys())
    ]
    return [change for change in changes if previous_grades and _has_changed(change)]


def _has_changed(change: GradeChange) -> bool:
    before, after = change.before, change.after
    return not (before and after and replace(before, is_kept=after.is_kept, student=after.student) == after)


def build_changes_csv(changes: Sequence[GradeChange]) -> bytes:
    """Return the content of `moved.csv`, which is empty if there are no `changes`."""
    header = ("student", "status_before", "total_before", "status", "total")
    rows = [(change.student_id, *_format_cells(change.before), *_format_cells(change.after)) for change in changes]
    return encode_csv([header, *rows]) if rows else b""


def _format_cells(grade: StoredGrade | None) -> tuple[str, str]:
    return (grade.status, format_points(grade.total)) if grade else ("", "")
