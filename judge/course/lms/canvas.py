"""Canvas: the downloads of assignments and of quizzes, the gradebook export, and re-uploaded feedback."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import override

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from judge.course.assignment.model import format_points
from judge.course.input_parsing import parse_optional_number
from judge.course.lms.base import DownloadSource, GradebookRow, GradeColumn, LmsAdapter
from judge.course.lms.file_names import MatchedEntry, match_entries
from judge.course.students.matching import IdScope, names_agree
from judge.course.students.model import Student, normalize_title
from judge.course.students.roster import Roster, build_roster, find_identity_columns
from judge.course.students.table import Table
from judge.course.uploads.archive import UploadedFile
from judge.course.uploads.model import Download, Upload
from judge.errors import UsageError
from judge.util.files import create_zip

# {name}[_LATE]_{user id}_{attachment id}_{file}. A text or URL submission has no attachment id.
_SUFFIX = r"(?:_(?P<attachment>\d{1,30})|(?=_(?:text|link)\.html$))_(?P<file>.+)"
_ASSIGNMENT_FILE = re.compile(
    rf"(?:(?:LATE_)?(?P<anonymous>anon_[A-Za-z0-9]{{5}})|(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>\d+)){_SUFFIX}"
)
_NUMBERED_GROUP_FILE = re.compile(rf"(?P<name>.*?_\d+)(?P<late>)_(?P<id>\d+){_SUFFIX}")
# A group's name may end in several short numbers, as in "project_2027_1". Only a roster shows where it ends.
_MULTI_NUMBER_GROUP_FILES = [
    re.compile(rf"(?P<name>(?:(?!_\d+_\d+_).)*(?:_\d{{1,4}}){{{count}}})(?P<late>_LATE)?_(?P<id>\d+){_SUFFIX}")
    for count in (2, 3)
]
# The name excludes an assignment's two ids, since a student's own file name may contain "_question_".
_QUIZ_FILE = re.compile(
    r"(?P<name>(?:(?!_\d+_\d+_).)*?)(?P<id>\d{1,40})_question_\d+_(?P<attachment>\d{1,30})_(?P<file>.+)"
)
_UNIQUE_NAME_SUFFIX = re.compile(r"-(\d+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)")
_COLUMN_HEADING = re.compile(r"(?P<title>.+?) ?\((?P<id>\d+)\)", re.DOTALL)
_FEEDBACK_SUFFIXES = (".py", ".txt", ".ipynb", ".zip")  # in order of preference
_MAX_GROUP_NUMBER_LENGTH = 3


class _Attachment(Struct, frozen=True):
    """One entry of a download, parsed."""

    student: Student
    id: int  # 0 for a text or URL submission
    is_late: bool | None
    files: list[UploadedFile]
    feedback_prefix: str = ""


class CanvasAdapter(LmsAdapter):
    """Canvas. Its file names carry the user id and a late flag, but no time."""

    name = "canvas"
    display_name = "Canvas"
    id_scope = IdScope.SEPARATE
    own_roster_id_scope = IdScope.SHARED
    export_name = "gradebook export"
    excused_grade = "EX"
    shares_group_feedback = True
    upload_advice = "In Canvas, import the gradebook under Grades > Import, before or after re-uploading feedback."

    @override
    def read_download(self, source: DownloadSource) -> Download | None:
        is_canvas_roster = source.roster is not None and source.roster.lms == self.name
        roster_students = (
            {student.id: student for student in source.roster.students} if source.roster and is_canvas_roster else {}
        )
        entries, skipped_names = match_entries(source, _QUIZ_FILE)
        attachments = [_parse_quiz_entry(entry, roster_students) for entry in entries]
        if not attachments:
            entries, skipped_names = match_entries(source, _ASSIGNMENT_FILE)
            attachments = [_parse_assignment_entry(entry, roster_students) for entry in entries]
        if not attachments or not (source.is_forced or _has_plausible_ids(attachments)):
            return None
        if source.roster and not any(attachment.student.id.isdigit() for attachment in attachments):
            raise UsageError("The download is anonymous. Omit --roster, or download it once Canvas shows the names.")
        attachments_by_upload = defaultdict(list)
        for attachment in sorted(attachments, key=lambda attachment: attachment.id):
            attachments_by_upload[attachment.student.id, attachment.is_late].append(attachment)
        uploads = _add_group_names([_build_upload(group) for group in attachments_by_upload.values()], roster_students)
        return Download(uploads, skipped_names, notes=_describe_group_uploads(uploads, source))

    @override
    def recognizes_roster(self, table: Table) -> bool:
        has_sis_column = table.find_column("sisuserid", "sisloginid") is not None
        return "id" in table.titles and (has_sis_column or bool(_find_points_row(table)))

    @override
    def read_roster(self, table: Table) -> Roster:
        # The rows of points possible and of posting policies have no id.
        return build_roster(self.name, table, find_identity_columns(table), parse_id=str)

    @override
    def list_grade_columns(self, export: Roster) -> list[GradeColumn]:
        points_row = _find_points_row(export.table)
        columns = []
        for index, heading in enumerate(export.table.header):
            points = points_row[index] if points_row else ""
            # A retyped heading may have full-width parentheses.
            match = _COLUMN_HEADING.fullmatch(unicodedata.normalize("NFKC", heading[:500]))
            if match and "readonly" not in normalize_title(points):
                title = match["title"]
                columns.append(GradeColumn(f"{title} ({match['id']})", title, parse_optional_number(points), index))
        return columns

    @override
    def format_gradebook(
        self, export: Roster | None, column: GradeColumn, rows: Sequence[GradebookRow]
    ) -> list[list[str]]:
        # Canvas reads the first five columns by position. It matches on ID, and without one on the SIS ids.
        table = [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", column.heading],
            ["    Points Possible", "", "", "", "", format_points(column.out_of)],
        ]
        for row in rows:
            student, section = row.student, row.cells.get("section", "")
            table.append(
                [student.name, student.id if row.cells else "", student.number, student.login, section, row.grade]
            )
        return table

    @override
    def encode_feedback(self, file_name: str, text: str) -> bytes:
        # Canvas gives a re-uploaded file the name of the student's own, so it must be of the same type.
        if file_name.endswith(".ipynb"):
            cells = [{"cell_type": "raw", "metadata": {}, "source": text}]
            return msgspec.json.encode({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
        return create_zip({"feedback.txt": text.encode()}) if file_name.endswith(".zip") else text.encode()


def _find_points_row(table: Table) -> tuple[str, ...]:
    """Return the row of points possible. Its label may be translated, but it has numbers and no id."""
    id_index = table.titles.index("id")
    indices = [index for index, heading in enumerate(table.header) if _COLUMN_HEADING.fullmatch(heading[:500])]
    for row in table.rows[:5]:
        has_numbers = not row[id_index] and any(parse_optional_number(row[index]) for index in indices)
        if has_numbers or "pointspossible" in map(normalize_title, row):
            return row
    return ()


def _is_listed_under_name(student: Student, roster_students: Mapping[str, Student]) -> bool:
    return student.id in roster_students and names_agree(student.name, roster_students[student.id].name)


def _parse_quiz_entry(entry: MatchedEntry, roster_students: Mapping[str, Student]) -> _Attachment:
    """Parse a quiz's file name. Nothing separates the name from the id, so the roster splits off a final digit."""
    name, digits = entry.match.group("name", "id")
    candidates = [Student(digits[start:], name + digits[:start]) for start in range(len(digits))]
    student = next(
        (student for student in candidates if _is_listed_under_name(student, roster_students)), candidates[0]
    )
    return _Attachment(student, int(entry.match["attachment"]), None, entry.files)


