"""Resolves the student names in an assignment file to accounts, with the shared student matcher."""

import functools
from collections.abc import Hashable
from dataclasses import dataclass, field

from django.db.models import Count, Max
from msgspec.structs import replace

from judge.course.grades.policy import validate_student_names
from judge.course.students.matching import AmbiguousMatchError, StudentIndex
from judge.server.assignments.model import SiteAssignment
from judge.server.models import Person


@dataclass(frozen=True)
class ResolvedNames:
    """The names of one assignment. An unknown or ambiguous name applies to nobody."""

    user_ids: dict[str, int] = field(default_factory=dict)
    unknown_names: list[str] = field(default_factory=list)
    ambiguous_names: dict[str, str] = field(default_factory=dict)  # each with a message that lists the candidates


def resolve_names(assignment: SiteAssignment) -> ResolvedNames:
    """Return the account for each name in `assignment`. The result is cached until an account changes."""
    if not assignment.rules.student_names:
        return ResolvedNames()
    accounts_version = tuple(Person.objects.aggregate(Count("pk"), Max("modified_at")).values())
    return _resolve_names(assignment, accounts_version)


@functools.lru_cache(maxsize=128)
def _resolve_names(assignment: SiteAssignment, accounts_version: Hashable) -> ResolvedNames:
    users, index = _load_account_index(accounts_version)
    names = ResolvedNames()
    for name in sorted(assignment.rules.student_names):
        if not index.find(name):
            names.unknown_names.append(name)
            continue
        try:
            names.user_ids[name] = users[index.resolve(name)].pk
        except AmbiguousMatchError as error:
            names.ambiguous_names[name] = str(error)
    return names


@functools.lru_cache(maxsize=1)
def _load_account_index(accounts_version: Hashable) -> tuple[list[Person], StudentIndex]:
    users = list(Person.objects.order_by("pk"))
    return users, StudentIndex([user.to_verified_student() for user in users])


def validate_names(assignment: SiteAssignment) -> None:
    """Raise `UsageError` if a name fits several accounts, or one account gets two manual grades or two groups.

    Self-chosen full names count here, so that an instructor learns of every duplicate name.
    """
    if not assignment.rules.student_names:
        return
    users = list(Person.objects.order_by("pk"))
    index = StudentIndex([replace(user.to_verified_student(), name=user.name) for user in users])
    known_names = [name for name in sorted(assignment.rules.student_names) if index.find(name)]
    validate_student_names(assignment.rules, {name: users[index.resolve(name)].username for name in known_names})
