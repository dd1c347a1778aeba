"""Moodle's download, grading worksheet and feedback zip."""

import csv

import pytest

from tests.support.class_generator import format_csv
from tests.support.classwork import CORRECT_SOLUTION, HOMEWORK, MISSING_EPSILON
from tests.support.classwork import WORKSHEET as BASE_WORKSHEET

WORKSHEET = BASE_WORKSHEET.replace("ben@example.edu,Submitted", "ben@example.edu,Submitted - 32 mins late")
FILES = {
    "Ana Ruiz_55012_assignsubmission_file/hw1.py": CORRECT_SOLUTION,
    "Ben Okafor_55013_assignsubmission_file/hw1.py": CORRECT_SOLUTION,
}
GERMAN_WORKSHEET = (
    "ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung,Bewertung kann geändert werden,"
    "Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback als Kommentar\n"
    'Teilnehmer/in7,Ana Ruiz,Abgegeben,Team A,,"10,00",Ja,"Montag, 4. Januar 2027, 21:26",-,gut\n'
    'Teilnehmer/in8,Ben Okafor,Abgegeben,Team A,,"10,00",Ja,"Montag, 4. Januar 2027, 21:26",-,\n'
    'Teilnehmer/in9,Wei Chen,Keine Abgabe,Team B,,"10,00",Ja,-,-,\n'
)
GROUP_FILES = {"Team A_9_assignsubmission_file/hw1.py": MISSING_EPSILON}


def replace_bens_status(status):
    return WORKSHEET.replace("Submitted - 32 mins late", status)


@pytest.mark.parametrize("separator", ["_/", "/", "_"])
def test_download_gives_worksheet_and_feedback(grade_with_stub, separator):
    files = {
        f"Ana Ruiz_55012_assignsubmission_file{separator}hw1.py": CORRECT_SOLUTION,
        f"Ana Ruiz_55012_assignsubmission_onlinetext{separator}onlinetext.html": "<p>Done.</p>",
        f"Participant_55013_assignsubmission_file{separator}hw1.py": MISSING_EPSILON,
    }
    run = grade_with_stub(files, assignment=HOMEWORK, roster=WORKSHEET, as_zip=True)
    assert run.totals == {"55012": 10, "55013": 6.4, "55014": "missing"}
    assert run.read_csv("gradebook.csv") == [
        ["Identifier", "Full name", "Email address", "Grade", "Maximum Grade", "Last modified (grade)"],
        ["Participant 55012", "Ana Ruiz", "aruiz@example.edu", "10", "10.00", "-"],
        ["Participant 55013", "Ben Okafor", "ben@example.edu", "6.4", "10.00", "-"],
    ]
    assert "6.4 of 10" in run.read_feedback_zip()["Participant_55013_assignsubmission_file_feedback.txt"]


def test_no_gradebook_is_written_without_the_worksheet(grade_with_stub):
    run = grade_with_stub(FILES, assignment=HOMEWORK)
    assert not run.has_gradebook
    assert "grading worksheet as --roster" in run.output


def test_translated_worksheet_with_a_group(grade_with_stub):
    run = grade_with_stub(GROUP_FILES, assignment=HOMEWORK, roster=GERMAN_WORKSHEET)
    assert run.read_csv("gradebook.csv") == [
        ["ID", "Bewertung", "Bestwertung", "Zuletzt geändert (Bewertung)"],
        ["Teilnehmer/in7", "8", "10,00", "-"],
        ["Teilnehmer/in8", "8", "10,00", "-"],
    ]
    assert run.rows["7"]["late"] == "unknown"


def test_group_feedback_reveals_no_members_manual_grade(grade_with_stub):
    run = grade_with_stub(GROUP_FILES, assignment=HOMEWORK + '[manual]\n"Ana Ruiz" = 3.25', roster=GERMAN_WORKSHEET)
    assert run.totals == {"7": 3.25, "8": 8, "9": "missing"}
    feedback = run.read_feedback_zip()["Team A_9_assignsubmission_file_feedback.txt"]
    assert "8 of 10" in feedback
    assert "3.25" not in feedback


