"""Properties of seeded classes with duplicate names, colliding ids, groups, extensions and resubmissions."""

import dataclasses
import random
import re
from datetime import timedelta

import pytest

from tests.support.class_generator import (
    DUE,
    GeneratedUpload,
    SolutionKind,
    compute_batch_totals,
    format_csv,
    generate_class,
)

SEEDS = range(12)
MOODLE_TIME = "%A, %d %B %Y, %I:%M %p"


def shuffle_ids(generated_class, seed):
    """Return a number for each login, drawn from the roster's own ids so that the two lists collide."""
    ids = [student.id for student in generated_class.students]
    logins = [student.login for student in generated_class.students]
    return dict(zip(logins, random.Random(seed).sample(ids, len(ids)), strict=True))


def keep_last_uploads(generated_class):
    """Return the class with each group's last upload only, which is all that Canvas and Moodle export."""
    last_uploads = {generated_class.get_group(upload.login)[0]: upload for upload in generated_class.uploads}
    return dataclasses.replace(generated_class, uploads=sorted(last_uploads.values(), key=lambda upload: upload.time))


def compute_expected_totals(generated_class):
    totals = {
        student.login: generated_class.compute_expected_total(student.login) for student in generated_class.students
    }
    return {login: total for login, total in totals.items() if total is not None}


def assert_feedback_matches_student(generated_class, login, text):
    """Assert that `text` names a file, that it is the student's group's, and that the total is theirs."""
    senders = set(re.findall(r"hw_(user\w)_n\d+", text))
    assert senders
    assert senders <= set(generated_class.get_group(login))
    assert f"Total: {generated_class.compute_expected_total(login):g} of 10" in text


def build_canvas_export(generated_class, user_ids):
    rows = [(student.name, user_ids[student.login], "", student.login, "A", "") for student in generated_class.students]
    header = "Student", "ID", "SIS User ID", "SIS Login ID", "Section", "HW1 (9)"
    return format_csv([header, ("Points Possible", "", "", "", "", "100"), *rows])


@pytest.mark.parametrize("seed", SEEDS)
def test_blackboard_uploads_reach_the_right_rows_of_a_canvas_export(grade_with_stub, seed):
    generated_class = generate_class(seed)
    user_ids = shuffle_ids(generated_class, seed)
    run = grade_with_stub(
        generated_class.build_blackboard_download(),
        assignment=generated_class.build_assignment(),
        roster=build_canvas_export(generated_class, user_ids),
    )
    expected_totals = compute_expected_totals(generated_class)
    actual = {row[1]: float(row[-1]) for row in run.read_csv("gradebook.csv")[2:]}
    assert actual == pytest.approx({user_ids[login]: total * 10 for login, total in expected_totals.items()})
    student_ids = {row["login"]: student_id for student_id, row in run.rows.items()}
    for login in expected_totals:
        text = (run.output_directory / f"feedback/{student_ids[login]}.txt").read_text()
        assert_feedback_matches_student(generated_class, login, text)


@pytest.mark.parametrize("seed", SEEDS)
def test_moodle_grades_and_feedback_reach_the_right_participants(grade_with_stub, seed):
    generated_class = keep_last_uploads(generate_class(seed))
    participant_ids, group_ids = shuffle_ids(generated_class, seed), shuffle_ids(generated_class, seed + 100)
    leaders = {login: generated_class.get_group(login)[0] for login in participant_ids}
    uploads = {leaders[upload.login]: upload for upload in generated_class.uploads}
    rows = [("Identifier", "Full name", "Status", "Group", "Grade", "Maximum grade")]
    rows[0] += "Last modified (submission)", "Last modified (grade)"
    for student in generated_class.students:
        upload, days = uploads.get(leaders[student.login]), generated_class.extension_days.get(student.login)
        status = f"Extension granted until: {DUE + timedelta(days=days):{MOODLE_TIME}} - " if days else ""
        time = f"{upload.time:{MOODLE_TIME}}" if upload else "-"
        group_name = f"Team {participant_ids[leaders[student.login]]}"  # "Team 1" is a student's name too
        rows.append(
            (f"Participant {participant_ids[student.login]}", student.name, status, group_name, "", 10, time, "-")
        )
    files = {
        f"Team {participant_ids[leader]}_{group_ids[leader]}_assignsubmission_file/{upload.file_name}": upload.source
        for leader, upload in uploads.items()
    }
    assignment = generated_class.build_assignment(with_exceptions=False)
    run = grade_with_stub(files, "--download-timezone", "UTC", assignment=assignment, roster=format_csv(rows))

    expected_totals = compute_expected_totals(generated_class)
    actual = {row[0]: float(row[2]) for row in run.read_csv("gradebook.csv")[1:]}
    assert actual == {f"Participant {participant_ids[login]}": total for login, total in expected_totals.items()}
    feedback_by_group_id = {name.split("_")[1]: text for name, text in run.read_feedback_zip().items()}
    assert len(feedback_by_group_id) == len(uploads)
    for login in expected_totals:
        assert_feedback_matches_student(generated_class, login, feedback_by_group_id[group_ids[leaders[login]]])


@pytest.mark.parametrize("seed", SEEDS)
def test_canvas_download_with_another_lists_ids_matches_by_name_or_stops(grade_with_stub, seed):
    generated_class = keep_last_uploads(generate_class(seed, student_count=3))
    user_ids = shuffle_ids(generated_class, seed)
    names = {student.login: re.sub(r"[\W_]", "", student.name.lower()) for student in generated_class.students}
    files = {
        f"{names[upload.login]}_{user_ids[upload.login]}_{9000 + upload.number}_{upload.file_name}": upload.source
        for upload in generated_class.uploads
    }
    run = grade_with_stub(files, roster=generated_class.build_roster(), exit_status=None)
    name_keys = [sorted(name) for name in names.values()]
    if any(name_keys.count(sorted(names[upload.login])) > 1 for upload in generated_class.uploads):
        assert "could be any of" in run.output
        assert not run.output_directory.exists()
    else:
        actual = {row["login"]: student_id for student_id, row in run.rows.items() if row["total"]}
        assert actual == {upload.login: user_ids[upload.login] for upload in generated_class.uploads}


@pytest.mark.parametrize("seed", SEEDS)
def test_adding_a_late_or_unusable_upload_never_lowers_a_grade(tmp_path, seed):
    generated_class, generator = generate_class(seed), random.Random(seed)
    totals_before = compute_batch_totals(generated_class, tmp_path)
    added_uploads = []
    for number, student in enumerate(generated_class.students, 1000):
        kind = generator.choice(list(SolutionKind))
        earliest_hour = 0 if kind in (SolutionKind.CORRECT, SolutionKind.MISSING_EPSILON) else -100
        offset = timedelta(hours=generator.randrange(earliest_hour, 100), minutes=5, seconds=number)
        added_uploads.append(
            GeneratedUpload(student.login, generated_class.get_due_time(student.login) + offset, kind, number)
        )
    extended_class = dataclasses.replace(generated_class, uploads=generated_class.uploads + added_uploads)
    totals_after = compute_batch_totals(extended_class, tmp_path)
    assert [login for login, total in totals_before.items() if totals_after[login] < (total or 0)] == []
