"""Moodle: the assignment download, the grading worksheet, and the feedback zip."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import override

from msgspec import Struct
from msgspec.structs import replace

from judge.course.input_parsing import parse_optional_number, parse_recorded_time
from judge.course.lms.base import DownloadSource, GradebookError, GradebookRow, GradeColumn, LmsAdapter
from judge.course.lms.file_names import match_entries
from judge.course.students.matching import AmbiguousMatchError, IdScope, describe_students, names_agree
from judge.course.students.model import Student, normalize_identifier, normalize_title
from judge.course.students.roster import Roster, build_roster, find_identity_columns
from judge.course.students.table import Table
from judge.course.uploads.model import Download, Upload
from judge.errors import UsageError

# The number is a participant's id or a group's. The default group has none.
_ENTRY = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
_REMOVED_FROM_FILE_NAMES = re.compile(r"""&?(?:amp|lt|gt|quot|#0?39);|[&<>"`|':\\/]""")
_PARTICIPANT = re.compile(r"(?P<label>\D{3,}?)(?P<id>\d+)")
_QUALIFIED_TITLE = re.compile(r".*[(（](.*)[)）]")
_DATE_CELL = re.compile(r"^-$|\d{4}|\d:\d\d")
_TIME_OF_DAY = re.compile(r"\d:\d\d")
_EXTENSION = re.compile(r"(?i)Extension granted until: (.*?)(?: -(?: |$)|$)")
_LATENESS = re.compile(r"(?i)\b(\d{1,4}) (day|hour|min|sec)s?(?: (\d\d?) (hour|min|sec)s?)? late")
_MENTIONS_DUE_DATE = re.compile(r"(?i)overdue| late|extension")
_UNIT_SECONDS = {"day": 86400, "hour": 3600, "min": 60, "sec": 1}
_MINUTE_TOLERANCE = timedelta(minutes=3)  # the worksheet shows no seconds, and 23:59 may mean midnight
_MIN_UTC_OFFSET, _MAX_UTC_OFFSET = timedelta(hours=-12), timedelta(hours=14)


class _WorksheetColumns(Struct, frozen=True):
    """The indices of a worksheet's columns. The optional ones are absent, or in a translation cannot be located."""

    identifier: int
    grade: int
    maximum: int | None
    submitted: int | None
    graded: int | None
    status: int | None = None
    group: int | None = None
    due: int | None = None
    is_translated: bool = False


class MoodleAdapter(LmsAdapter):
    """Moodle. Groups, times, drafts and extensions come from the worksheet, which may be in any language."""

    name = "moodle"
    display_name = "Moodle"
    id_scope = IdScope.SEPARATE
    own_roster_id_scope = IdScope.SHARED
    roster_id_scope = IdScope.SEPARATE  # participant numbers differ in every assignment
    export_name = "grading worksheet"
    can_add_column = False
    upload_advice = (
        "In Moodle, upload the grading worksheet first and any feedback zip second. If the preview skips rows as "
        "modified more recently than the worksheet, and they were not regraded manually, select "
        '"Allow updating records that have been modified more recently".'
    )

    @override
    def read_download(self, source: DownloadSource) -> Download | None:
        entries, skipped_names = match_entries(source, _ENTRY)
        uploads: dict[str, Upload] = {}
        for entry in entries:
            name, number = entry.match.group("name", "id")
            # Moodle routes feedback by this number, so it must be the download's own: for a group, the group's.
            feedback_name = f"{name.replace('_', ' ')}_{number}_assignsubmission_file_feedback.txt" if number else ""
            student = Student(number or name or "group", name)
            upload = uploads.setdefault(student.id, Upload(student, [], feedback_name=feedback_name))
            if upload.student != student:
                raise AmbiguousMatchError(
                    f"The download gives one number to {describe_students([upload.student, student])}. "
                    "Grade each assignment's download separately."
                )
            upload.files.extend(entry.files)
        download = Download(list(uploads.values()), skipped_names)
        if uploads and source.roster and source.roster.lms == self.name:
            return _Worksheet(source.roster, source).annotate_download(download)
        return download if uploads else None

    @override
    def recognizes_roster(self, table: Table) -> bool:
        return _find_english_columns(table) is not None or len(_find_date_columns(table)) > 1

    @override
    def read_roster(self, table: Table) -> Roster:
        columns, identity_columns = _find_columns(table), find_identity_columns(table)
        if columns.is_translated and columns.grade > 2 and len({row[1] for row in table.rows}) * 2 > len(table.rows):
            # With blind marking there are no names, and the second column is the status.
            identity_columns = {"name": 1} | identity_columns
        if columns.is_translated and "email" not in identity_columns:
            email_indices = [i for i in range(columns.grade) if all("@" in row[i] for row in table.rows)]
            identity_columns |= {"email": email_indices[0]} if email_indices else {}
        return build_roster(self.name, table, identity_columns | {"id": columns.identifier}, _parse_participant_id)

    @override
    def list_grade_columns(self, export: Roster) -> list[GradeColumn]:
        columns = _find_columns(export.table)
        out_of = None if columns.maximum is None else parse_optional_number(export.rows[0][columns.maximum])
        return [GradeColumn(export.table.header[columns.grade], "", out_of, columns.grade)]

    @override
    def format_gradebook(
        self, export: Roster | None, column: GradeColumn, rows: Sequence[GradebookRow]
    ) -> list[list[str]]:
        assert export
        columns = _find_columns(export.table)
        if columns.graded is None:
            raise GradebookError('The worksheet lacks "Last modified (grade)". Give it as Moodle exported it.')
        # Moodle would overwrite the comments with a "Feedback comments" column, so only these are kept.
        retained_indices = {
            columns.identifier,
            columns.grade,
            columns.maximum,
            *find_identity_columns(export.table).values(),
        }
        indices = [*sorted(index for index in retained_indices if index is not None), columns.graded]
        table = [[export.table.header[index] for index in indices]]
        for row in rows:
            cells = row.cells | {export.table.titles[columns.grade]: row.grade}
            table.append([cells.get(export.table.titles[index], "") for index in indices])
        return table

    @override
    def list_import_warnings(self, gradebook: list[list[str]], previous_gradebook: list[list[str]]) -> list[str]:
        # The last column is "Last modified (grade)". An upload changes it, so a new worksheet would differ.
        previous_times = {row[0]: row[-1] for row in previous_gradebook[1:] if row}
        common_rows = [row for row in gradebook[1:] if row[0] in previous_times]
        if common_rows and all(row[-1] == previous_times[row[0]] for row in common_rows):
            return [
                "This worksheet predates the previous gradebook. If you uploaded that one or its feedback, the "
                "worksheet is too old and Moodle will skip its rows: download a new worksheet and use that."
            ]
        return []


def _parse_participant_id(cell: str) -> str:
    match = _PARTICIPANT.fullmatch(cell)
    return match["id"] if match else ""


def _find_english_columns(table: Table) -> _WorksheetColumns | None:
    identifier, grade = table.find_column("identifier"), table.find_column("grade")
    titles = "maximumgrade", "lastmodifiedsubmission", "lastmodifiedgrade", "status", "group", "duedate"
    maximum, submitted, graded, status, group, due = map(table.find_column, titles)
    if identifier is None or grade is None or (submitted is None and graded is None):
        return None
    return _WorksheetColumns(identifier, grade, maximum, submitted, graded, status, group, due)


def _find_date_columns(table: Table) -> list[int]:
    """Return the columns that hold a date for every participant, under a title like "Last modified (grade)"."""
    indices = [index for index, title in enumerate(table.header) if _QUALIFIED_TITLE.fullmatch(title[-99:])]
    rows = [row for row in table.rows if any(map(_PARTICIPANT.fullmatch, row))] if indices else []
    return [index for index in indices if rows and all(_DATE_CELL.search(row[index]) for row in rows)]


def _find_columns(table: Table) -> _WorksheetColumns:
    """Locate the columns by their English titles, or else by their order: a grade, a constant maximum, two dates."""
    if columns := _find_english_columns(table):
        return columns
    *_, submitted, graded = _find_date_columns(table)
    rows = [row for row in table.rows if _PARTICIPANT.fullmatch(row[0])]
    for maximum in range(submitted - 1, 1, -1):
        if len({row[maximum] for row in rows}) != 1 or parse_optional_number(rows[0][maximum]) is None:
            continue
        grade, title = maximum - 1, table.titles[maximum - 1]
        # In most languages the last date's title repeats the grade's, as in "Last modified (grade)".
        submission_word, grade_word = (
            normalize_title(_QUALIFIED_TITLE.sub(r"\1", table.header[index][-99:])) for index in (submitted, graded)
        )
        has_grade_title = title == grade_word if grade_word in table.titles else title != submission_word
        if has_grade_title and all(parse_optional_number(row[grade] or "0") is not None for row in rows):
            return _WorksheetColumns(0, grade, maximum, submitted, graded, is_translated=True)
        break
    raise ValueError(
        "this looks like Moodle's grading worksheet, but its columns have been moved, or its grades are not points. "
        "Give it as Moodle exported it"
    )


def _normalize_entry_name(name: str) -> str:
    """Return a person's or a group's name in a form that is equal in the worksheet and in the download."""
    return normalize_identifier(_REMOVED_FROM_FILE_NAMES.sub("", name.replace("_", " ")))


class _Worksheet:
    """Adds the grading worksheet's groups, times and extensions to a download."""

    def __init__(self, roster: Roster, source: DownloadSource) -> None:
        self._roster = roster
        self._columns = _find_columns(roster.table)
        self._students = {student.id: student for student in roster.students}
        self._rows = dict(zip(self._students, roster.rows, strict=True))
        assignment = source.assignment
        due = assignment.due if assignment else None
        self._zone = source.zone or (assignment.zone if assignment else None) or (due.tzinfo if due else None)
        self._due = due.astimezone(UTC) if due else None
        self._checks_zone = bool(assignment and assignment.late and not source.zone)
        self._parse_time = functools.cache(functools.partial(parse_recorded_time, zone=self._zone))

    def annotate_download(self, download: Download) -> Download:
        """Return `download` with group members, times, drafts and extensions filled in."""
        groups = self._find_groups(download.uploads)
        uploads = [self._add_time(self._identify_students(upload, groups)) for upload in download.uploads]
        submitter_ids = {student.id for upload in uploads for student in upload.students}
        due_overrides = self._find_due_overrides()
        disputed_ids = self._check_time_zone(uploads, due_overrides)
        uploads = [replace(upload, time=None) if upload.student.id in disputed_ids else upload for upload in uploads]
        flags = dict.fromkeys(
            disputed_ids,
            f"Moodle does not show it as late, but it is if the worksheet is in {self._zone}. "
            "Name the worksheet's time zone with --download-timezone.",
        )
        for student_id in self._rows:
            is_recorded = self._get_cell(student_id, self._columns.submitted) not in ("", "-")
            if is_recorded and student_id not in submitter_ids:
                flags[student_id] = "The worksheet records an upload, but the download does not have it."
            elif student_id in submitter_ids and self._get_cell(student_id, self._columns.submitted) == "-":
                flags[student_id] = "The worksheet is older than this upload. Download a new worksheet."
        notes = [
            f"Moodle accepts no feedback zip entry for {upload.group_name!r}. Return its files from feedback/ manually."
            for upload in uploads
            if upload.group_name and not upload.feedback_name
        ]
        return Download(uploads, download.skipped_names, due_overrides, flags, notes)

    def _get_cell(self, student_id: str, index: int | None) -> str:
        return "" if index is None or student_id not in self._rows else self._rows[student_id][index]

    def _find_groups(self, uploads: Sequence[Upload]) -> dict[str, list[Student]]:
        """Return the members of each group, by normalized name. In a translation, find the column by its values."""
        index = self._columns.group
        if self._columns.is_translated:
            names = {_normalize_entry_name(upload.student.name) for upload in uploads}
            names -= {_normalize_entry_name(student.name) for student in self._roster.students}
            # The group is the last column before the grade, or precedes only the marker.
            candidates = range(self._columns.grade - 1, 1, -1)
            rows = self._roster.rows
            index = next((i for i in candidates if any(_normalize_entry_name(row[i]) in names for row in rows)), None)
        groups = defaultdict(list)
        group_names: dict[str, str] = {}
        for student in self._roster.students:
            if group_name := self._get_cell(student.id, index):
                key = _normalize_entry_name(group_name)
                groups[key].append(student)
                if group_names.setdefault(key, group_name) != group_name:
                    raise AmbiguousMatchError(
                        f"The groups {group_names[key]!r} and {group_name!r} get the same name in the download. "
                        "Rename one in Moodle, then download the submissions and the worksheet again."
                    )
        for key, upload_count in Counter(_normalize_entry_name(upload.student.name) for upload in uploads).items():
            if upload_count > 1 and key in groups:
                raise AmbiguousMatchError(
                    f"Several groups are called {group_names[key]!r}: {describe_students(groups[key])}. "
                    "Rename them in Moodle, then download the submissions and the worksheet again."
                )
        return groups

    def _identify_students(self, upload: Upload, groups: dict[str, list[Student]]) -> Upload:
        """Replace a group by its members. Its number may be a participant's too, so the ids can collide."""
        sender = upload.student
        if members := groups.get(_normalize_entry_name(sender.name)):
            return replace(upload, student=members[0], partners=tuple(members[1:]), group_name=sender.name)
        participant = self._students.get(sender.id)
        if not participant:
            return upload
        identifier = self._get_cell(sender.id, self._columns.identifier)
        is_blind = normalize_title(sender.name + sender.id) == normalize_title(identifier)
        if not (is_blind or names_agree(_normalize_entry_name(sender.name), _normalize_entry_name(participant.name))):
            raise AmbiguousMatchError(
                f"The download has {sender.describe()}, but the worksheet gives that number to "
                f"{participant.describe()} and has no such group. Download both again, from the same assignment."
            )
        return replace(upload, student=Student(sender.id)) if is_blind else upload

    def _add_time(self, upload: Upload) -> Upload:
        """Add the time and the draft status. The time stays unknown if a member's own due date is unreadable."""
        student_id = upload.student.id
        is_draft = self._get_cell(student_id, self._columns.status).lower().startswith("draft")
        time = self._parse_time(self._get_cell(student_id, self._columns.submitted))
        for student in upload.students:
            cells = self._rows.get(student.id, ())[: self._columns.grade] if self._columns.is_translated else ()
            due_text = self._get_extension(student.id) or self._get_cell(student.id, self._columns.due)
            if any(map(_TIME_OF_DAY.search, (*cells, due_text))) and not self._parse_time(due_text):
                time = None
        return replace(upload, time=time, is_draft=is_draft)

    def _get_extension(self, student_id: str) -> str:
        match = _EXTENSION.search(self._get_cell(student_id, self._columns.status))
        return match[1] if match else ""

    def _find_due_overrides(self) -> dict[str, datetime]:
        """Return each student's extension, or else their override.

        Once anyone has an override, Moodle fills in "Due date" for everyone. The general date is then no override, so
        that the assignment file may still postpone it.
        """
        due_times = {key: self._parse_time(self._get_cell(key, self._columns.due)) for key in self._rows}
        general_due = None
        if self._due and (most_common_due := Counter(due_times.values()).most_common(1)[0][0]):
            shifts = {due: due - self._due for due in due_times.values() if due}
            general_due = next((due for due, shift in shifts.items() if abs(shift) <= _MINUTE_TOLERANCE), None)
            if not general_due and self._checks_zone and _is_zone_shift(most_common_due, shifts[most_common_due]):
                raise self._build_zone_error(f"the worksheet's due date is {most_common_due:%Y-%m-%d %H:%M}")
            general_due = general_due or min((due for due in shifts if due < self._due), default=None)
        overrides = {key: due for key, due in due_times.items() if due and due != general_due}
        return overrides | {key: due for key in self._rows if (due := self._parse_time(self._get_extension(key)))}

    def _check_time_zone(self, uploads: Sequence[Upload], due_overrides: dict[str, datetime]) -> set[str]:
        """Compare the computed lateness with Moodle's, since the worksheet's time zone is not stated.

        Returns:
            The ids of the senders who are on time in Moodle, and would be in another time zone.

        Raises:
            UsageError: They disagree, and another time zone would explain it.
        """
        if not (self._checks_zone and self._due) or self._columns.status is None:
            return set()
        statuses = {student_id: self._get_cell(student_id, self._columns.status) for student_id in self._rows}
        late_ids, unconfirmed_ids, confirmed_count = [], [], 0
        reports_lateness = True
        for upload in uploads:
            student_id = upload.student.id
            if not upload.time or student_id in due_overrides:
                continue
            lateness, resolution = _parse_lateness(statuses[student_id])
            shift = upload.time - self._due - lateness
            if lateness and -_MINUTE_TOLERANCE <= shift < max(resolution, _MINUTE_TOLERANCE):
                confirmed_count += 1
            elif lateness and _is_zone_shift(upload.time, shift):
                late_ids.append(student_id)
            elif not (lateness or upload.is_draft) and shift > _MINUTE_TOLERANCE:
                if _is_zone_shift(upload.time, shift):
                    unconfirmed_ids.append(student_id)
                else:  # late in every time zone, so Moodle has no due date or another one
                    reports_lateness = False
        has_due_date = any(map(_MENTIONS_DUE_DATE.search, statuses.values()))
        conflicting_ids = late_ids + (unconfirmed_ids if has_due_date and not confirmed_count else [])
        if len(conflicting_ids) > confirmed_count:
            student_id = conflicting_ids[0]
            raise self._build_zone_error(
                f"{self._students[student_id].describe()} submitted on "
                f"{self._get_cell(student_id, self._columns.submitted)}, with the status "
                f"{statuses[student_id].rstrip(' -')!r}"
            )
        return set(unconfirmed_ids) if reports_lateness else set()

    def _build_zone_error(self, evidence: str) -> UsageError:
        return UsageError(
            f"Moodle and the assignment file disagree on the due time: {evidence}. The worksheet's times are in the "
            f"time zone of your Moodle profile, which may not be {self._zone}. Name that zone with "
            f"--download-timezone. If the due times differ on purpose, pass --download-timezone {self._zone}."
        )


def _is_zone_shift(time: datetime, shift: timedelta) -> bool:
    """Return whether some time zone is `shift` ahead of the zone of `time`."""
    return _MIN_UTC_OFFSET <= (time.utcoffset() or timedelta()) + shift <= _MAX_UTC_OFFSET


def _parse_lateness(status: str) -> tuple[timedelta, timedelta]:
    """Return the lateness in a status such as "1 day 6 hours late", and the unit to which Moodle truncated it."""
    match = _LATENESS.search(status)
    if not match:
        return timedelta(), timedelta()
    count, unit, minor_count, minor_unit = match.groups("")
    seconds = int(count) * _UNIT_SECONDS[unit.lower()] + int(minor_count or 0) * _UNIT_SECONDS.get(
        minor_unit.lower(), 0
    )
    return timedelta(seconds=seconds), timedelta(hours=1) if unit.lower() == "day" else timedelta(minutes=1)
