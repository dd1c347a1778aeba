"""The rules of the grading policy, one example at a time."""

from datetime import datetime, timedelta

import pytest

from judge.course.assignment.parser import parse_assignment
from judge.course.grades.model import GradeStatus, round_points
from judge.course.grades.policy import GradingPolicy, is_answer, validate_student_names
from judge.course.students.model import Student
from judge.errors import UsageError
from tests.support.attempts import (
    ASSIGNMENT_TEXT,
    INVALID,
    JUDGE_ERROR,
    PROBLEM_SET,
    STARTER,
    TWO_PROBLEM_TEXT,
    build_attempt,
    build_policy,
    build_result,
    compute_grade,
)

GROUP_TEXT = 'groups = [["ana", "ben"]]\n' + ASSIGNMENT_TEXT
DAILY_TEXT = ASSIGNMENT_TEXT.replace("flat = 0.1\n", "")


@pytest.mark.parametrize(
    ("extra_text", "hours", "expected_total"),
    [
        ("", 0, 10),
        ("", 0.001, 8),
        ("", 24, 8),
        ("", 25, 7),
        ("", 1000, 0),
        ("grace_minutes = 30", 0.4, 10),
        ("grace_minutes = 30", 0.6, 8),
        ("cutoff_days = 1", 24, 8),
        ("cutoff_days = 1", 25, 0),
        ("cutoff_days = 0.5", 13, 0),
        ('[extensions]\nAna = "2 days"', 48, 10),
        ('[extensions]\nana = "3 hours"', 4, 8),
        ("[extensions]\nana = 2027-01-05", 25, 8),
        ("[manual]\nana = 9.5", 25, 9.5),
        ("[manual]\nana = { dense-layer = 3 }", 25, 3),
    ],
)
def test_late_penalty_and_exceptions_give_total(extra_text, hours, expected_total):
    assert compute_grade(build_attempt(1, hours), text=ASSIGNMENT_TEXT + extra_text).total == expected_total


@pytest.mark.parametrize(
    ("due_date", "extra_text", "local_time", "expected_total"),
    [
        ("2027-11-06", "cutoff_days = 1", "2027-11-07 23:30", 9),  # a day of 25 hours
        ("2027-11-06", "cutoff_days = 1", "2027-11-08 00:00", 0),
        ("2027-11-06", '[extensions]\nana = "1 day"', "2027-11-07 23:30", 10),
        ("2027-11-06", '[extensions]\nana = "24 hours"', "2027-11-07 23:30", 9),
        ("2027-03-13", "", "2027-03-14 23:59", 9),  # a day of 23 hours
        ("2027-03-13", "", "2027-03-15 00:30", 8),
        ("2027-03-13", '[extensions]\nana = "1 day"', "2027-03-15 00:30", 9),
    ],
)
def test_days_are_calendar_days_across_daylight_saving(due_date, extra_text, local_time, expected_total):
    text = DAILY_TEXT.replace("2027-01-04", due_date) + extra_text
    assert compute_grade(build_attempt(1, time=datetime.fromisoformat(local_time)), text=text).total == expected_total


def test_due_time_in_utc_uses_calendar_days_of_assignment_zone():
    text = DAILY_TEXT.replace('"2027-01-04 23:59"', "2027-11-07T03:59:00Z") + '[extensions]\nana = "1 day"'
    assert compute_grade(build_attempt(1, time=datetime(2027, 11, 7, 23, 30)), text=text).total == 10


@pytest.mark.parametrize("due_date", ["2027-01-04", "2027-03-10", "2027-11-03"])
@pytest.mark.parametrize("extra_text", ["", "cutoff_days = 4", "grace_minutes = 20000"])
def test_assignment_closes_when_late_work_stops_earning(due_date, extra_text):
    text = ASSIGNMENT_TEXT.replace("2027-01-04", due_date) + extra_text + '\n[extensions]\nana = "1 day"'
    policy = build_policy(text)
    closing_time = policy.assignment.closes
    assert policy.compute_lateness("ana", closing_time).penalty < 1
    assert policy.compute_lateness("ana", closing_time + timedelta(seconds=1)).penalty == 1


def test_nothing_is_deducted_without_late_policy():
    grade = compute_grade(build_attempt(1, 72), text=ASSIGNMENT_TEXT.partition("[late]")[0])
    assert (grade.total, grade.parts[0].lateness.days, grade.flags) == (10, 3, ())