def _parse_assignment_entry(entry: MatchedEntry, roster_students: Mapping[str, Student]) -> _Attachment:
    """Parse an assignment's file name."""
    match, files = entry.match, entry.files
    if anonymous_id := match["anonymous"]:
        is_late = match.string.startswith("LATE_")
        prefix = match.string[: match.end("anonymous")]
        return _Attachment(Student(anonymous_id), int(match["attachment"] or 0), is_late, files, prefix)
    if group_match := _match_numbered_group(match, roster_students):
        match = group_match
        files = [replace(file, path=(match["file"], *file.path[1:])) for file in files]
    # On re-upload, Canvas takes the first two all-digit parts of the name as the ids, so the name must have none.
    safe_name = re.sub(r"(^|_)(?=\d+(_|$))", "-", match["name"])
    prefix = f"{safe_name}{match['late'] or ''}_{match['id']}"
    student = Student(match["id"], match["name"])
    return _Attachment(student, int(match["attachment"] or 0), bool(match["late"]), files, prefix)


def _match_numbered_group(match: re.Match[str], roster_students: Mapping[str, Student]) -> re.Match[str] | None:
    """Parse the file name again if `match` took a number in a group's name for the user id, or else return None."""
    group_match = _NUMBERED_GROUP_FILE.fullmatch(match.string)
    if not (match["late"] or match["id"] in roster_students or (group_match and group_match["id"] in roster_students)):
        for pattern in _MULTI_NUMBER_GROUP_FILES:
            if (candidate := pattern.fullmatch(match.string)) and candidate["id"] in roster_students:
                return candidate
    return group_match if group_match and _is_numbered_group(match, group_match, roster_students) else None


