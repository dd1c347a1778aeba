"""Builds assignments, results and attempts for tests of the grading policy. Nothing here runs a submission."""

import itertools
from datetime import UTC, datetime, timedelta

from judge.course.assignment.parser import parse_assignment
from judge.course.grades.model import JudgedAttempt, PendingAttempt
from judge.course.grades.policy import GradingPolicy
from judge.course.students.model import Student
from judge.problem.problem_set import ProblemSet
from judge.results.model import GroupResult, Mistake, Result

PROBLEM_SET = ProblemSet()
PROBLEM = "dense-layer"
DUE = datetime(2027, 1, 5, 4, 59, 59, tzinfo=UTC)
ASSIGNMENT_TEXT = """title = "HW1"
timezone = "America/New_York"
due = "2027-01-04 23:59"
[problems]
dense-layer = 10
[late]
flat = 0.1
per_day = 0.1
"""
TWO_PROBLEM_TEXT = ASSIGNMENT_TEXT.replace("dense-layer = 10", "dense-layer = 10\nsoftmax = 5")

INVALID = Result(problem=PROBLEM, verdict="invalid", sandbox="native", message="The code does not parse.")
JUDGE_ERROR = Result(problem=PROBLEM, verdict="judge_error", sandbox="native", message="The secret of a case.")
STARTER = Result(
    problem=PROBLEM,
    verdict="wrong_answer",
    sandbox="native",
    pitfalls=["not-implemented"],
    mistakes=(Mistake("not-implemented", "Nothing is computed yet.", 1.0),),
)

_attempt_ids = itertools.count()


def build_result(score, problem=PROBLEM, verdict="wrong_answer"):
    """Return a result that earns the fraction `score` from the groups that it passes."""
    if score == 1:
        return Result(problem=problem, verdict="accepted", score=1, sandbox="native")
    groups = (GroupResult("first", "First", score, True), GroupResult("second", "Second", 1 - score, False))
    return Result(problem=problem, verdict=verdict, score=score, sandbox="native", groups=groups)


def build_attempt(outcome, hours=-1, student_id="ana", problem=PROBLEM, **fields):
    """Return an attempt sent `hours` after `DUE`. `outcome` is a score, a `Result`, or None for a pending attempt."""
    time = None if hours is None else DUE + timedelta(hours=hours)
    fields = {"id": next(_attempt_ids), "student_id": student_id, "problem": problem, "time": time, **fields}
    if outcome is None:
        return PendingAttempt(**fields)
    return JudgedAttempt(result=outcome if isinstance(outcome, Result) else build_result(outcome, problem), **fields)


def build_policy(text=ASSIGNMENT_TEXT, **options):
    """Return the policy of the assignment `text`, in which each student name is a student id."""
    assignment = parse_assignment(text, PROBLEM_SET)
    return GradingPolicy(assignment, {name: name for name in assignment.student_names}, **options)


def compute_grade(*attempts, text=ASSIGNMENT_TEXT, student_id="ana", **options):
    """Return one student's grade from the attempts of the whole class."""
    return build_policy(text, **options).compute_grades([Student(student_id)], attempts)[0]
