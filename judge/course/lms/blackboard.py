"""Blackboard: the assignment download and the Grade Center's export."""

import re
import unicodedata
from collections.abc import Sequence
from typing import override

from judge.course.input_parsing import parse_optional_number, parse_recorded_time
from judge.course.lms.base import DownloadSource, GradebookRow, GradeColumn, LmsAdapter
from judge.course.lms.file_names import MatchedEntry, list_common_prefixes, match_entries, read_metadata_text
from judge.course.students.model import Student
from judge.course.students.roster import Roster, build_roster, find_identity_columns
from judge.course.students.table import Table
from judge.course.uploads.model import Download, Upload

# {title}_{username}_attempt_{time}_{file}, where "attempt" is in the user's language. The receipt has no file part.
_ENTRY = re.compile(r"(?P<prefix>.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
_RECEIPT_NAME_LINE = re.compile(r"[^:\n]*: (?P<name>.*) \((?P<login>.+)\)")
# HW1 [Total Pts: 10 Score] |660463. A calculated column has "up to" before its points.
_COLUMN_HEADING = re.compile(r"(?P<title>.+?) ?(\[[^]:]*: ?(?P<points>[\d.,]+)?(?P<display>[^]]*)\])? ?\| ?\d+")
_NON_POINTS_DISPLAY = re.compile(r"(?i)percentage|letter|text|complete")
_DEFAULT_COLUMNS = {"last_name": 0, "first_name": 1, "login": 2, "number": 3}  # in every language


class BlackboardAdapter(LmsAdapter):
    """Blackboard. Its file names carry the username and a time without a zone."""

    name = "blackboard"
    display_name = "Blackboard"
    export_name = "Grade Center download"
    upload_advice = "In Blackboard, upload the gradebook in the Grade Center, under Work Offline > Upload."

    @override
    def read_download(self, source: DownloadSource) -> Download | None:
        entries, skipped_names = match_entries(source, _ENTRY)
        if not entries:
            return None
        logins = {student.login for student in source.roster.students} if source.roster else set()
        title = _find_title(entries, logins)
        text_files = {file.path[-1]: file for file in source.files if file.suffix == ".txt"}
        uploads: dict[tuple[str, str], Upload] = {}
        for entry in entries:
            prefix, timestamp = entry.match.group("prefix", "time")
            if (prefix, timestamp) not in uploads:
                receipt = read_metadata_text(text_files.get(f"{entry.match.string[: entry.match.end('time')]}.txt"))
                time = parse_recorded_time("{}-{}-{} {}:{}:{}".format(*timestamp.split("-")), source.zone)
                uploads[prefix, timestamp] = Upload(_identify_student(prefix, title, receipt), [], time)
            uploads[prefix, timestamp].files.extend(entry.files)
        return Download(list(uploads.values()), skipped_names)

    @override
    def recognizes_roster(self, table: Table) -> bool:
        indices = [index for index, heading in enumerate(table.header) if re.search(r"\| ?\d+$", heading[-99:])]
        if "username" in table.titles:
            return bool(indices) or "lastaccess" in table.titles
        return bool(indices) and indices[0] >= len(_DEFAULT_COLUMNS) - 1 and "[" in table.header[indices[0]]

    @override
    def read_roster(self, table: Table) -> Roster:
        return build_roster(self.name, table, _find_identity_columns(table))

    @override
    def list_grade_columns(self, export: Roster) -> list[GradeColumn]:
        columns = []
        for index, heading in enumerate(export.table.header):
            match = _COLUMN_HEADING.fullmatch(unicodedata.normalize("NFKC", heading[:500]))
            if match and not _is_calculated_column(match):
                has_points = not _NON_POINTS_DISPLAY.search(match["display"] or "")
                out_of = parse_optional_number(match["points"] or "") if has_points else None
                columns.append(GradeColumn(match.string, match["title"], out_of, index))
        return columns

    @override
    def format_gradebook(
        self, export: Roster | None, column: GradeColumn, rows: Sequence[GradebookRow]
    ) -> list[list[str]]:
        if not export:
            return [["Username", column.heading], *([row.student.login, row.grade] for row in rows)]
        columns = _find_identity_columns(export.table)
        indices = [columns[field] for field in _DEFAULT_COLUMNS if field in columns]
        titles = [export.table.titles[index] for index in indices]
        table = [[*(export.table.header[index] for index in indices), column.heading]]
        for row in rows:
            cells = row.cells or {export.table.titles[columns["login"]]: row.student.login}
            table.append([*(cells.get(title, "") for title in titles), row.grade])
        return table


def _is_calculated_column(heading: re.Match[str]) -> bool:
    """Return whether words such as "up to" precede the points in `heading`. Such a column takes no grades."""
    return not heading["points"] and any(map(str.isdigit, heading["display"] or ""))


def _find_identity_columns(table: Table) -> dict[str, int]:
    """Locate the identity columns by their English titles, or else by position. The username is the id."""
    if "username" not in table.titles:
        return {field: index for field, index in _DEFAULT_COLUMNS.items() if "|" not in table.header[index]}
    columns = find_identity_columns(table)
    if "id" in columns:
        columns["number"] = columns.pop("id")
    return columns


def _find_title(entries: Sequence[MatchedEntry], logins: set[str]) -> str:
    """Return the assignment's title. Both it and a username may contain underscores.

    It is the words that all entries start with, less any that the roster shows to belong to the usernames.
    """
    prefixes = {entry.match["prefix"] for entry in entries}
    titles = reversed(list_common_prefixes(prefixes, "_"))
    return max(titles, key=lambda title: sum(prefix[len(title) + 1 :] in logins for prefix in prefixes), default="")


def _identify_student(prefix: str, title: str, receipt: str) -> Student:
    """Return the sender, from the receipt if it agrees with the file name."""
    if (match := _RECEIPT_NAME_LINE.match(receipt)) and prefix.endswith(f"_{match['login']}"):
        return Student(match["login"], match["name"], match["login"])
    login = prefix.removeprefix(f"{title}_") if title else prefix.rpartition("_")[2] or prefix
    return Student(login, login=login)
