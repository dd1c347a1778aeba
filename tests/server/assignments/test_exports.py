"""The gradebook gives each grade to the right row, in the right column and on its scale."""

import csv
import json

import pytest

from tests.support.site_helpers import CORRECT_SOURCE, CRASHING_SOURCE, parse_csv, upload_roster

CANVAS_HEADER = "Student,ID,SIS User ID,SIS Login ID,Section"
MOODLE_HEADER = (
    "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade)"
)
ROSTER = "ID,Name,Username,Email\n1,Ann Alpha,alpha,alpha@example.edu\n2,Bob Beta,beta,beta@example.edu\n"


def build_canvas_export(rows, column="Layers (9)", out_of=10):
    return f"{CANVAS_HEADER},{column}\n    Points Possible,,,,,{out_of}\n" + "".join(f"{row},\n" for row in rows)


def build_moodle_worksheet(grade_time="-"):
    rows = [("1", "Bob Beta", "beta"), ("2", "Ann Alpha", "alpha")]  # the numbers are each other's roster ids
    return f"{MOODLE_HEADER}\n" + "".join(
        f'Participant {number},{name},{login}@example.edu,No submission,,10.00,Yes,-,"{grade_time}"\n'
        for number, name, login in rows
    )


def download_gradebook(instructor, report_path, system, export=None, **fields):
    files = {"export": export.encode()} if export else {}
    return instructor.post_multipart(f"{report_path}gradebook", system=system, **files, **fields)


def get_canvas_grades(response):
    assert response.status == 200, response.text
    return {row[3]: (row[1], row[-1]) for row in list(csv.reader(response.text.splitlines()))[2:]}


@pytest.fixture
def report_path(instructor, save_assignment):
    upload_roster(instructor, ROSTER)
    return save_assignment('title = "Layers"', "[manual]\nalpha = 8\nbeta = 3")


@pytest.mark.parametrize("system", ["canvas", "blackboard", "brightspace"])
def test_sections_with_colliding_ids_keep_their_own_grades(site, instructor, save_assignment, system):
    upload_roster(instructor, "ID,Name,Username\n1,Ann Alpha,alpha\n")
    upload_roster(instructor, "ID,Name,Username\n1,Bob Beta,beta\n")
    report_path = save_assignment('title = "Layers"')
    site.log_in("alpha").submit(CORRECT_SOURCE)
    site.log_in("beta").submit(CRASHING_SOURCE)

    rows = parse_csv(download_gradebook(instructor, report_path, system).text)

    [column] = [title for title in rows[0] if title.startswith("Layers")]
    grades = {(row.get("SIS Login ID") or row.get("Username") or "").lstrip("#"): row[column] for row in rows}
    assert (grades["alpha"], grades["beta"]) == ("10", "0")
    assert not any(row.get("ID") for row in rows)  # Canvas would take a section's row number for its own id


def test_gradebook_without_an_export_covers_every_roster_and_added_account(site, instructor, save_assignment):
    upload_roster(instructor, build_canvas_export(['"Alpha, Ann",101,,alpha,A']))
    upload_roster(instructor, build_canvas_export(['"Beta, Bob",202,,beta,B']))
    site.log_in("added")
    report_path = save_assignment('title = "Layers"', "[manual]\nalpha = 8\nbeta = 3\nadded = 5")
    response = download_gradebook(instructor, report_path, "canvas")
    assert get_canvas_grades(response) == {"alpha": ("101", "8"), "beta": ("202", "3"), "added": ("", "5")}
    assert response.text.splitlines()[0].endswith(",Layers (9)")


def test_column_of_another_assignment_is_filled_only_on_request(instructor, report_path):
    export = build_canvas_export(["Ann Alpha,101,,alpha,A"], column="Midterm (7)")
    assert download_gradebook(instructor, report_path, "canvas", export).status == 400
    response = download_gradebook(instructor, report_path, "canvas", export, column="Midterm (7)")
    assert get_canvas_grades(response) == {"alpha": ("101", "8")}


def test_grades_are_scaled_to_the_column(instructor, report_path):
    export = build_canvas_export(["Ann Alpha,101,,alpha,A", "Bob Beta,102,,beta,A"], out_of=100)
    response = download_gradebook(instructor, report_path, "canvas", export)
    assert get_canvas_grades(response) == {"alpha": ("101", "80"), "beta": ("102", "30")}


def test_export_row_with_a_students_roster_id_but_another_login_gets_no_grade(instructor, report_path):
    export = build_canvas_export(["Ann Alpha,2,,alpha,A", "Other Person,1,,other,A"])
    assert get_canvas_grades(download_gradebook(instructor, report_path, "canvas", export)) == {"alpha": ("2", "8")}


@pytest.mark.parametrize("has_emails", [True, False])
def test_worksheet_numbers_are_not_matched_with_roster_ids(instructor, save_assignment, has_emails):
    upload_roster(instructor, ROSTER if has_emails else "ID,Name\n1,Ann Alpha\n2,Bob Beta\n")
    report_path = save_assignment('title = "Layers"', "[manual]\n1 = 8\n2 = 3")
    rows = parse_csv(download_gradebook(instructor, report_path, "moodle", build_moodle_worksheet()).text)
    assert {row["Identifier"]: float(row["Grade"]) for row in rows} == {"Participant 1": 3, "Participant 2": 8}


def test_moodle_requires_its_worksheet(instructor, report_path):
    upload_roster(instructor, build_moodle_worksheet())
    assert download_gradebook(instructor, report_path, "moodle").status == 400
    assert download_gradebook(instructor, report_path, "moodle", ROSTER).status == 400


def test_reused_worksheet_gets_a_warning_and_a_fresh_one_does_not(instructor, report_path, save_assignment):
    def get_notes(worksheet):
        response = download_gradebook(instructor, report_path, "moodle", worksheet)
        return json.loads(response.headers["X-Gradebook-Notes"])

    first_notes = get_notes(build_moodle_worksheet())
    save_assignment('title = "Layers"', "[manual]\nalpha = 9\nbeta = 3")
    assert len(get_notes(build_moodle_worksheet())) == len(first_notes) + 1
    assert get_notes(build_moodle_worksheet("Friday, 10 January 2031, 3:00 PM")) == first_notes
