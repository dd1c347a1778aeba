"""The interface of an LMS adapter. To add an LMS, subclass `LmsAdapter` in a new module and list it in `registry`."""

from collections.abc import Sequence
from datetime import tzinfo
from typing import ClassVar

from msgspec import Struct

from judge.course.assignment.model import Assignment
from judge.course.students.matching import IdScope
from judge.course.students.model import Student
from judge.course.students.roster import Roster, build_roster, find_identity_columns
from judge.course.students.table import Table
from judge.course.uploads.archive import UploadedFile
from judge.course.uploads.model import Download
from judge.errors import UsageError


class GradebookError(UsageError):
    """No gradebook can be written that is sure to change only this assignment's grades, on the right scale."""

    def __init__(self, message: str, column_titles: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.column_titles = tuple(column_titles)  # the choices, if naming a column would resolve the error


class DownloadSource(Struct, frozen=True):
    """The input from which an adapter reads a download."""

    name: str  # of the directory or the file
    files: list[UploadedFile]
    is_archive: bool = False
    is_forced: bool = False  # the user named the format, so an adapter skips its plausibility checks
    roster: Roster | None = None
    assignment: Assignment | None = None
    zone: tzinfo | None = None  # of the times in the download, if the user stated it


class GradeColumn(Struct, frozen=True):
    """A gradebook column that holds one assignment's grades."""

    heading: str  # as the LMS imports it, with any id
    title: str  # the assignment's name. It is empty in an export that covers one assignment
    out_of: float | None
    index: int | None = None  # in the export; None for a new column


class GradebookRow(Struct, frozen=True):
    """A row to import."""

    student: Student
    cells: dict[str, str]  # the student's row in the export, by normalized title; empty if the export lacks them
    grade: str


class LmsAdapter:
    """Everything that is specific to one system: its download, roster, gradebook and feedback.

    Attributes:
        name: The value of `--format`.
        display_name: The system's name in messages.
        file_suffixes: The extensions of a download that is one file, and not a directory or an archive.
        id_scope: How the ids in its download relate to the ids of another system's roster.
        own_roster_id_scope: How they relate to the ids of its own roster.
        roster_id_scope: How the ids of its roster relate to those of any other list.
        download_id_titles: Normalized titles of a roster column that gives each student's id in the download.
        is_benchmark: Whether uploads are a model's completions: an empty one scores 0, and is no upload error.
        export_name: What the system calls the export that a gradebook is built from. Empty if it imports no grades.
        can_add_column: Whether an import can create a column.
        excused_grade: The cell value that excuses a student, if there is one.
        shares_group_feedback: Whether feedback on one member's upload may reach the rest of their group.
        upload_advice: Where, and in which order, to upload the gradebook and the feedback.
    """

    name: ClassVar[str]
    display_name: ClassVar[str]
    file_suffixes: ClassVar[tuple[str, ...]] = ()
    id_scope: ClassVar[IdScope] = IdScope.UNKNOWN
    own_roster_id_scope: ClassVar[IdScope] = IdScope.UNKNOWN
    roster_id_scope: ClassVar[IdScope] = IdScope.UNKNOWN
    download_id_titles: ClassVar[tuple[str, ...]] = ()
    is_benchmark: ClassVar[bool] = False
    export_name: ClassVar[str] = ""
    can_add_column: ClassVar[bool] = True
    excused_grade: ClassVar[str] = ""
    shares_group_feedback: ClassVar[bool] = False
    upload_advice: ClassVar[str] = ""

    @property
    def has_gradebook(self) -> bool:
        """Whether the system imports grades."""
        return bool(self.export_name)

    def read_download(self, source: DownloadSource) -> Download | None:
        """Return the uploads in `source`, or None if it is not this system's download."""
        raise NotImplementedError

    def recognizes_roster(self, table: Table) -> bool:
        """Return whether `table` is this system's export. It may hold only the first rows."""
        return False

    def read_roster(self, table: Table) -> Roster:
        """Return the students of a recognized `table`, or raise `ValueError` with the cause."""
        return build_roster(self.name, table, find_identity_columns(table))

    def list_grade_columns(self, export: Roster) -> list[GradeColumn]:
        """Return the columns of `export` that an import can write to."""
        return []

    def format_gradebook(
        self, export: Roster | None, column: GradeColumn, rows: Sequence[GradebookRow]
    ) -> list[list[str]]:
        """Return the table to import, header included. It holds `column`, and otherwise only identifies students."""
        raise NotImplementedError

    def list_import_warnings(self, gradebook: list[list[str]], previous_gradebook: list[list[str]]) -> list[str]:
        """Return reasons why the system may skip rows of `gradebook`, given the one that was written before."""
        return []

    def encode_feedback(self, file_name: str, text: str) -> bytes:
        """Return the contents of the feedback file `file_name`, one of the uploads' `feedback_name` values."""
        return text.encode()
