"""The fragments and pages that a learner sees."""

from tests.support.site_helpers import CORRECT_SOURCE, MISSING_EPSILON_SOURCE, PROBLEM_PAGE, get_submission_id


def test_result_with_huge_values_renders(student, instructor, root):
    source = (root / "submissions/max-pool/wrong_answer/zero-padding.py").read_text()
    submission_id = get_submission_id(student.submit(source, "max-pool"))
    responses = [student.post(f"/problems/max-pool/{action}", source=source) for action in ("run", "submit", "explain")]
    for response in *responses, instructor.get(f"/submissions/{submission_id}/"):
        assert response.status == 200
        assert 'class="judge-result"' in response.text


def test_history_marks_the_submission_that_counts(student, save_assignment):
    save_assignment('count = "best"')
    counted_id = get_submission_id(student.submit(CORRECT_SOURCE))
    student.submit(MISSING_EPSILON_SOURCE)
    [counted_row] = [row for row in student.get(PROBLEM_PAGE).text.split("<li") if ">counts<" in row]
    assert f'data-get="history/{counted_id}"' in counted_row


def test_home_shows_a_manual_total_while_the_assignment_is_open(student, save_assignment):
    save_assignment(tables="[manual]\nstudent = 6.5")
    assert "6.5 of 10" in student.get("/").text


def test_hints_and_giving_up_are_stored_for_each_student(site, student):
    student.post(f"{PROBLEM_PAGE}hint")
    student.post(f"{PROBLEM_PAGE}give-up")
    student_page, other_page = student.get(PROBLEM_PAGE).text, site.log_in("other").get(PROBLEM_PAGE).text
    for marker in "Show another hint", "def scale_and_shift(":
        assert marker in student_page and marker not in other_page
