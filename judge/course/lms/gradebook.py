"""Builds the file that an LMS imports, such that it changes this assignment's grades and nothing else.

Only one column is written, on that column's scale. A student without a total gets no row, because a blank cell would
clear a grade and a copied one could revert a newer grade.
"""

import csv
import io
import re
from collections.abc import Sequence

from msgspec import Struct

from judge.course.assignment.model import Assignment, format_points, round_points
from judge.course.csv_writer import encode_csv
from judge.course.grades.model import GradeStatus, StudentGrade
from judge.course.input_parsing import parse_optional_number
from judge.course.lms.base import GradebookError, GradebookRow, GradeColumn, LmsAdapter
from judge.course.lms.registry import get_adapter
from judge.course.students.matching import IdScope, describe_students, match_students
from judge.course.students.model import Student, normalize_identifier, normalize_title
from judge.course.students.roster import Roster

__all__ = ["Gradebook", "GradebookError", "build_gradebook", "find_default_heading", "find_grade_column"]

_SUBTITLE_SEPARATOR = re.compile(r": | [-\u2013\u2014] ")


class Gradebook(Struct, frozen=True):
    """A CSV file to import, and what the instructor should know before importing it."""

    content: bytes
    notes: list[str]


class _ExportRow(Struct, frozen=True):
    """A student's row in an export."""

    student: Student
    cells: dict[str, str]  # by normalized title
    current_grade: str


def find_grade_column(export: Roster, title: str) -> GradeColumn | None:
    """Return the column of `export` that `title` names, or None if none does.

    Raises:
        GradebookError: `title` names several columns.
    """
    columns = get_adapter(export.lms).list_grade_columns(export)
    if len(columns) == 1 and not columns[0].title:
        return columns[0]
    for normalize in normalize_identifier, normalize_title:
        matching_columns = [
            column for column in columns if normalize(title) in map(normalize, (column.title, column.heading))
        ]
        # Without punctuation, "HW 1.1" would equal "HW 11".
        matching_columns = [
            column
            for column in matching_columns
            if _list_numbers(title) in map(_list_numbers, (column.title, column.heading))
        ]
        if len(matching_columns) > 1:
            headings = [column.heading for column in matching_columns]
            raise GradebookError(f"{title!r} names several columns: {'; '.join(headings)}.", headings)
        if matching_columns and normalize(title):
            return matching_columns[0]
    return None


def find_default_heading(export: Roster, title: str) -> str:
    """Return the heading of the only column of `export`, or "" if there are several or `title` contradicts it.

    An empty `title` contradicts nothing, and "Lab 3" agrees with "Lab 3: DenseNet".
    """
    columns = get_adapter(export.lms).list_grade_columns(export)
    if len(columns) != 1 or not columns[0].title:
        return ""
    main_title = _SUBTITLE_SEPARATOR.split(columns[0].title)[0]
    return columns[0].heading if normalize_identifier(title) in ("", normalize_identifier(main_title)) else ""


def _list_numbers(title: str) -> list[str]:
    return "".join(character if character.isdigit() else " " for character in normalize_identifier(title)).split()


