"""Feedback files and their names."""

from msgspec.structs import replace
from pathvalidate import validate_filename

from judge.course.output.feedback import build_feedback, build_file_names
from tests.support.attempts import JUDGE_ERROR, build_attempt, build_policy, compute_grade

ASSIGNMENT = build_policy().assignment


def test_feedback_states_total_penalty_and_counted_file():
    grade = compute_grade(build_attempt(0.5, file_name="first.py"), build_attempt(1, 25, file_name="second\x1b.py"))
    lines = build_feedback(ASSIGNMENT, grade).splitlines()
    assert lines[:6] == [
        "HW1 - ana",
        "Total: 7 of 10",
        "",
        "dense-layer: 7 of 10",
        "Late by 2 days: 30% off.",
        r"File: second\x1b.py",
    ]


def test_feedback_explains_total_that_differs_from_parts():
    grade = compute_grade(build_attempt(0.5))
    assert "kept" not in build_feedback(ASSIGNMENT, grade)
    assert "kept" in build_feedback(ASSIGNMENT, replace(grade, total=9))


def test_feedback_omits_message_of_judge_error():
    for attempts in [build_attempt(JUDGE_ERROR)], [build_attempt(1, -2), build_attempt(JUDGE_ERROR)]:
        assert JUDGE_ERROR.message not in build_feedback(ASSIGNMENT, compute_grade(*attempts))


def test_file_names_are_valid_visible_and_unique():
    student_ids = ["ana", "Ana", "a/b", "a_b", "a\\b", "..", "", ".hidden", "CON", "nul.x", "a ", "名" * 200, "x\0y"]
    names = build_file_names([*student_ids, "4101", "a.ruiz@example.edu"])
    assert len({name.casefold() for name in names.values()}) == len(names)
    assert (names["4101"], names["a.ruiz@example.edu"]) == ("4101.txt", "a.ruiz@example.edu.txt")
    for name in names.values():
        validate_filename(name)
        assert not name.startswith(".")
