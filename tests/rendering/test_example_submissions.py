"""Judges every example submission once, and renders its result in every interface."""

import pytest

from judge.course.assignment.model import Assignment, AssignmentProblem
from judge.course.grades.model import JudgedAttempt
from judge.course.grades.policy import GradingPolicy
from judge.course.output.feedback import build_feedback
from judge.course.students.model import Student
from judge.problem.problem_set import ProblemSet
from judge.rendering.result_view import build_result_view, format_identifier


def build_feedback_file(result):
    assignment = Assignment(parts=(AssignmentProblem(result.problem),))
    attempt = JudgedAttempt(id=0, student_id="student", problem=result.problem, result=result)
    return build_feedback(assignment, GradingPolicy(assignment, {}).compute_grade(Student("student"), [attempt]))


def normalize_text(text):
    return "".join(text.casefold().replace("-", " ").split())


def list_expected_phrases(result):
    """Return the phrases that every rendering of a graded result must contain."""
    phrases = [format_identifier(result.verdict), *result.pitfalls]
    if result.error:
        phrases += [result.error.exception, *(line.text for line in result.error.lines)]
    for example in build_result_view(result).examples:
        if not example.is_redundant:
            phrases += [comparison.summary for comparison in example.comparisons]
    return phrases


@pytest.mark.parametrize("problem_id", ProblemSet().ids)
def test_example_submissions_render_everywhere(judge, root, render_everywhere, problem_id):
    paths = [
        *(root / "submissions" / problem_id).glob("*/*.py"),
        *(root / "tests/fixtures/scoring" / problem_id).glob("*.py"),
    ]
    assert paths
    for path, result in zip(paths, judge.map(paths, problem_id), strict=True):
        renderings = render_everywhere(result) | {"feedback file": build_feedback_file(result)}
        for interface, text in renderings.items():
            normalized_text = normalize_text(text)
            missing = [
                phrase for phrase in list_expected_phrases(result) if normalize_text(phrase) not in normalized_text
            ]
            assert not missing, (path, interface)


def test_public_run_with_values_near_the_float64_limit_renders(judge, root, render_everywhere):
    result = judge.run(root / "submissions/max-pool/wrong_answer/zero-padding.py")
    renderings = render_everywhere(result)
    assert "e+308" in renderings["site"]
    assert "e+308" in renderings["terminal"]