def _is_numbered_group(
    match: re.Match[str], group_match: re.Match[str], roster_students: Mapping[str, Student]
) -> bool:
    """Return whether three numbers in a row start with part of a group's name, or end with part of the file's name.

    Compare `team_1_4101_9001_hw.py` with `ruizana_4101_9001_1_hw.py`.
    """
    if match["late"] or group_match.end("name") != match.end("id"):
        return False
    if _is_listed_under_name(Student(match["id"], match["name"]), roster_students):
        return False
    if (match["id"] in roster_students) != (group_match["id"] in roster_students):
        return group_match["id"] in roster_students
    if not group_match["attachment"]:
        return True
    # A group's number is short, and an attachment id is not.
    return len(match["id"]) <= min(_MAX_GROUP_NUMBER_LENGTH, len(group_match["attachment"]) - 1)


def _has_plausible_ids(attachments: Sequence[_Attachment]) -> bool:
    """Return whether the numbers identify people and attachments, unlike those in `ana_2027_1_hw.py`."""
    students = {attachment.student for attachment in attachments}
    distinct_count = len({(attachment.student.id, attachment.id) for attachment in attachments})
    has_one_name_per_id = len(students) == len({student.id for student in students})
    return has_one_name_per_id and distinct_count * 2 > len(attachments) and (len(students) > 1 or len(attachments) < 5)


def _build_upload(attachments: Sequence[_Attachment]) -> Upload:
    """Combine one student's attachments, oldest first."""
    files, attachments_by_suffix = [], {}
    for attachment in attachments:
        for file in attachment.files:
            original_name = _UNIQUE_NAME_SUFFIX.sub("", file.path[0])
            files.append(UploadedFile(file.path, file.load, attachment.id, original_name))
            if attachment.id and attachment.feedback_prefix:
                suffix = os.path.splitext(file.path[0])[1].lower()
                attachments_by_suffix[suffix if suffix in _FEEDBACK_SUFFIXES else ""] = attachment
    feedback_name = ""
    if attachments_by_suffix:
        suffix = next((suffix for suffix in _FEEDBACK_SUFFIXES if suffix in attachments_by_suffix), "")
        target = attachments_by_suffix[suffix]
        feedback_name = f"{target.feedback_prefix}_{target.id}_feedback{'.txt' if suffix in ('', '.py') else suffix}"
    return Upload(attachments[0].student, files, is_late=attachments[0].is_late, feedback_name=feedback_name)


def _add_group_names(uploads: list[Upload], roster_students: Mapping[str, Student]) -> list[Upload]:
    """Set `group_name` on each upload whose name is not the sender's in `listed`, if that holds for most of them."""
    named_uploads = [
        upload
        if _is_listed_under_name(upload.student, roster_students)
        else replace(upload, group_name=upload.student.name)
        for upload in uploads
    ]
    group_count = sum(bool(upload.group_name) for upload in named_uploads)
    return named_uploads if roster_students and group_count * 2 > len(uploads) else uploads


def _describe_group_uploads(uploads: Sequence[Upload], source: DownloadSource) -> list[str]:
    """Return a note if the files are named after groups whose members the assignment does not list."""
    names = [upload.group_name for upload in uploads if upload.group_name]
    if not names or (source.assignment and source.assignment.groups):
        return []
    return [
        f"The files seem to be named after groups, such as {names[0]!r}. Canvas identifies only one member of each: "
        "list the members under `groups` in the assignment file to grade the others."
    ]
