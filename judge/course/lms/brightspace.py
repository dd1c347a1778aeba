"""D2L Brightspace: the assignment download and the grades export."""

import re
import unicodedata
from collections.abc import Sequence
from typing import override

from judge.course.input_parsing import parse_optional_number, parse_recorded_time
from judge.course.lms.base import DownloadSource, GradebookRow, GradeColumn, LmsAdapter
from judge.course.lms.file_names import match_entries
from judge.course.students.matching import IdScope, StudentIndex
from judge.course.students.model import Student
from judge.course.students.roster import Roster
from judge.course.students.table import Table
from judge.course.uploads.model import Download, Upload

# {user number}-{assignment number} - [{identifier} - ]{name} - {time}[ - {file}]
_ENTRY = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<sender>.+?) ?- "
    r"(?P<time>(?=[^-]{0,40}\b\d{4}\b)(?:\d{4}-\d\d-\d\d)?[^-]{0,40}?\s\d{1,2}[_.:h]?\d\d(?:\s?[AaPp]\.?\s?[Mm]\.?)?)"
    r"(?: - (?P<file>.+))?"
)
_TIME_OF_DAY = re.compile(r"(?<=\s)(\d{1,2})[_.h]?(\d\d)(?=(\s?[AaPp]\.?\s?[Mm]\.?)?$)")  # a file name has no colon
_COLUMN_HEADING = re.compile(r"(?i)(?P<title>.+?) Points Grade( ?<.*?(MaxPoints: ?(?P<points>[\d.,]+).*)?>)?")


class BrightspaceAdapter(LmsAdapter):
    """Brightspace. The number in its download appears in no export, so students usually match by name."""

    name = "brightspace"
    display_name = "Brightspace"
    id_scope = IdScope.SEPARATE
    own_roster_id_scope = IdScope.SEPARATE
    export_name = "grades export"
    upload_advice = "In Brightspace, import the gradebook under Grades > Enter Grades > Import."

    @override
    def read_download(self, source: DownloadSource) -> Download | None:
        entries, skipped_names = match_entries(source, _ENTRY)
        roster_students = source.roster.students if source.roster else ()
        index = StudentIndex(roster_students)
        uploads: dict[tuple[str, str], Upload] = {}
        for entry in entries:
            student_id, sender, timestamp = entry.match.group("id", "sender", "time")
            # Before the name comes a student number, a username or a group's name, as the site is configured.
            identifier, _, name = sender.rpartition(" - ")
            is_login = any(roster_students[position].login == identifier for position in index.find(identifier))
            is_number = not is_login and re.fullmatch(r"\w*\d{4}\w*", identifier)
            student = Student(student_id, name, identifier if is_login else "", number=identifier if is_number else "")
            time = parse_recorded_time(_TIME_OF_DAY.sub(r"\1:\2", timestamp), source.zone)
            uploads.setdefault((student_id, timestamp), Upload(student, [], time)).files.extend(entry.files)
        return Download(list(uploads.values()), skipped_names) if uploads else None

    @override
    def recognizes_roster(self, table: Table) -> bool:
        return table.find_column("orgdefinedid", "endoflineindicator") is not None

    @override
    def list_grade_columns(self, export: Roster) -> list[GradeColumn]:
        return [
            GradeColumn(match.string, match["title"], parse_optional_number(match["points"] or ""), index)
            for index, heading in enumerate(export.table.header)
            if (match := _COLUMN_HEADING.fullmatch(unicodedata.normalize("NFKC", heading[:500])))
        ]

    @override
    def format_gradebook(
        self, export: Roster | None, column: GradeColumn, rows: Sequence[GradebookRow]
    ) -> list[list[str]]:
        heading = column.heading if _COLUMN_HEADING.fullmatch(column.heading) else f"{column.heading} Points Grade"
        fields = {"OrgDefinedId": "number", "Username": "login"}
        fields = {title: field for title, field in fields.items() if any(getattr(row.student, field) for row in rows)}
        table = [[*fields, heading, "End-of-Line Indicator"]]
        for row in rows:
            identifiers = (getattr(row.student, field) for field in fields.values())
            table.append([*(identifier and f"#{identifier}" for identifier in identifiers), row.grade, "#"])
        return table
