"""Creating, editing and deleting assignments."""

import html
import re

import pytest

from judge.server.models import Person, StoredAssignment
from tests.support.site_helpers import CORRECT_SOURCE, download_grades, upload_roster

BASE_TEXT = 'timezone = "UTC"\ndue = "2999-01-01"\n[problems]\ncomposite-layer = 20\n'
DUPLICATE_NAME_ROSTER = "ID,Name,Username\n1,Same Name,first\n2,Same Name,second\n"


def get_form_version(response):
    return re.search(r'name="version" value="(\d+)"', response.text)[1]


def test_edit_from_an_older_tab_is_a_conflict_and_both_texts_are_recoverable(instructor, student):
    report_path = instructor.save_assignment(BASE_TEXT)
    edit_path = f"{report_path}edit/"
    old_version = get_form_version(instructor.get(edit_path))
    newer_text, older_text = f"{BASE_TEXT}[manual]\nstudent = 17\n", f"attempts = 9\n{BASE_TEXT}"
    assert instructor.post_form(edit_path, text=newer_text, version=old_version).status == 302

    conflict = instructor.post_form(edit_path, text=older_text, version=old_version)

    assert conflict.status == 409
    assert "+student = 17" in conflict.text
    assert download_grades(instructor, report_path)["student"] == ("manual", "17")
    assert older_text in html.unescape(instructor.get(edit_path).text)
    assert instructor.post_form(edit_path, text=older_text, version=get_form_version(conflict)).status == 302
    assert newer_text in html.unescape(instructor.get(edit_path).text)


def test_validation_error_does_not_update_the_forms_version(instructor):
    edit_path = instructor.save_assignment(BASE_TEXT) + "edit/"
    instructor.save_assignment(f"attempts = 2\n{BASE_TEXT}", edit_path)
    assert get_form_version(instructor.post_multipart(edit_path, version="1", file=b"\0\1\2")) == "1"


def test_repeated_save_request_is_one_edit(instructor):
    [report_path] = {instructor.save_assignment(BASE_TEXT) for _ in range(2)}
    text = f"attempts = 2\n{BASE_TEXT}"
    assert [instructor.post_form(f"{report_path}edit/", text=text, version=1).status for _ in range(2)] == [302, 302]
    assert list(StoredAssignment.objects.values_list("version", flat=True)) == [2]


@pytest.mark.parametrize(
    "text",
    [
        f'{BASE_TEXT}[manual]\n"Same Name" = 5',
        f'{BASE_TEXT}[extensions]\n"name, same" = "2 days"',
        f'excused = ["Same Name"]\n{BASE_TEXT}',
        f'groups = [["Same Name", "first"]]\n{BASE_TEXT}',
    ],
    ids=["manual", "extension", "excused", "group"],
)
def test_name_shared_by_two_students_is_rejected(instructor, text):
    upload_roster(instructor, DUPLICATE_NAME_ROSTER)
    response = instructor.post_form("/assignments/new/", text=text)
    assert response.status == 400
    assert re.search(r'role="alert">.*first.*second', response.text)
    assert not StoredAssignment.objects.exists()


def test_name_that_becomes_ambiguous_applies_to_nobody_and_blocks_downloads(instructor, save_assignment):
    upload_roster(instructor, "ID,Name,Username\n1,Same Name,first\n")
    report_path = save_assignment(tables='[manual]\n"Same Name" = 7.25')
    assert "7.25" in instructor.get(report_path).text
    Person.objects.create(username="second", name="Same Name", roster_id="2")
    assert "7.25" not in instructor.get(report_path).text
    assert instructor.get(f"{report_path}grades.csv").status == 409


def test_self_chosen_name_does_not_receive_a_manual_grade(instructor, save_assignment):
    Person.objects.create(username="joiner", name="Absent Student")
    report_path = save_assignment(tables='[manual]\n"Absent Student" = 10')
    assert download_grades(instructor, report_path) == {"joiner": ("missing", "")}
    assert "absent student" in instructor.get(report_path).text


@pytest.mark.parametrize("value", ["185", '"+4"', "{composite-layer = 21}", "-1"])
def test_manual_grade_outside_the_range_is_rejected(instructor, student, value):
    response = instructor.post_form("/assignments/new/", text=f"{BASE_TEXT}[manual]\nstudent = {value}")
    assert response.status == 400
    assert not StoredAssignment.objects.exists()


def test_problem_cannot_be_open_in_two_assignments(instructor):
    instructor.save_assignment(BASE_TEXT)
    assert instructor.post_form("/assignments/new/", text="[problems]\ncomposite-layer = 1").status == 400
    assert instructor.post_form("/assignments/new/", text="[problems]\nsoftmax = 1").status == 302


@pytest.mark.parametrize(("due", "expected_status"), [("2999-01-01", 409), ("2001-01-01", 302)])
def test_only_an_assignment_without_attempts_can_be_deleted(instructor, student, save_assignment, due, expected_status):
    report_path = save_assignment(f'due = "{due}"')
    submission_path = student.submit(CORRECT_SOURCE).headers["Content-Location"]
    assert instructor.post_form(f"{report_path}delete").status == expected_status
    assert student.get(submission_path).status == 200


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_uploaded_assignment_file_is_decoded(instructor, encoding):
    content = 'title = "Übung"\r\n[problems]\r\nsoftmax = 1\r\n'.encode(encoding)
    instructor.post_multipart("/assignments/new/", text="", file=content)
    assert StoredAssignment.objects.get().text == 'title = "Übung"\n[problems]\nsoftmax = 1\n'
