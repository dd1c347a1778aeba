"""What counts as an attempt, and how the attempt limit is enforced."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from judge.server.models import StoredSubmission
from tests.support.site_helpers import (
    CORRECT_SOURCE,
    MISSING_EPSILON_SOURCE,
    PROBLEM_PAGE,
    download_grades,
    get_submission_id,
    vary_source,
)


def test_page_and_api_submissions_are_attempts_and_runs_are_not(instructor, student, save_assignment):
    report_path = save_assignment("attempts = 2")
    assert student.post(f"{PROBLEM_PAGE}run", source=vary_source(CORRECT_SOURCE, "run")).status == 200
    assert student.post(f"{PROBLEM_PAGE}submit", source=CORRECT_SOURCE).status == 200
    assert student.submit(MISSING_EPSILON_SOURCE, None).status == 200
    third_source = vary_source(CORRECT_SOURCE, 3)
    assert (
        student.submit(third_source).status == student.post(f"{PROBLEM_PAGE}submit", source=third_source).status == 403
    )
    assert download_grades(instructor, report_path)["student"] == ("graded", "8")


def test_attempt_limit_holds_for_concurrent_requests(student, save_assignment):
    save_assignment("attempts = 3")
    with ThreadPoolExecutor(8) as pool:
        statuses = pool.map(lambda variant: student.submit(vary_source(CORRECT_SOURCE, variant)).status, range(8))
    assert sorted(statuses) == [200] * 3 + [403] * 5


@pytest.mark.parametrize("is_assigned", [True, False])
def test_concurrent_requests_with_the_same_code_are_one_submission(student, save_assignment, is_assigned):
    if is_assigned:
        save_assignment("attempts = 1")
    with ThreadPoolExecutor(8) as pool:
        responses = list(pool.map(lambda index: student.submit(CORRECT_SOURCE, key=f"key{index}"), range(8)))
    assert {response.json()["verdict"] for response in responses} == {"accepted"}
    assert StoredSubmission.objects.count() == 1


def test_same_code_from_the_page_and_from_a_file_is_one_submission(student, save_assignment):
    save_assignment("attempts = 1")
    student.post(f"{PROBLEM_PAGE}submit", source=CORRECT_SOURCE.rstrip())
    assert student.submit(CORRECT_SOURCE.replace("\n", "\r\n"), name="homework.py").status == 200
    assert StoredSubmission.objects.count() == 1


def test_earlier_code_becomes_the_latest_again_with_its_result_and_no_attempt(
    instructor, student, save_assignment, judge, monkeypatch
):
    report_path = save_assignment("attempts = 2")
    first_response = student.submit(CORRECT_SOURCE)
    student.submit(MISSING_EPSILON_SOURCE)
    monkeypatch.setattr(judge, "submit", None)
    assert student.submit(CORRECT_SOURCE).json() == first_response.json()
    assert download_grades(instructor, report_path)["student"] == ("graded", "10")


def test_group_shares_its_attempts_and_its_grade(site, instructor, student, save_assignment):
    partner = site.log_in("partner")
    report_path = save_assignment('attempts = 1\ngroups = [["student", "partner"]]')
    student.submit(CORRECT_SOURCE)
    assert partner.submit(MISSING_EPSILON_SOURCE).status == 403
    assert partner.submit(CORRECT_SOURCE).json()["verdict"] == "accepted"
    assert download_grades(instructor, report_path)["partner"] == ("graded", "10")


@pytest.mark.parametrize("kind", ["starter", "other problem", "syntax error", "only a comment"])
def test_file_that_is_not_an_answer_costs_no_attempt_and_replaces_nothing(
    instructor, student, save_assignment, judge, kind
):
    source = {
        "starter": judge.problem_set["composite-layer"].starter,
        "other problem": "def softmax(x, dim=-1):\n    return x.exp() / x.exp().sum(dim, keepdim=True)\n",
        "syntax error": CORRECT_SOURCE.replace("):", ")", 1),
        "only a comment": "# to do\n",
    }[kind]
    report_path = save_assignment("attempts = 2")
    student.submit(MISSING_EPSILON_SOURCE)

    assert 'id="rejected"' in student.post(f"{PROBLEM_PAGE}submit", source=source).text
    student.submit(vary_source(source, "api"))

    assert download_grades(instructor, report_path)["student"] == ("graded", "8")
    assert student.submit(CORRECT_SOURCE).json()["verdict"] == "accepted"


def test_idempotency_key_identifies_one_submission(student):
    first_id = get_submission_id(student.submit(CORRECT_SOURCE, key="key"))
    student.submit(MISSING_EPSILON_SOURCE)
    assert get_submission_id(student.submit(CORRECT_SOURCE, key="key")) == first_id
    assert student.submit(MISSING_EPSILON_SOURCE, key="key").status == 409


def test_repeated_practice_request_with_explain_gets_a_counterexample(student):
    student.submit(MISSING_EPSILON_SOURCE)
    assert student.submit(MISSING_EPSILON_SOURCE, explain=True).json()["counterexample"]
