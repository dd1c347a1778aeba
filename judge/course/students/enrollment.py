"""Joins the senders in a download with a roster, to get one entry for each student in the class."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from judge.course.students.matching import AmbiguousMatchError, IdScope, StudentIndex, match_students
from judge.course.students.model import Student, normalize_identifier
from judge.course.students.roster import Roster
from judge.errors import UsageError


class Enrollment(Struct, frozen=True):
    """A student in the class. One who submitted keeps the download's id, and ids are unique."""

    student: Student
    roster_entry: Student | None = None  # the same person, as the roster has them


def enroll_students(
    senders: Sequence[Student],
    roster: Roster | None,
    id_scope: IdScope,
    download_id_titles: Sequence[str] = (),
    *,
    ignore_roster_ids: bool = False,
) -> list[Enrollment]:
    """Return the senders and the rest of the roster, sorted by id.

    Args:
        senders: The students in the download, with unique ids.
        roster: The class list, if there is one.
        id_scope: How the senders' ids relate to the roster's.
        download_id_titles: Titles, besides "Download ID", of a roster column that holds the senders' ids.
        ignore_roster_ids: Whether the roster's ids mean nothing outside it, as Moodle's participant numbers do.

    Raises:
        UsageError: A sender fits several students, or no sender fits any.
    """
    if not roster:
        return sorted(map(Enrollment, senders), key=lambda enrollment: enrollment.student.id)
    compared_roster = roster
    if ignore_roster_ids:
        compared_roster = replace(roster, students=tuple(replace(entry, id="") for entry in roster.students))
    download_id_column = roster.table.find_column("downloadid", *download_id_titles)
    matches = _match_senders(senders, compared_roster, id_scope, download_id_column)
    if not matches:
        raise UsageError(
            f"Nobody in the download is on the roster. The download has {senders[0].describe()}, and the roster has "
            f"{roster.students[0].describe()}. Are they of the same class and assignment, and do both have names?"
        )
    enrollments = []
    for index, sender in enumerate(senders):
        entry = roster.students[matches[index]] if index in matches else None
        enrollments.append(Enrollment(_merge_identities(sender, entry) if entry else sender, entry))
    sender_ids = {normalize_identifier(sender.id) for sender in senders}
    for index in set(range(len(roster.students))) - set(matches.values()):
        entry = roster.students[index]
        student = entry
        if normalize_identifier(entry.id) in sender_ids:  # by chance, the download's id of someone else
            student = replace(entry, id=f"{entry.id} (roster)")
        enrollments.append(Enrollment(student, entry))
    return sorted(enrollments, key=lambda enrollment: enrollment.student.id)


def build_student_index(enrollments: Sequence[Enrollment]) -> StudentIndex:
    """Return an index that finds each student by their id in the download or in the roster."""
    roster_ids = [enrollment.roster_entry.id if enrollment.roster_entry else "" for enrollment in enrollments]
    return StudentIndex([enrollment.student for enrollment in enrollments], roster_ids)


def _match_senders(
    senders: Sequence[Student], roster: Roster, id_scope: IdScope, download_id_column: int | None
) -> dict[int, int]:
    """Match by the roster's column of download ids where that is filled in, and by identifiers elsewhere."""
    download_ids = [Student("" if download_id_column is None else row[download_id_column]) for row in roster.rows]
    try:
        matches = {} if download_id_column is None else match_students(senders, download_ids, IdScope.SHARED)
        sender_indices = [index for index in range(len(senders)) if index not in matches]
        roster_indices = [index for index, download_id in enumerate(download_ids) if not download_id.id]
        other_matches = match_students(
            [senders[index] for index in sender_indices], [roster.students[index] for index in roster_indices], id_scope
        )
    except AmbiguousMatchError as error:
        raise AmbiguousMatchError(
            f'{error} Add a column "Download ID" to the roster, and enter there the id that the download gives each '
            "of these students."
        ) from None
    return matches | {sender_indices[sender]: roster_indices[entry] for sender, entry in other_matches.items()}


def _merge_identities(sender: Student, entry: Student) -> Student:
    """Return the sender with the roster's details. An id that only the roster has is kept as the number."""
    known_values = map(normalize_identifier, (sender.id, entry.name, entry.login, entry.email))
    roster_id = "" if normalize_identifier(entry.id) in known_values else entry.id
    name, login, email = entry.name or sender.name, entry.login or sender.login, entry.email or sender.email
    return Student(sender.id, name, login, email, entry.number or roster_id or sender.number)