@pytest.mark.parametrize(
    ("files", "worksheet", "expected_names"),
    [
        (GROUP_FILES, GERMAN_WORKSHEET.replace("Team A", "Renamed"), ["Team A", "Wei Chen"]),
        (GROUP_FILES, GERMAN_WORKSHEET.replace("Team B", "Team_A"), ["Team A", "Team_A"]),
        ({"Bo Berg_55012_assignsubmission_file/a.py": ""}, WORKSHEET, ["Bo Berg", "Ana Ruiz"]),
    ],
)
def test_number_that_contradicts_the_name_stops_the_run(grade_with_stub, files, worksheet, expected_names):
    run = grade_with_stub(files, roster=worksheet, exit_status=2)
    assert all(name in run.output for name in expected_names)


def test_translated_worksheet_with_moved_columns_is_rejected(grade_with_stub):
    worksheet = (
        "ID,Bewertung,Vollständiger Name,Status,Bestwertung,Bewertung kann geändert werden,"
        "Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)\n"
        'Teilnehmer/in7,,Ana Ruiz,Abgegeben,"10,00",Ja,"Montag, 4. Januar 2027, 21:26",-\n'
    )
    assert "have been moved" in grade_with_stub(FILES, roster=worksheet, exit_status=2).output


def test_recorded_upload_that_the_download_lacks_is_ambiguous(grade_with_stub):
    run = grade_with_stub(dict(list(FILES.items())[:1]), assignment=HOMEWORK, roster=WORKSHEET)
    assert run.totals == {"55012": 10, "55013": "ambiguous", "55014": "missing"}


def add_due_dates(general_due, bens_due):
    """Return the worksheet with the "Due date" column that Moodle adds once anyone has an override."""
    header, *rows = csv.reader(WORKSHEET.splitlines())
    due_dates = general_due, bens_due, general_due
    return format_csv([[*header, "Due date"], *([*row, due] for row, due in zip(rows, due_dates, strict=True))])


@pytest.mark.parametrize(
    ("general_due", "bens_due", "expected_total"),
    [
        ("4 January 2027, 11:59 PM", "5 January 2027, 5:00 PM", 10),
        ("", "5 January 2027, 5:00 PM", 10),
        ("4 January 2027, 11:59 PM", "3 January 2027, 11:59 PM", 7),
        ("7 January 2027, 11:59 PM", "7 January 2027, 11:59 PM", 10),
        ("1 January 2027, 11:59 PM", "1 January 2027, 11:59 PM", 8),
    ],
)
def test_override_replaces_the_due_date_and_an_earlier_general_date_does_not(
    grade_with_stub, general_due, bens_due, expected_total
):
    run = grade_with_stub(FILES, assignment=HOMEWORK, roster=add_due_dates(general_due, bens_due))
    assert run.totals["55013"] == expected_total


def test_general_due_date_in_another_time_zone_stops_the_run(grade_with_stub):
    worksheet = add_due_dates("4 January 2027, 8:59 PM", "5 January 2027, 5:00 PM")
    assert "--download-timezone" in grade_with_stub(FILES, assignment=HOMEWORK, roster=worksheet, exit_status=2).output


@pytest.mark.parametrize(
    ("status", "expected_exit_status"),
    [
        ("Submitted for grading - 32 mins 10 secs late -  - ", 0),
        ("Submitted for grading - 3 hours 32 mins late -  - ", 2),
        ("Submitted for grading - 6 days 3 hours late -  - ", 0),
    ],
)
def test_lateness_that_another_time_zone_explains_stops_the_run(grade_with_stub, status, expected_exit_status):
    worksheet = replace_bens_status(status)
    grade_with_stub(FILES, assignment=HOMEWORK, roster=worksheet, exit_status=expected_exit_status)