@pytest.mark.parametrize("is_late", [None, True])
def test_unknown_lateness_is_flagged_and_not_deducted(is_late):
    grade = compute_grade(build_attempt(1, None, is_late=is_late), text=ASSIGNMENT_TEXT + '[extensions]\nana = "1 day"')
    assert (grade.total, grade.parts[0].lateness.is_late, len(grade.flags)) == (10, None, 1)


def test_late_flag_without_time_costs_flat_penalty():
    assert compute_grade(build_attempt(1, None, is_late=True)).total == 9


@pytest.mark.parametrize(
    ("scores_by_hour", "expected_total", "expected_hour"),
    [
        ({-2: 1, -1: 0.5}, 5, -1),
        ({-1: 1, 1: 1}, 10, -1),
        ({-1: 1, 500: 1}, 10, -1),
        ({-1: 0.5, 1: 1}, 8, 1),
        ({-1: 0.8, 1: 1}, 8, -1),
        ({1: 1, 25: 1}, 8, 1),
        ({-2: 1, -1: 0.5, 1: 0.5}, 5, -1),
    ],
)
def test_latest_on_time_attempt_counts_unless_late_one_earns_more(scores_by_hour, expected_total, expected_hour):
    attempts = {hour: build_attempt(score, hour) for hour, score in scores_by_hour.items()}
    grade = compute_grade(*attempts.values())
    assert (grade.total, grade.parts[0].attempt.id) == (expected_total, attempts[expected_hour].id)


def test_best_attempt_counts_if_assignment_says_so():
    attempts = build_attempt(0.9, -2), build_attempt(0.5, -1), build_attempt(1, 1)
    assert compute_grade(*attempts, text='count = "Best"\n' + ASSIGNMENT_TEXT).total == 9


def test_sequence_orders_attempts_of_equal_time():
    assert compute_grade(build_attempt(0.5, sequence=2), build_attempt(1, sequence=1)).total == 5


@pytest.mark.parametrize(
    "later_attempt",
    [
        build_attempt(INVALID),
        build_attempt(STARTER),
        build_attempt(INVALID, is_unreadable=True),
        build_attempt(JUDGE_ERROR),
    ],
    ids=["invalid", "starter", "unreadable", "judge_error"],
)
def test_unusable_attempt_leaves_earlier_grade_and_is_flagged(later_attempt):
    grade = compute_grade(build_attempt(0.8, -2), later_attempt)
    assert (grade.status, grade.total, len(grade.flags)) == (GradeStatus.GRADED, 8, 1)
    assert not is_answer(later_attempt.result)


@pytest.mark.parametrize(
    ("attempts", "expected_status", "expected_total"),
    [
        ([], GradeStatus.MISSING, None),
        ([build_attempt(INVALID)], GradeStatus.GRADED, 0),
        ([build_attempt(INVALID, is_unreadable=True)], GradeStatus.UNREADABLE, None),
        ([build_attempt(None)], GradeStatus.PENDING, None),
        ([build_attempt(0.8, -2), build_attempt(None)], GradeStatus.PENDING, 8),
        ([build_attempt(INVALID, -2), build_attempt(JUDGE_ERROR)], GradeStatus.JUDGE_ERROR, None),
        ([build_attempt(0), build_attempt(JUDGE_ERROR)], GradeStatus.JUDGE_ERROR, None),
        ([build_attempt(JUDGE_ERROR, -2), build_attempt(1)], GradeStatus.GRADED, 10),
        ([build_attempt(1), build_attempt(0.5)], GradeStatus.AMBIGUOUS, None),
        ([build_attempt(1), build_attempt(0.5), build_attempt(0.7, 1)], GradeStatus.AMBIGUOUS, None),
        ([build_attempt(0.6), build_attempt(0.5), build_attempt(1, 1)], GradeStatus.GRADED, 8),
        ([build_attempt(0.5), build_attempt(1, 1), build_attempt(0, 1)], GradeStatus.GRADED, 5),
        ([build_attempt(1), build_attempt(None, 0, problem="softmax")], GradeStatus.PENDING, 10),
        ([build_attempt(1), build_attempt(JUDGE_ERROR, 0, problem="softmax")], GradeStatus.JUDGE_ERROR, 10),
        ([build_attempt(1), build_attempt(JUDGE_ERROR, problem="softmax")], GradeStatus.JUDGE_ERROR, None),
    ],
)
def test_attempts_give_status_and_total(attempts, expected_status, expected_total):
    grade = compute_grade(*attempts, text=TWO_PROBLEM_TEXT)
    assert (grade.status, grade.total) == (expected_status, expected_total)


