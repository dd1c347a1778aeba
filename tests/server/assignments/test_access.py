"""What an assignment withholds from students in each of its phases."""

import pytest

from tests.support.site_helpers import CORRECT_SOURCE, MISSING_EPSILON_SOURCE, PROBLEM_PAGE

REFERENCE_MARKER = "def scale_and_shift("


def test_solutions_and_counterexamples_are_withheld_until_the_last_extension_ends(
    site, student, save_assignment, set_time
):
    site.log_in("extended")
    set_time("2031-01-01")
    practice_response = student.submit(MISSING_EPSILON_SOURCE, explain=True)
    practice_path = practice_response.headers["Content-Location"]
    assert practice_response.json()["counterexample"]
    save_assignment('due = "2031-01-10 12:00"', '[extensions]\nEXTENDED = "2 days"')
    student.submit(CORRECT_SOURCE)

    set_time("2031-01-11")
    assert student.get(practice_path).json()["counterexample"] is None
    assert student.submit(MISSING_EPSILON_SOURCE, explain=True).json()["counterexample"] is None
    assert student.post(f"{PROBLEM_PAGE}explain", source=MISSING_EPSILON_SOURCE).status == 403
    assert REFERENCE_MARKER not in student.get(PROBLEM_PAGE).text
    assert student.post("/problems/softmax/give-up").status == 200

    set_time("2031-01-13")
    assert student.submit(MISSING_EPSILON_SOURCE, explain=True).json()["counterexample"]
    assert REFERENCE_MARKER in student.get(PROBLEM_PAGE).text


@pytest.mark.parametrize(
    ("assigned_id", "withheld_id"),
    [("dense-block", "composite-layer"), ("softmax", "online-softmax"), ("dropout", "pass-purpose")],
    ids=["dependency", "dependent", "reimplementation"],
)
def test_solution_that_overlaps_an_assigned_problem_is_withheld(student, save_assignment, assigned_id, withheld_id):
    save_assignment(problem=assigned_id)
    assert student.post(f"/problems/{withheld_id}/give-up").status == 403


def test_problem_that_contains_an_assigned_one_has_no_counterexample(student, save_assignment):
    source = "def batch_norm_2d(x, *_, **__):\n    return x + 1"
    practice_response = student.submit(source, "batch-norm-2d", explain=True)
    assert practice_response.json()["counterexample"]
    save_assignment(problem="batch-norm")
    assert student.get(practice_response.headers["Content-Location"]).json()["counterexample"] is None
    assert student.submit(source, "batch-norm-2d", explain=True).json()["counterexample"] is None
    assert student.post("/problems/batch-norm-2d/explain", source=source).status == 403
    allows_explain = {problem["id"]: problem["allows_explain"] for problem in student.get("/api/v1/problems").json()}
    assert (allows_explain["batch-norm-2d"], allows_explain["gelu"]) == (False, True)


def test_unreleased_problem_is_indistinguishable_from_an_unknown_one(instructor, student, save_assignment):
    submission_path = student.submit(CORRECT_SOURCE).headers["Content-Location"]
    save_assignment('release = "2999-01-01"')
    for response in student.get(PROBLEM_PAGE), student.submit(CORRECT_SOURCE), student.get(submission_path):
        assert response.status == 404
    listings = [student.get(path) for path in ("/", "/api/v1/problems", "/problems/dense-block/")]
    for response in *listings, student.submit(CORRECT_SOURCE, None), student.submit(CORRECT_SOURCE, "composit-layer"):
        assert "composite-layer" not in response.text
    assert instructor.submit(CORRECT_SOURCE).json()["verdict"] == "accepted"
