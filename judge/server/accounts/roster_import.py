"""Creates accounts from a roster. An import never removes an account or replaces a value that one has."""

import itertools
import secrets
import threading
from collections.abc import Container, Sequence
from dataclasses import dataclass

from django.db import transaction

from judge.course.lms.registry import read_roster
from judge.course.students.matching import AmbiguousMatchError, match_students
from judge.course.students.model import Student
from judge.errors import UsageError
from judge.problem.problem_set import ProblemSet
from judge.server.assignments.model import load_assignments
from judge.server.assignments.student_names import resolve_names
from judge.server.models import MAX_IDENTIFIER_LENGTH, Person, RosterFile

MAX_ROSTER_SIZE = 20_000

_import_lock = threading.Lock()  # two concurrent imports would each create the same accounts


@dataclass(frozen=True)
class RosterImport:
    """The outcome of an import."""

    created_count: int
    existing_count: int


def import_roster(content: bytes, file_name: str, problem_set: ProblemSet) -> RosterImport:
    """Create an account for each new student in the roster, and fill the empty fields of the others.

    Raises:
        UsageError: The roster is malformed, a row fits an account ambiguously, or a name in an assignment would come
            to match two students. Nothing is changed.
    """
    students = read_roster(content, file_name).students
    if len(students) > MAX_ROSTER_SIZE:
        raise UsageError(f"{file_name} has {len(students):,} students; the limit is {MAX_ROSTER_SIZE:,}.")
    with _import_lock, transaction.atomic():
        users = list(Person.objects.all())
        previous_conflicts = _list_name_conflicts(problem_set)
        matches = _match_accounts(students, users)
        usernames = {user.username for user in users}
        new_users = []
        for index, student in enumerate(students):
            if index not in matches:
                user = Person(username=_choose_username(student, usernames), password=f"!{secrets.token_hex(20)}")
                _fill_empty_fields(user, student)
                usernames.add(user.username)
                new_users.append(user)
            elif not (user := users[matches[index]]).is_grader and (fields := _fill_empty_fields(user, student)):
                user.save(update_fields=[*fields, "modified_at"])
        Person.objects.bulk_create(new_users)
        for name, message in _list_name_conflicts(problem_set).items():
            if name not in previous_conflicts:
                raise UsageError(f"With this roster, {message} Edit that assignment, then import again.")
        RosterFile.objects.filter(content=content).delete()
        RosterFile.objects.create(name=file_name, content=content)
    return RosterImport(len(new_users), len(matches))


def _match_accounts(students: Sequence[Student], users: list[Person]) -> dict[int, int]:
    """Return the index in `users` for each index in `students` that already has an account."""
    accounts = [user.to_student() for user in users]
    try:
        return match_students(students, accounts, allow_name_only=False)
    except AmbiguousMatchError as error:
        raise UsageError(f"{error} Correct the row, or edit the account on the People page.") from None


def _choose_username(student: Student, usernames: Container[str]) -> str:
    """Return an unused username: the student's login or email, or else their id, numbered if another roster has it."""
    username = Person.normalize_username(student.login or student.email or student.id)
    if username not in usernames:
        return username
    if student.login or student.email:
        raise UsageError(f"{student.describe()} would log in as {username!r}, which is another account's username.")
    return next(name for number in itertools.count(2) if (name := f"{username}-{number}") not in usernames)


def _fill_empty_fields(user: Person, student: Student) -> list[str]:
    """Copy the values of `student` that `user` lacks, and return the names of those fields."""
    values = {
        "roster_id": student.id,
        "name": student.name,
        "login": student.login,
        "email": student.email,
        "number": student.number,
    }
    if max(map(len, (*values.values(), user.username))) > MAX_IDENTIFIER_LENGTH:
        raise UsageError(f"A value in the row of {student.id[:40]!r} exceeds {MAX_IDENTIFIER_LENGTH} characters.")
    fields = [field for field, value in values.items() if value and not getattr(user, field)]
    for field in fields:
        setattr(user, field, values[field])
    return fields


def _list_name_conflicts(problem_set: ProblemSet) -> dict[tuple[int, str], str]:
    """Return a message for each (assignment id, name) that fits several accounts."""
    return {
        (assignment.id, name): f"in {assignment.title}, {message}"
        for assignment in load_assignments(problem_set)
        for name, message in resolve_names(assignment).ambiguous_names.items()
    }
