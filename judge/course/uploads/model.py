"""The contents of a download, independent of the system that produced it."""

from datetime import datetime

from msgspec import Struct

from judge.course.students.model import Student
from judge.course.uploads.archive import UploadedFile


class Upload(Struct, frozen=True):
    """The files that one student or one group submitted at one time, under their own names."""

    student: Student
    files: list[UploadedFile]
    time: datetime | None = None  # naive if the download states no time zone
    is_late: bool | None = None  # the LMS's own flag
    is_draft: bool = False
    is_optional: bool = False  # it may be the instructor's file, so it is skipped unless it holds an answer
    partners: tuple[Student, ...] = ()  # the other members of the group
    group_name: str = ""
    feedback_name: str = ""  # the file name under which the LMS accepts feedback on this upload
    problem: str = ""  # if the download names it
    assignment_name: str = ""  # if the download can hold several assignments
    location: str = ""  # for messages, such as "line 12"

    @property
    def students(self) -> tuple[Student, ...]:
        """The sender and the partners."""
        return (self.student, *self.partners)


class Download(Struct, frozen=True):
    """A class's uploads. The dictionaries are keyed by `Student.id`."""

    uploads: list[Upload]
    skipped_names: list[str] = []  # files or lines that belong to no student
    due_overrides: dict[str, datetime] = {}  # extensions and overrides granted in the LMS
    flags: dict[str, str] = {}  # why staff should review a student
    notes: list[str] = []  # for the instructor
