"""Assignment use cases: creating, editing and deleting. An edit never overwrites a newer one."""

import threading
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import ProtectedError

from judge.course.assignment.parser import parse_assignment
from judge.errors import UsageError
from judge.server.assignments.access import AccessPolicy
from judge.server.assignments.model import AssignmentPhase, SiteAssignment, load_assignments
from judge.server.assignments.student_names import validate_names
from judge.server.http import HttpError
from judge.server.models import AssignmentRevision, StoredAssignment, StoredSubmission

_TEMPLATE = """\
title = "Homework {number}"
timezone = "UTC"
# release = "{today} 09:00"
due = "{due_date} 23:59"
attempts = 5

[problems]
{problem_id} = 10

# [late]
# per_day = "10%"
# cutoff_days = 3

# [extensions]
# username = "2 days"
"""

_edit_lock = threading.Lock()  # makes the version check and the overlap check atomic with the write


class EditConflictError(UsageError):
    """An edit was based on a version of the assignment that is no longer the `current` one."""

    def __init__(self, current: StoredAssignment) -> None:
        super().__init__(
            "The assignment was changed after this page was opened, so your edit was not applied. "
            "Copy the changes shown below into your text, then save again."
        )
        self.current = current


def build_template(access: AccessPolicy) -> str:
    """Return the initial text for a new assignment."""
    today = access.now.date()
    return _TEMPLATE.format(
        number=len(access.assignments) + 1,
        today=today,
        due_date=today + timedelta(days=7),
        problem_id=access.problem_set.list_problems()[0].id,
    )


def create_assignment(access: AccessPolicy, text: str) -> SiteAssignment:
    """Validate and store a new assignment. Repeating the request returns the assignment that it created."""
    with _edit_lock:
        row = StoredAssignment.objects.filter(text=text).first() or StoredAssignment(text=text)
        assignment = _validate_assignment(access, row.pk, text)
        row.save()
    return SiteAssignment(row.pk, assignment.rules)


def update_assignment(access: AccessPolicy, assignment_id: int, text: str, base_version: int | None) -> SiteAssignment:
    """Replace an assignment's text, and keep the previous text as a revision.

    Args:
        access: The instructor's access policy.
        assignment_id: The assignment to change.
        text: The new assignment file.
        base_version: The version that `text` was edited from. None skips the check.

    Raises:
        EditConflictError: `base_version` is out of date. `text` is kept as a revision, and nothing else changes.
        UsageError: `text` is not a valid assignment.
    """
    with _edit_lock:
        row = StoredAssignment.objects.get(pk=assignment_id)
        if text != row.text and base_version not in (None, row.version):
            AssignmentRevision.objects.create(assignment=row, text=text, is_conflict=True)
            raise EditConflictError(row)
        assignment = _validate_assignment(access, assignment_id, text)
        if text != row.text:
            with transaction.atomic():
                AssignmentRevision.objects.create(assignment=row, text=row.text)
                row.text, row.version = text, row.version + 1
                row.save()
    return assignment


def delete_assignment(assignment_id: int) -> None:
    """Delete an assignment that has no attempts. Submissions sent past its deadline become plain practice."""
    try:
        with _edit_lock, transaction.atomic():
            StoredSubmission.objects.filter(assignment=assignment_id, is_past_deadline=True).update(assignment=None)
            StoredAssignment.objects.filter(pk=assignment_id).delete()
    except ProtectedError:
        raise HttpError(409, "An assignment that has submissions cannot be deleted. Edit it instead.") from None


def _validate_assignment(access: AccessPolicy, assignment_id: int, text: str) -> SiteAssignment:
    """Parse `text`, and check it against the accounts and the other assignments. Raise `UsageError` if it fails."""
    assignment = SiteAssignment(assignment_id, parse_assignment(text, access.problem_set))
    validate_names(assignment)
    for other in load_assignments(access.problem_set):
        if other.id != assignment_id:
            _validate_no_overlap(assignment, other, access.now)
    return assignment


def _validate_no_overlap(assignment: SiteAssignment, other: SiteAssignment, now: datetime) -> None:
    """Raise `UsageError` if a problem would be open in both. A submission belongs to only one assignment."""
    shared_ids = set(assignment.problem_ids) & set(other.problem_ids)
    start = max(now, assignment.rules.release or now, other.rules.release or now)
    if shared_ids and assignment.get_phase(start) is other.get_phase(start) is AssignmentPhase.OPEN:
        raise UsageError(
            f"{min(shared_ids)} would be open in {other.title} at the same time. Release one after the other closes."
        )
