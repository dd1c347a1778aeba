"""Builds the files of the output directory that come from a class's grades."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from judge.course.grades.model import StudentGrade
from judge.course.grades.records import build_record_files
from judge.course.lms.gradebook import GradebookError, build_gradebook
from judge.course.lms.registry import get_adapter
from judge.course.output.feedback import build_feedback, build_file_names, build_group_feedback
from judge.course.output.grades_csv import build_grades_csv
from judge.course.students.matching import IdScope
from judge.course.uploads.class_loader import LoadedClass
from judge.util.files import create_zip

GRADEBOOK_FILE = "gradebook.csv"


def build_output_files(
    loaded_class: LoadedClass, grades: Sequence[StudentGrade], previous_gradebook: bytes = b""
) -> tuple[dict[str, bytes], list[str]]:
    """Return every output file but the report, by name, and notes on importing them into the LMS."""
    assignment = loaded_class.assignment
    files = build_record_files(assignment, grades) | {"grades.csv": build_grades_csv(assignment, grades)}
    feedback_texts = {grade.student.id: build_feedback(assignment, grade) for grade in grades}
    for student_id, file_name in build_file_names(feedback_texts).items():
        files[f"feedback/{file_name}"] = feedback_texts[student_id].encode()
    if lms_feedback := _build_lms_feedback(loaded_class, grades, feedback_texts):
        files["feedback.zip"] = create_zip(lms_feedback)
    gradebook, notes = _build_gradebook_file(loaded_class, grades, previous_gradebook)
    if gradebook:
        files[GRADEBOOK_FILE] = gradebook
    return files, notes


def _build_lms_feedback(
    loaded_class: LoadedClass, grades: Sequence[StudentGrade], feedback_texts: dict[str, str]
) -> dict[str, bytes]:
    """Return the feedback on each upload, under the name by which the LMS returns it to the senders."""
    grades_by_id = {grade.student.id: grade for grade in grades}
    policy, files = loaded_class.policy, {}
    for upload in loaded_class.uploads:
        if not upload.feedback_name:
            continue
        grade, text = grades_by_id[upload.student.id], feedback_texts[upload.student.id]
        has_partners = len(policy.get_group(upload.student.id)) > 1
        if upload.group_name or (has_partners and loaded_class.adapter.shares_group_feedback):
            # Every member receives it, so it must not reveal one member's manual grade, excusal or kept total.
            group_grade = policy.compute_group_grade(grade.student, grade.attempts)
            text = build_group_feedback(loaded_class.assignment, group_grade, upload.group_name)
        file_name = re.sub(r"[/\\]", "-", upload.feedback_name)
        files[file_name] = loaded_class.adapter.encode_feedback(file_name, text)
    return files


def _build_gradebook_file(
    loaded_class: LoadedClass, grades: Sequence[StudentGrade], previous_gradebook: bytes
) -> tuple[bytes, list[str]]:
    """Return the gradebook for the roster's LMS and its notes; or no content, and a note on what is needed."""
    roster, source_adapter = loaded_class.roster, loaded_class.adapter
    if not roster or not get_adapter(roster.lms).has_gradebook:
        note = (
            f"No {GRADEBOOK_FILE} was written, since the column and its scale are unknown. "
            f"Pass {source_adapter.display_name}'s {source_adapter.export_name} as --roster."
        )
        return b"", [note] if source_adapter.has_gradebook else []
    entries = {enrollment.student.id: enrollment.roster_entry for enrollment in loaded_class.enrollments}
    listed_grades = [replace(grade, student=entry) for grade in grades if (entry := entries[grade.student.id])]
    try:
        gradebook = build_gradebook(
            roster.lms,
            loaded_class.assignment,
            listed_grades,
            [roster],
            # An assignment that was collected in this LMS already has a column there.
            allow_new_column=roster.lms != source_adapter.name and get_adapter(roster.lms).can_add_column,
            previous_gradebook=previous_gradebook,
            id_scope=IdScope.SHARED,
        )
    except GradebookError as error:
        advice = " Name the column with --column." if error.column_titles else ""
        return b"", [f"No {GRADEBOOK_FILE} was written. {error}{advice}"]
    return gradebook.content, gradebook.notes
