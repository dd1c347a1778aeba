"""A class list: the students in the rows of a table."""

import re
from collections.abc import Callable, Mapping

from msgspec import Struct

from judge.course.students.model import Student, normalize_identifier, normalize_title
from judge.course.students.table import Table

# The normalized titles that each field's column may have, in order of preference.
_FIELD_TITLES = {
    "id": "id studentid userid identifier",
    "number": "sisuserid orgdefinedid sid studentnumber studentno idnumber matriculationnumber matrikelnummer number",
    "login": "username sisloginid login loginid netid user",
    "email": "email emailaddress studentemail mail",
    "name": "fullname name studentname",
    "first_name": "firstname givenname forename first vorname",
    "last_name": "lastname surname familyname last nachname",
    "student": "student",
}
_SCIENTIFIC_NOTATION = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
_SPREADSHEET_NUMBER = re.compile(r'^="(.*)"$|^(\d+)[.,]0+$|^[\'#](.*)')  # ="007", 7.0, '007 and #007


class Roster(Struct, frozen=True):
    """The students of a plain list or of an LMS's export. Their ids are unique."""

    lms: str  # the name of the adapter that read it
    students: tuple[Student, ...]
    rows: tuple[tuple[str, ...], ...]  # of `table`, one for each student
    table: Table
    notes: tuple[str, ...] = ()  # for the instructor


def find_identity_columns(table: Table) -> dict[str, int]:
    """Return the index of the column that holds each field that the table has."""
    indices = {field: table.find_column(*titles.split()) for field, titles in _FIELD_TITLES.items()}
    columns = {field: index for field, index in indices.items() if index is not None}
    if "student" in columns:
        has_identifier = columns.keys() & {"id", "login", "number"}
        columns.setdefault("name" if has_identifier else "id", columns["student"])
    return columns


def build_roster(
    lms: str, table: Table, columns: Mapping[str, int], parse_id: Callable[[str], str] | None = None
) -> Roster:
    """Read one student from each row of `table`.

    Args:
        lms: The adapter's name.
        table: The parsed file.
        columns: The index of each field's column, as from `find_identity_columns`.
        parse_id: Extracts the id from its cell. A row for which it returns "" is skipped. By default, a row without
            an id takes its login, number, email or name as the id.

    Raises:
        ValueError: Two students share an id, a spreadsheet has corrupted one, or there are no students.
    """
    entries: dict[str, tuple[Student, tuple[str, ...]]] = {}
    for line_number, row in zip(table.line_numbers, table.rows, strict=True):
        cells = {field: row[index] for field, index in columns.items()}
        student_id, login, number, email = (
            _parse_identifier(cells.get(field, ""), line_number) for field in ("id", "login", "number", "email")
        )
        name = _join_name(cells)
        student_id = parse_id(student_id) if parse_id else student_id or login or number or email or name
        if not normalize_title(student_id):
            continue
        student = Student(student_id, name, login, email or (student_id if "@" in student_id else ""), number)
        first_student, first_row = entries.setdefault(normalize_identifier(student_id), (student, row))
        # A student may be listed once for each section, but two rows known only by one name may be two people.
        if first_student != student or (student_id == name and first_row != row):
            raise ValueError(
                f"line {line_number} gives the id {student_id!r} to a second student: "
                f"{first_student.describe()} and {student.describe()}"
            )
    if not entries:
        raise ValueError("it lists no students")
    students, rows = zip(*entries.values(), strict=True)
    return Roster(lms, students, rows, table)


def _parse_identifier(cell: str, line_number: int) -> str:
    """Return `cell` without the markup that protects a number from a spreadsheet."""
    if _SCIENTIFIC_NOTATION.fullmatch(cell):
        raise ValueError(f"line {line_number}: a spreadsheet has rounded an id to {cell}. Export the file again")
    return _SPREADSHEET_NUMBER.sub(r"\1\2\3", cell)


def _join_name(cells: Mapping[str, str]) -> str:
    """Return the full name. Beside only a first or a last name, a "Name" column holds the other half."""
    first_name, name, last_name = (cells.get(field, "") for field in ("first_name", "name", "last_name"))
    if "first_name" in cells and "last_name" in cells and (first_name or last_name):
        name = ""
    return " ".join(f"{first_name} {name} {last_name}".split())
