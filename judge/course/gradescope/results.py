"""Builds the content of Gradescope's `results.json`."""

from collections.abc import Sequence
from typing import Any

from judge.course.assignment.model import Assignment, AssignmentProblem
from judge.course.grades.model import GradeStatus, JudgedAttempt, ProblemGrade, round_points
from judge.course.grades.policy import is_answer
from judge.course.gradescope import Visibility
from judge.course.gradescope.metadata import (
    GROUP_ID,
    SubmissionMetadata,
    build_policy,
    encode_attempts,
    load_previous_attempts,
)
from judge.course.output.feedback import describe_counted_attempt
from judge.course.students.model import Student
from judge.errors import JudgeError
from judge.rendering.result_view import ResultContext
from judge.rendering.text import render_result_text
from judge.results.model import Result
from judge.results.scoring import compute_score


def build_results(
    assignment: Assignment,
    metadata: SubmissionMetadata,
    attempts: Sequence[JudgedAttempt],
    public_results: Sequence[Result],
    visibility: Visibility,
) -> dict[str, Any]:
    """Return one test for each problem, graded over this submission's `attempts` and the previous submissions.

    `public_results` and the top-level output are shown at once, so they reveal nothing of the score.

    Raises:
        JudgeError: The judge failed. Any `results.json` would be taken for a score.
    """
    for result in (*(attempt.result for attempt in attempts), *public_results):
        if result.verdict == "judge_error":
            raise JudgeError(f"{result.problem}: {result.message}")
    notes = [] if attempts else ["Nothing was submitted. Upload a .py or .ipynb file."]
    current_attempts = {}
    for part in assignment.parts:
        if candidates := _rank_candidates(part, attempts):
            current_attempts[part.problem] = candidates[0]
        if len(candidates) > 1:
            file_names = ", ".join(sorted(attempt.file_name for attempt in candidates))
            notes.append(f"Several files answer {part.problem}: {file_names}. The lowest counts, so upload only one.")

    policy = build_policy(assignment, metadata)
    # A group has one score, so no member's manual grade or excusal applies to it.
    student = metadata.students[0] if len(metadata.users) == 1 else Student(GROUP_ID)
    grade = policy.compute_grade(student, [*load_previous_attempts(metadata, policy), *current_attempts.values()])
    if grade.status is GradeStatus.EXCUSED:
        notes.append("You are excused from this assignment.")
    if visibility != "visible":
        event = "the due date" if visibility == "after_due_date" else "grades are published"
        notes.append(f"The public examples earn no points. Your score is shown after {event}.")
    return {
        "score": round_points(sum(part.points or 0 for part in grade.parts)) if grade.total is None else grade.total,
        "output": "\n".join(notes),
        # Each of these can hold a student's text, and the top-level default is HTML.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "tests": [
            *map(_build_public_test, public_results),
            *(_build_problem_test(part, current_attempts.get(part.problem), visibility) for part in grade.parts),
        ],
    }


def _rank_candidates(part: AssignmentProblem, attempts: Sequence[JudgedAttempt]) -> list[JudgedAttempt]:
    """Return this upload's answers to a problem, lowest score first, so that extra guesses cannot raise the grade."""
    candidates = [attempt for attempt in attempts if attempt.problem == part.problem]
    answers = [attempt for attempt in candidates if is_answer(attempt.result)] or candidates[:1]
    return sorted(answers, key=lambda attempt: compute_score(attempt.result, part.deductions))


def _build_problem_test(
    part: ProblemGrade, current_attempt: JudgedAttempt | None, visibility: Visibility
) -> dict[str, Any]:
    """Return the test for one problem. `current_attempt` is this submission's, and may not be the one that counts."""
    counted_attempt = part.attempt
    stored_attempts = [counted_attempt] if counted_attempt else []
    lines = ["Your instructor set these points."] if part.status is GradeStatus.MANUAL else []
    if counted_attempt and not (current_attempt and current_attempt.id == counted_attempt.id):
        lines.append("An earlier submission counts.")
    lines += describe_counted_attempt(part) or ["No answer."]
    if current_attempt and counted_attempt and current_attempt.id != counted_attempt.id:
        stored_attempts.append(current_attempt)
        lines += [
            "",
            f"This submission does not count: {current_attempt.file_name}",
            _render_result(current_attempt.result),
        ]
    extra_data = (
        {"verdict": counted_attempt.result.verdict, "sandbox": counted_attempt.result.sandbox}
        if counted_attempt
        else {}
    )
    return {
        "name": part.problem,
        "score": part.points or 0,
        "max_score": part.out_of,
        "status": "passed" if part.score == 1 or part.points == part.out_of > 0 else "failed",
        "output": "\n".join(lines),
        "visibility": visibility,
        "tags": counted_attempt.result.pitfalls if counted_attempt else [],
        "extra_data": {**extra_data, "attempts": encode_attempts(stored_attempts)},
    }


def _build_public_test(result: Result) -> dict[str, Any]:
    return {
        "name": f"{result.problem}: public examples",
        "score": 0,
        "max_score": 0,
        "status": "passed" if result.verdict == "accepted" else "failed",
        "output": _render_result(result),
        "visibility": "visible",
    }


def _render_result(result: Result) -> str:
    return render_result_text(result, ResultContext.FEEDBACK)
