"""On generated classes, the site gives every student the total that the batch grader gives."""

import pytest

from tests.support.class_generator import StubJudge, compute_batch_totals, format_csv, generate_class
from tests.support.site_helpers import download_grades, parse_csv, upload_roster


def import_as_two_sections(instructor, students):
    """Import `students` as two rosters that each number their rows from 1."""
    for section in students[::2], students[1::2]:
        rows = [(number, student.name, student.login, student.email) for number, student in enumerate(section, 1)]
        message = upload_roster(instructor, format_csv([("ID", "Name", "Username", "Email"), *rows]))
        assert message == f"New accounts: {len(section)}. Already here: 0."


@pytest.mark.parametrize("seed", range(10))
def test_site_agrees_with_the_batch_grader(site, instructor, judge, set_time, monkeypatch, tmp_path, seed):
    generated_class = generate_class(seed)
    monkeypatch.setattr(judge, "submit", StubJudge().submit)
    set_time(generated_class.uploads[0].time)
    import_as_two_sections(instructor, generated_class.students)
    clients = {student.login: site.log_in(student.login) for student in generated_class.students}
    # For odd seeds, the groups and extensions are added only after every upload.
    report_path = instructor.save_assignment(generated_class.build_assignment(with_exceptions=seed % 2 == 0))
    for upload in generated_class.uploads:
        set_time(upload.time)
        assert clients[upload.login].submit(upload.source).status == 200
    instructor.save_assignment(generated_class.build_assignment(), f"{report_path}edit/")

    grades = download_grades(instructor, report_path, "login")
    gradebook = parse_csv(instructor.post_multipart(f"{report_path}gradebook", system="blackboard").text)

    expected_totals = compute_batch_totals(generated_class, tmp_path)
    assert {login: float(total) if total else None for login, (_, total) in grades.items()} == expected_totals
    assert {row["Username"]: float(row["HW1"]) for row in gradebook} == {
        login: total for login, total in expected_totals.items() if total is not None
    }