def build_gradebook(
    lms_name: str,
    assignment: Assignment,
    grades: Sequence[StudentGrade],
    exports: Sequence[Roster] = (),
    *,
    column: str = "",
    allow_new_column: bool = False,
    previous_gradebook: bytes = b"",
    id_scope: IdScope | None = None,
) -> Gradebook:
    """Return the file that gives `grades` to the students in `exports`.

    Args:
        lms_name: The name of an adapter that has a gradebook.
        assignment: The assignment. Its `column`, or else its title, names the column.
        grades: The students' grades.
        exports: That LMS's exports, such as one for each section. A later row replaces an earlier one with its id.
        column: A column's title or heading, in place of the assignment's.
        allow_new_column: Whether the assignment may be new to the LMS. A column is then added if none fits, and a
            student who is in no export gets a row from their login or number.
        previous_gradebook: The file last written for this assignment, to detect an export that is too old.
        id_scope: How the ids in `grades` relate to those in `exports`. By default they come from another list.

    Raises:
        GradebookError: The column or its scale is unknown, or nobody matches.
        AmbiguousMatchError: A row fits several students.
    """
    adapter = get_adapter(lms_name)
    is_other_system = not adapter.has_gradebook or any(export.lms != adapter.name for export in exports)
    if is_other_system or not (adapter.can_add_column if allow_new_column else exports):
        raise GradebookError(f"{adapter.display_name}'s {adapter.export_name} for this assignment is required.")
    title = column or assignment.column or assignment.title
    export, grade_column = _select_column(adapter, assignment, exports, title, allow_new_column)
    export_rows = _list_export_rows(exports, grade_column)
    students = [grade.student for grade in grades]
    matches = match_students([row.student for row in export_rows], students, id_scope or adapter.roster_id_scope)
    if not (matches or allow_new_column):
        raise GradebookError(f"Nobody in the {adapter.export_name} has the login, email, number or name of a student.")

    rows, changed_count = [], 0
    for row_index, grade_index in sorted(matches.items()):
        row, cell = export_rows[row_index], _format_grade(adapter, grades[grade_index], grade_column)
        is_excused_in_lms = adapter.excused_grade and row.current_grade.upper() == adapter.excused_grade
        if cell and not is_excused_in_lms:
            rows.append(GradebookRow(row.student, row.cells, cell))
            changed_count += parse_optional_number(row.current_grade) not in (None, parse_optional_number(cell))
    omitted_students = []
    for grade in (grades[index] for index in sorted(set(range(len(grades))) - set(matches.values()))):
        cell = _format_grade(adapter, grade, grade_column)
        if cell and allow_new_column and (grade.student.login or grade.student.number):
            rows.append(GradebookRow(grade.student, {}, cell))
        elif cell:
            omitted_students.append(grade.student)

    table = adapter.format_gradebook(export, grade_column, rows)
    notes = _describe_gradebook(assignment, grade_column, changed_count, omitted_students)
    notes += [adapter.upload_advice, *adapter.list_import_warnings(table, _parse_csv(previous_gradebook))]
    return Gradebook(encode_csv(table), list(filter(None, notes)))


def _select_column(
    adapter: LmsAdapter, assignment: Assignment, exports: Sequence[Roster], title: str, allow_new_column: bool
) -> tuple[Roster | None, GradeColumn]:
    """Return the newest export that has the column called `title`, and that column; or else a new column."""
    for export in reversed(exports):
        if column := find_grade_column(export, title):
            if not column.out_of:
                raise GradebookError(
                    f"The {adapter.export_name} does not give the maximum points of {column.heading!r}. "
                    "Grade that assignment in points, and export it again."
                )
            return export, column
    if allow_new_column:
        title = title or " + ".join(assignment.problems)
        return (exports[-1] if exports else None), GradeColumn(title, title, assignment.points)
    headings = list(
        dict.fromkeys(column.heading for export in exports for column in adapter.list_grade_columns(export))
    )
    problem = f"No column is called {title!r}" if title else "The assignment has no title that names a column"
    raise GradebookError(f"{problem}. The columns of grades are: {'; '.join(headings) or 'none'}.", headings)


def _list_export_rows(exports: Sequence[Roster], column: GradeColumn) -> list[_ExportRow]:
    rows = {}
    for export in exports:
        export_column = None if column.index is None else find_grade_column(export, column.heading)
        for student, row in zip(export.students, export.rows, strict=True):
            current_grade = row[export_column.index] if export_column and export_column.index is not None else ""
            cells = dict(zip(export.table.titles, row, strict=True))
            rows[normalize_identifier(student.id)] = _ExportRow(student, cells, current_grade)
    return list(rows.values())


def _format_grade(adapter: LmsAdapter, grade: StudentGrade, column: GradeColumn) -> str:
    """Return the cell for `grade` on the column's scale, or "" if there is nothing to import."""
    if grade.status is GradeStatus.EXCUSED:
        return adapter.excused_grade
    if grade.total is None or not (grade.out_of and column.out_of):
        return ""
    return format_points(round_points(grade.total * column.out_of / grade.out_of))


def _describe_gradebook(
    assignment: Assignment, column: GradeColumn, changed_count: int, omitted_students: Sequence[Student]
) -> list[str]:
    action = "adds" if column.index is None else "fills in"
    changes = f", and changes {changed_count} of the grades already in it" if changed_count else ""
    notes = [f"The gradebook {action} the column {column.heading!r}{changes}."]
    if column.out_of != assignment.points:
        notes.append(
            f"Totals are scaled from {format_points(assignment.points)} points to the column's "
            f"{format_points(column.out_of)}."
        )
    if omitted_students:
        notes.append(f"These students have a grade but no row in the export: {describe_students(omitted_students)}.")
    return notes


def _parse_csv(content: bytes) -> list[list[str]]:
    try:
        return list(csv.reader(io.StringIO(content.decode(errors="replace"))))
    except csv.Error:
        return []
