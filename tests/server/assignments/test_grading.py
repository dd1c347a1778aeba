"""Deadlines, extensions, groups and unfinished submissions, as they appear in the site's grades."""

import threading

import pytest

from judge.errors import JudgeError
from judge.server.models import Person
from judge.server.submissions import services
from tests.support.polling import wait_until
from tests.support.site_helpers import (
    CORRECT_SOURCE,
    CRASHING_SOURCE,
    MISSING_EPSILON_SOURCE,
    PROBLEM_PAGE,
    download_grades,
    get_submission_id,
    vary_source,
)

DUE = 'due = "2031-01-10 12:00"'
LATE_TABLE = '[late]\nper_day = "15%"\n'
EXTENSION_TABLE = '[extensions]\nstudent = "2 days"\n'


@pytest.mark.parametrize("late_table", ["", '[late]\nflat = "25%"\n'], ids=["no late policy", "flat penalty"])
def test_group_shares_its_longest_extension(site, instructor, student, save_assignment, set_time, late_table):
    partner = site.log_in("partner")
    set_time("2031-01-09")
    report_path = save_assignment(f'{DUE}\ngroups = [["student", "partner"]]', late_table + EXTENSION_TABLE)
    partner.submit(MISSING_EPSILON_SOURCE)
    set_time("2031-01-11")
    student.submit(CORRECT_SOURCE)
    assert download_grades(instructor, report_path) == {"student": ("graded", "10"), "partner": ("graded", "10")}
    assert "10 of 10 points" in partner.get("/").text


@pytest.mark.parametrize(
    "tables",
    ["", '[extensions]\nother = "9 days"\n', "[late]\ncutoff_days = 0\n"],
    ids=["closed", "open for another student", "past the cutoff"],
)
def test_submission_past_the_deadline_counts_once_an_extension_covers_it(
    site, instructor, student, save_assignment, set_time, tables
):
    site.log_in("other")
    set_time("2031-01-10 12:05")
    report_path = save_assignment(DUE, tables)
    submission_link = f'href="/submissions/{get_submission_id(student.submit(CORRECT_SOURCE))}/"'
    assert download_grades(instructor, report_path)["student"] == ("missing", "")
    assert submission_link in instructor.get(report_path).text.partition('id="past-deadline"')[2]
    assert submission_link in instructor.get(f"/people/{student.user_id}/submissions/").text

    set_time("2031-02-01")
    save_assignment(DUE, EXTENSION_TABLE)
    assert download_grades(instructor, report_path)["student"] == ("graded", "10")


def test_practice_after_closing_never_lowers_the_grade(instructor, student, save_assignment, set_time):
    set_time("2031-01-09")
    report_path = save_assignment(DUE)
    student.submit(MISSING_EPSILON_SOURCE)
    set_time("2031-01-11")
    student.submit(CRASHING_SOURCE)
    set_time("2031-01-20")
    student.submit(CORRECT_SOURCE)
    assert download_grades(instructor, report_path)["student"] == ("graded", "8")
    save_assignment(DUE, EXTENSION_TABLE)
    assert download_grades(instructor, report_path)["student"] == ("graded", "8")


def test_extension_does_not_lift_the_attempt_limit(instructor, student, save_assignment, set_time):
    set_time("2031-01-11")
    report_path = save_assignment(f"{DUE}\nattempts = 2")
    for source in CRASHING_SOURCE, MISSING_EPSILON_SOURCE, CORRECT_SOURCE:
        assert student.submit(source).status == 200
    save_assignment(f"{DUE}\nattempts = 2", EXTENSION_TABLE)
    assert download_grades(instructor, report_path)["student"] == ("graded", "8")


@pytest.mark.parametrize(
    "late_source",
    [CORRECT_SOURCE, vary_source(CORRECT_SOURCE, 1), CRASHING_SOURCE],
    ids=["same file", "equivalent file", "worse file"],
)
def test_late_resubmission_does_not_lower_the_grade(instructor, student, save_assignment, set_time, late_source):
    set_time("2031-01-09")
    report_path = save_assignment(DUE, LATE_TABLE)
    student.post(f"{PROBLEM_PAGE}submit", source=CORRECT_SOURCE)
    set_time("2031-01-11")
    student.submit(late_source, name="solution.py")
    assert download_grades(instructor, report_path)["student"] == ("graded", "10")


def test_late_penalty_is_announced_and_applied(instructor, student, save_assignment, set_time):
    set_time("2031-01-11 18:00")
    report_path = save_assignment(DUE, LATE_TABLE)
    assert "loses 30%" in student.get(PROBLEM_PAGE).text
    student.submit(CORRECT_SOURCE)
    assert download_grades(instructor, report_path)["student"] == ("graded", "7")
    notices = {problem["id"]: problem["notice"] for problem in student.get("/api/v1/problems").json()}
    assert "7 of 10" in notices["composite-layer"]


@pytest.mark.parametrize(("keys", "expected_total"), [("", "5"), ('count = "best"', "10")])
def test_assignment_sets_the_counted_attempt_and_deductions(instructor, student, save_assignment, keys, expected_total):
    report_path = save_assignment(keys, "[deductions]\nmissing-epsilon = 0.5")
    student.submit(CORRECT_SOURCE)
    assert student.submit(MISSING_EPSILON_SOURCE).json()["score"] == 0.5
    assert download_grades(instructor, report_path)["student"] == ("graded", expected_total)


def test_queued_submission_is_pending_and_the_earlier_grade_is_retained(
    site, instructor, student, save_assignment, judge, monkeypatch
):
    report_path, first_time_student = save_assignment(), site.log_in("new")
    student.submit(MISSING_EPSILON_SOURCE)
    release, submit = threading.Event(), judge.submit
    monkeypatch.setattr(judge, "submit", lambda *args, **kwargs: release.wait() and submit(*args, **kwargs))
    monkeypatch.setattr(services, "RESULT_TIMEOUT_SECONDS", 0)
    try:
        responses = [client.submit(CORRECT_SOURCE) for client in (student, first_time_student)]
        assert [response.status for response in responses] == [202, 202]
        assert download_grades(instructor, report_path) == {"student": ("pending", "8"), "new": ("pending", "")}
        assert instructor.get(report_path).status == student.get("/").status == 200
    finally:
        release.set()
    assert wait_until(lambda: set(download_grades(instructor, report_path).values()) == {("graded", "10")})
    assert student.get(responses[0].headers["Location"]).json()["verdict"] == "accepted"


def test_judge_error_keeps_the_earlier_grade_and_costs_no_attempt(
    instructor, student, save_assignment, judge, monkeypatch
):
    def raise_judge_error(*args, **kwargs):
        raise JudgeError("text of the reference")

    report_path = save_assignment("attempts = 2")
    student.submit(MISSING_EPSILON_SOURCE)
    with monkeypatch.context() as patch:
        patch.setattr(judge, "submit", raise_judge_error)
        response = student.submit(CORRECT_SOURCE)
    assert response.json()["verdict"] == "judge_error"
    assert "text of the reference" not in response.text
    assert download_grades(instructor, report_path)["student"][1] == "8"
    assert student.submit(CORRECT_SOURCE).json()["verdict"] == "accepted"
    assert download_grades(instructor, report_path)["student"] == ("graded", "10")


def test_disabled_student_with_a_manual_grade_is_listed(instructor, save_assignment):
    for username in "graded", "ungraded":
        Person.objects.create(username=username, is_active=False)
    assert download_grades(instructor, save_assignment(tables="[manual]\ngraded = 6")) == {"graded": ("manual", "6")}