def test_draft_is_flagged_and_never_replaces_submitted_answer():
    draft = build_attempt(1, is_draft=True)
    assert (compute_grade(draft).total, len(compute_grade(draft).flags)) == (10, 1)
    assert compute_grade(build_attempt(0.5, -2), draft).total == 5


def test_group_shares_attempts_and_longest_extension():
    policy = build_policy(GROUP_TEXT + '[extensions]\nben = "5 days"\nana = "1 day"', groups=[["ben", "wei"]])
    attempts = build_attempt(0.5, student_id="ana"), build_attempt(1, 100, student_id="wei")
    grades = policy.compute_grades(map(Student, ["ana", "ben", "wei", "zoe"]), attempts)
    assert [grade.total for grade in grades] == [10, 10, 10, None]


def test_manual_grade_and_excusal_apply_to_one_group_member():
    text = 'excused = ["ben"]\n' + GROUP_TEXT.replace('"ben"]', '"ben", "wei"]') + "[manual]\nwei = 3"
    grades = build_policy(text).compute_grades(map(Student, ["ana", "ben", "wei"]), [build_attempt(1)])
    assert [(grade.status, grade.total) for grade in grades] == [("graded", 10), ("excused", None), ("manual", 3)]


@pytest.mark.parametrize(
    ("extra_text", "override", "expected_total"),
    [
        ("", datetime(2027, 1, 6, 23, 59), 10),
        ("", datetime(2027, 1, 3, 23, 59), 6),
        ('[extensions]\nana = "2 days"', datetime(2027, 1, 5, 12), 10),
    ],
)
def test_due_override_replaces_due_time_and_longer_extension_wins(extra_text, override, expected_total):
    grade = compute_grade(build_attempt(1, 48), text=ASSIGNMENT_TEXT + extra_text, due_overrides={"ana": override})
    assert grade.total == expected_total


def test_only_answered_problems_count_with_skip_unanswered():
    grade = compute_grade(build_attempt(1, problem="softmax"), text=TWO_PROBLEM_TEXT, skip_unanswered=True)
    assert (grade.total, grade.out_of) == (5, 5)


def test_points_are_rounded_once_and_add_up():
    text = TWO_PROBLEM_TEXT.replace("= 10", "= 1000").replace("= 5", "= 6")
    grade = compute_grade(build_attempt(2 / 3), build_attempt(2 / 3, problem="softmax"), text=text)
    assert ([part.points for part in grade.parts], grade.total) == ([666.67, 4], 670.67)


@pytest.mark.parametrize(("points", "expected"), [(2.675, 2.68), (0.125, 0.13), (4.0002, 4), (0.1 + 0.2, 0.3)])
def test_round_points_rounds_halves_up(points, expected):
    assert round_points(points) == expected


def test_unexplained_zero_is_flagged_and_partial_credit_is_not():
    assert len(compute_grade(build_attempt(0)).flags) == 1
    assert compute_grade(build_attempt(0.5)).flags == ()


def test_time_limit_earns_groups_that_finished():
    assert compute_grade(build_attempt(build_result(0.5, verdict="time_limit"))).total == 5


def test_stored_manual_grade_above_maximum_is_flagged():
    assignment = parse_assignment(ASSIGNMENT_TEXT + "[manual]\nana = 85", PROBLEM_SET, is_stored=True)
    grade = GradingPolicy(assignment, {"ana": "ana"}).compute_grade(Student("ana"), [])
    assert (grade.total, len(grade.flags)) == (85, 1)


@pytest.mark.parametrize(
    "text",
    [ASSIGNMENT_TEXT + "[manual]\nana = 1\naruiz = 2", 'groups = [["ana"], ["aruiz"]]\n' + ASSIGNMENT_TEXT],
    ids=["manual", "groups"],
)
def test_conflicting_entries_for_one_student_are_rejected(text):
    assignment = parse_assignment(text, PROBLEM_SET)
    validate_student_names(assignment, {"ana": "4101", "aruiz": "4102"})
    with pytest.raises(UsageError, match="4101"):
        validate_student_names(assignment, {"ana": "4101", "aruiz": "4101"})


def test_starter_of_every_problem_is_not_answer(judge):
    results = [judge.submit(metadata.starter, metadata.id) for metadata in PROBLEM_SET.list_problems()]
    assert [result.problem for result in results if is_answer(result)] == []
