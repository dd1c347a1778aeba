"""The content of `results.json`, built without a container."""

import json
from datetime import timedelta

import msgspec
import pytest

from judge.course.assignment.parser import parse_assignment
from judge.course.gradescope.metadata import GROUP_ID, SubmissionMetadata
from judge.course.gradescope.results import build_results
from judge.errors import JudgeError
from tests.support.attempts import ASSIGNMENT_TEXT, DUE, INVALID, JUDGE_ERROR, PROBLEM_SET, STARTER, build_attempt

ANA = {"email": "Ana@Example.edu", "name": "Ana Ruiz", "sid": 12345}
BEN = {"email": "ben@example.edu", "name": "Ben Okafor", "sid": None}


def format_time(hours):
    return (DUE + timedelta(hours=hours)).isoformat()


def run_autograder(outcomes, hours=-1, *, text=ASSIGNMENT_TEXT, users=(ANA,), history=(), visibility="visible"):
    """Return the submission as Gradescope lists it among `previous_submissions`."""
    fields = {"assignment": {"due_date": format_time(0)}, "users": users, "previous_submissions": history}
    metadata = msgspec.convert({"created_at": format_time(hours), **fields}, SubmissionMetadata)
    attempts = [
        build_attempt(outcome, hours, GROUP_ID, file_name=f"file{index}.py") for index, outcome in enumerate(outcomes)
    ]
    results = build_results(parse_assignment(text, PROBLEM_SET), metadata, attempts, [], visibility)
    return {
        "submission_time": format_time(hours),
        "score": results["score"],
        "results": json.loads(json.dumps(results)),
    }


@pytest.mark.parametrize(
    ("name", "users", "expected_score"),
    [
        ("12345", [], 7),
        ("12345", [BEN], 7),
        ("12345", [ANA], 10),
        ("ana@example.edu", [ANA], 10),
        ("ana", [ANA], 10),
        ("Ruiz, Ana", [ANA], 10),
        ("12345", [BEN, ANA], 10),
        ("partner", [BEN], 7),
        ("partner", [ANA], 10),
        ("12345", [{**BEN, "assignment": {"due_date": format_time(24)}}], 8),
    ],
)
def test_extensions_apply_from_file_and_from_gradescope(name, users, expected_score):
    group = '["partner", "12345"]' if name == "partner" else "[]"
    text = f'groups = [{group}]\n{ASSIGNMENT_TEXT}[extensions]\n"{name}" = "2 days"'
    assert run_autograder([1], 25, text=text, users=users)["score"] == expected_score


def test_manual_grade_applies_only_to_single_submitter():
    text = ASSIGNMENT_TEXT + "[manual]\n12345 = 3"
    assert [run_autograder([1], text=text, users=users)["score"] for users in ([ANA], [ANA, BEN])] == [3, 10]


def test_lowest_of_several_answers_counts():
    submission = run_autograder([1, 0.5, INVALID, STARTER])
    assert submission["score"] == 5
    assert "file0.py, file1.py." in submission["results"]["output"]


def test_judge_error_gives_no_score():
    with pytest.raises(JudgeError):
        run_autograder([JUDGE_ERROR])


@pytest.mark.parametrize(
    ("count", "outcomes", "hours", "expected_score"),
    [
        ("latest", [0.5], -1, 5),
        ("best", [0.5], -1, 7),
        ("latest", [0.7], 1, 7),
        ("latest", [1], 1, 8),
        ("latest", [INVALID], -1, 7),
        ("latest", [STARTER], -1, 7),
        ("latest", [], -1, 7),
    ],
)
def test_previous_submissions_obey_policy(count, outcomes, hours, expected_score):
    text = f'count = "{count}"\n{ASSIGNMENT_TEXT}'
    history = [run_autograder([0.7], -2, text=text)]
    assert run_autograder(outcomes, hours, text=text, history=history)["score"] == expected_score


def test_counted_attempt_survives_when_older_results_are_omitted():
    first_submission = run_autograder([1], -2)
    second_submission = run_autograder([INVALID], -1, history=[first_submission])
    assert run_autograder([0.5], 1, history=[{**first_submission, "results": {}}, second_submission])["score"] == 10


def test_extension_applies_to_submission_sent_before_it_was_granted():
    history = [run_autograder([1], 25)]
    text = ASSIGNMENT_TEXT + '[extensions]\n12345 = "2 days"'
    assert (history[0]["score"], run_autograder([INVALID], 26, text=text, history=history)["score"]) == (7, 10)


@pytest.mark.parametrize(("hours", "points"), [(-1, 10), (-1, 6.5), (1, 8), (1, 4)])
def test_previous_test_without_stored_attempts_keeps_its_points(hours, points):
    tests = [{"name": "dense-layer", "score": points, "max_score": 10}, {"name": "style"}, None]
    history = [{"submission_time": format_time(hours), "results": {"tests": tests}}, {"results": None}]
    assert run_autograder([0.1], 30, history=history)["score"] == points


def test_hidden_score_is_not_revealed_by_top_level_output():
    history = [run_autograder([0.9], -2)]
    submissions = [run_autograder([score], 1, history=history, visibility="after_published") for score in (0, 1)]
    submissions.append(run_autograder([1], -1, history=history, visibility="after_published"))
    assert len({submission["results"]["output"] for submission in submissions}) == 1
    assert {test["visibility"] for test in submissions[0]["results"]["tests"]} == {"after_published"}
