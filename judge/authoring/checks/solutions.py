"""Checks whole solutions in the sandbox: the reference, the example submissions and trivial answers."""

import difflib
import typing
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from judge.engine.case_result import CaseResult, compare_outputs
from judge.engine.evaluator import Evaluator
from judge.engine.executors import SandboxExecutor
from judge.engine.suite import Suite
from judge.engine.verdict import build_result
from judge.errors import suggest_nearest
from judge.problem.model import Problem
from judge.protocol.messages import CaseTrace, RunnerReply
from judge.results.model import Result, Verdict
from judge.results.scoring import GENERAL_MISTAKES
from judge.sandbox.base import RunnerTerminatedError, Sandbox, TerminationReason
from judge.submission.model import Submission
from judge.submission.reader import read_submission, read_submission_file

_VERDICTS = typing.get_args(Verdict)
_MAX_TOLERANCE_FRACTION = 0.1  # that a correct solution's error may use
_MAX_SIMILARITY = 0.9  # between the reference and the accepted solution that checks it
_TRIVIAL_BODIES = {
    "A constant": "return 0",
    "An echo of the input": "return arguments[0]",
    "A function that always raises": "raise ValueError",
}


def list_example_paths(problem: Problem) -> list[Path]:
    """Return the example submissions. Each one's directory is named for its expected verdict."""
    directory = problem.metadata.submissions_directory
    return sorted(path for pattern in ("*/*.py", "*/*.ipynb") for path in directory.glob(pattern))


def check_example_layout(problem: Problem) -> Iterator[str]:
    """Report misnamed directories, and the lack of an accepted solution that differs from the reference."""
    paths = list_example_paths(problem)
    for directory in {path.parent for path in paths if path.parent.name not in _VERDICTS}:
        yield f"{directory} is not named for a verdict.{suggest_nearest(directory.name, _VERDICTS)}"
    reference_words = problem.reference.source.split()
    similarities = (
        difflib.SequenceMatcher(None, reference_words, read_submission_file(path).text.split(), autojunk=False).ratio()
        for path in paths
        if path.parent.name == "accepted"
    )
    if all(similarity > _MAX_SIMILARITY for similarity in similarities):
        yield (
            "Nothing checks the reference. Write a correct solution without looking at it, and save it in "
            f"submissions/{problem.id}/accepted/."
        )


def check_reference(sandbox: Sandbox, evaluator: Evaluator, hidden: Suite, reference: Submission) -> Iterator[str]:
    """Report a reference that is not accepted as a submission."""
    if (result := evaluator.evaluate_submission(sandbox, reference, hidden)).verdict != "accepted":
        yield f"The reference itself gets {result.verdict}: {result.message} Fix it, or problem.toml."


def check_example(sandbox: Sandbox, evaluator: Evaluator, hidden: Suite, path: Path) -> Iterator[str]:
    """Report an example that does not get its directory's verdict, or the pitfalls that its file name lists.

    `first+second.style.py` lists two pitfalls. `unlisted.style.py` lists none, and may get any general diagnosis.
    """
    result = evaluator.evaluate_submission(sandbox, read_submission_file(path), hidden)
    name = path.relative_to(evaluator.problem.metadata.root)
    if result.verdict != path.parent.name:
        advice = "Either it or the reference is wrong." if path.parent.name == "accepted" else "Fix it, or add cases."
        detail = f" {result.error.exception}: {result.error.message}" if result.error else ""
        yield f"{name} gets {result.verdict}: {result.message}{detail} {advice}"
        return
    expected_ids = set(path.name.partition(".")[0].split("+")) - {"unlisted"}
    actual_ids = set(result.pitfalls) - (set() if expected_ids else GENERAL_MISTAKES.keys())
    known_ids = {pitfall.id for pitfall in hidden.full_problem.pitfalls} | GENERAL_MISTAKES.keys()
    if result.verdict == "wrong_answer" and expected_ids <= known_ids and actual_ids != expected_ids:
        yield f"{name} is diagnosed as {' + '.join(result.pitfalls) or 'nothing'}. Rename it, or fix the pitfall."


def check_margins(sandbox: Sandbox, evaluator: Evaluator, hidden: Suite, submission: Submission) -> Iterator[str]:
    """Report a correct solution that needs over half the time limit, or over a tenth of the tolerance."""
    try:
        results = run_once(sandbox, evaluator, hidden, submission, max(evaluator.problem.config.seconds // 2, 1))
    except RunnerTerminatedError as error:
        if error.reason is TerminationReason.CPU_LIMIT:
            yield f"{submission.name} needs over half the time limit. Draw smaller cases, or raise `seconds`."
        return
    if any(
        result.values_match and result.expected.find_mismatches(result.actual, _MAX_TOLERANCE_FRACTION).any()
        for result in results
    ):
        yield (
            f"{submission.name} is correct, but only just within the tolerance. Draw better-conditioned cases, or "
            "raise `tolerance` or `floor`."
        )


def check_trivial_answers(sandbox: Sandbox, evaluator: Evaluator, hidden: Suite) -> Iterator[str]:
    """Report each answer that does no work and yet scores above 0."""
    problem = evaluator.problem
    sources = {
        description: "".join(f"def {name}(*arguments, **keywords):\n    {body}\n" for name in problem.config.defines)
        for description, body in _TRIVIAL_BODIES.items()
    }
    sources["The starter"] = problem.metadata.starter
    results = {
        description: evaluator.evaluate_submission(sandbox, read_submission(source), hidden)
        for description, source in sources.items()
    }
    runs = [(suite, _build_zero_reply(suite)) for suite in (evaluator.public, hidden)]
    base = Result(problem=problem.id, verdict="invalid", sandbox=sandbox.name)
    results["An output of zeros"] = build_result(base, Submission("zeros"), runs, evaluator.pitfall_index)
    for description, result in results.items():
        if result.score:
            passed_names = ", ".join(group.name for group in result.groups if group.passed and not group.refusal)
            remedy = (
                f"Add a case that it fails to: {passed_names}."
                if passed_names
                else f"Deduct 1 for {result.pitfalls[0]}."
            )
            yield f"{description} scores {result.score:g}, not 0. {remedy}"


def run_once(
    sandbox: Sandbox, evaluator: Evaluator, hidden: Suite, submission: Submission, seconds: int
) -> list[CaseResult]:
    """Return the results of one run with a time limit of `seconds`, or none if the submission does not load."""
    executor = SandboxExecutor(sandbox, submission, replace(evaluator.problem.config, seconds=seconds))
    runs = executor.rerun_suites(submission, evaluator.public, hidden)
    return [result for suite, reply in runs if not reply.load_error for result in compare_outputs(suite, reply.outputs)]


def _build_zero_reply(suite: Suite) -> RunnerReply:
    outputs = tuple(
        replace(expected.output, numbers=bytes(len(expected.output.numbers)), exact_integers=())
        for expected in suite.expected
    )
    return RunnerReply(outputs, (CaseTrace("", None),) * len(outputs))