def test_upload_that_is_on_time_in_moodle_is_never_penalized_by_a_guessed_zone(grade_with_stub):
    worksheet = replace_bens_status("Submitted").replace(
        "No submission", "No submission - Assignment is overdue by: 3 days"
    )
    assert "--download-timezone" in grade_with_stub(FILES, assignment=HOMEWORK, roster=worksheet, exit_status=2).output
    run = grade_with_stub(FILES, "--download-timezone", "Europe/Berlin", assignment=HOMEWORK, roster=worksheet)
    assert run.totals["55013"] == 10


def test_worksheet_reused_for_a_regrade_is_reported_as_too_old(grade_with_stub):
    assert "too old" not in grade_with_stub(FILES, assignment=HOMEWORK, roster=WORKSHEET).output
    assert "too old" in grade_with_stub(FILES, assignment=HOMEWORK, roster=WORKSHEET).output
    new_worksheet = WORKSHEET.replace('M",-,', 'M","Friday, 8 January 2027, 9:26 PM",')
    assert "too old" not in grade_with_stub(FILES, assignment=HOMEWORK, roster=new_worksheet).output


def test_no_penalty_applies_if_moodle_shows_nobody_late_until_the_zone_is_given(grade_with_stub):
    options = {"assignment": HOMEWORK, "roster": replace_bens_status("Submitted for grading -  - ")}
    run = grade_with_stub(FILES, **options)
    assert (run.totals["55013"], run.rows["55013"]["late"]) == (10, "unknown")
    assert "--download-timezone" in run.rows["55013"]["notes"]
    assert grade_with_stub(FILES, "--download-timezone", "America/New_York", **options).totals["55013"] == 8


def test_penalty_applies_if_moodle_does_not_report_lateness_of_several_days(grade_with_stub):
    worksheet = replace_bens_status("Submitted").replace("Monday, 4 January", "Thursday, 7 January")
    run = grade_with_stub(FILES, assignment=HOMEWORK, roster=worksheet)
    assert (run.totals["55012"], run.totals["55013"]) == (6, 8)


def test_overdue_draft_does_not_stop_the_run(grade_with_stub):
    worksheet = replace_bens_status("Draft (not submitted) - Assignment is overdue by: 2 days")
    assert grade_with_stub(FILES, assignment=HOMEWORK, roster=worksheet).totals["55013"] == 8


def test_file_names_are_never_compared_with_participant_numbers(grade_with_stub):
    run = grade_with_stub({"55012.py": CORRECT_SOLUTION, "ben.py": MISSING_EPSILON}, roster=WORKSHEET)
    assert [(row[0], row[3]) for row in run.read_csv("gradebook.csv")[1:]] == [("Participant 55013", "8")]


def test_group_feedback_reveals_no_members_kept_total(grade_with_stub):
    grade_with_stub(GROUP_FILES, assignment=HOMEWORK + '[manual]\n"Ana Ruiz" = 9.75', roster=GERMAN_WORKSHEET)
    run = grade_with_stub(GROUP_FILES, "--keep-higher", assignment=HOMEWORK, roster=GERMAN_WORKSHEET)
    assert run.totals["7"] == 9.75
    assert "9.75" not in run.read_feedback_zip()["Team A_9_assignsubmission_file_feedback.txt"]


def test_groups_previous_grade_is_not_kept_for_the_participant_with_its_number(grade_with_stub):
    grade_with_stub(GROUP_FILES, assignment=HOMEWORK)
    run = grade_with_stub(GROUP_FILES, "--keep-higher", assignment=HOMEWORK, roster=GERMAN_WORKSHEET)
    assert run.totals == {"7": 8, "8": 8, "9": "missing"}
    assert "Team A" in run.rows["9"]["notes"]


def test_blind_grade_is_kept_once_the_names_are_shown(grade_with_stub):
    blind_worksheet = WORKSHEET.replace('"Ana Ruiz",aruiz@example.edu', ",")
    grade_with_stub({"Participant_55012_assignsubmission_file/a.py": CORRECT_SOLUTION}, roster=blind_worksheet)
    files = {"Ana Ruiz_55012_assignsubmission_file/a.py": MISSING_EPSILON}
    assert grade_with_stub(files, "--keep-higher", roster=WORKSHEET).totals["55012"] == 10
