"""Exports an assignment's grades: as `grades.csv`, and as the gradebook that an LMS imports."""

from collections.abc import Sequence
from typing import Any

from judge.course.grades.model import GradeStatus, StudentGrade
from judge.course.lms.base import LmsAdapter
from judge.course.lms.gradebook import Gradebook, build_gradebook
from judge.course.lms.registry import ADAPTERS, get_adapter, read_roster
from judge.course.output.grades_csv import build_grades_csv
from judge.server.assignments.grading import AssignmentGrader
from judge.server.http import HttpError
from judge.server.models import GradebookDownload, RosterFile


def list_gradebook_adapters() -> list[LmsAdapter]:
    """Return the adapter of each LMS that imports grades."""
    return [adapter for adapter in ADAPTERS.values() if adapter.has_gradebook]


def export_grades(grader: AssignmentGrader) -> bytes:
    """Return `grades.csv` for the whole class."""
    return build_grades_csv(grader.assignment.rules, _compute_exportable_grades(grader))


def export_gradebook(
    grader: AssignmentGrader, lms_name: str, files: Sequence[tuple[bytes, str]], column: str
) -> Gradebook:
    """Return the gradebook for an LMS, and record it so that the next download can detect an outdated export.

    Args:
        grader: The assignment's grader.
        lms_name: The name of an LMS adapter.
        files: The content and name of each attached export. Without any, the gradebook covers every account, with the
            ids and the column of the rosters that were imported from that LMS.
        column: The title of the column to fill in, or an empty string for the assignment's own.

    Raises:
        GradebookError: The gradebook might change something other than this assignment's grades.
    """
    adapter, assignment = get_adapter(lms_name), grader.assignment
    exports = [read_roster(content, file_name) for content, file_name in files]
    if not files:
        rosters = (read_roster(bytes(row.content), row.name) for row in RosterFile.objects.order_by("pk"))
        exports = [roster for roster in rosters if roster.lms == adapter.name]
    grades = _compute_exportable_grades(grader)
    download_key: dict[str, Any] = {"assignment_id": assignment.id, "lms_name": adapter.name}
    previous_download = GradebookDownload.objects.filter(**download_key).first()
    gradebook = build_gradebook(
        adapter.name,
        assignment.rules,
        grades,
        exports,
        column=column,
        allow_new_column=not files,
        previous_gradebook=bytes(previous_download.content) if previous_download else b"",
    )
    GradebookDownload.objects.update_or_create(defaults={"content": gradebook.content}, **download_key)
    if pending_count := sum(grade.status is GradeStatus.PENDING for grade in grades):
        note = f"Students with a submission still being judged: {pending_count}. Download again once it is done."
        return Gradebook(gradebook.content, [note, *gradebook.notes])
    return gradebook


def _compute_exportable_grades(grader: AssignmentGrader) -> list[StudentGrade]:
    """Return the class's grades. Raise status 409 if a name in the file fits several accounts."""
    if messages := list(grader.names.ambiguous_names.values()):
        raise HttpError(409, f"{messages[0]} Correct the assignment file, then download again.")
    return [entry.grade for entry in grader.compute_class_grades()]
