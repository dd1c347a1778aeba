"""Builds a result from a runner's replies."""

import numpy as np
from msgspec.structs import replace

from judge.engine.case_result import CaseResult, CaseResults, compare_outputs
from judge.engine.diagnosis.observations import compute_fingerprint, describe_errors
from judge.engine.diagnosis.pitfall_index import PitfallIndex
from judge.engine.diagnosis.rerun import Experiment, Rerun, Runs
from judge.engine.diagnosis.search import Diagnosis, diagnose
from judge.engine.error_advice import get_error_advice
from judge.engine.examples import build_example
from judge.engine.failures import build_forbidden_result, build_load_failure_result, get_error_verdict
from judge.engine.tracebacks import build_submission_error
from judge.protocol.messages import ErrorKind, RunnerReply
from judge.results.general_mistakes import GeneralMistake
from judge.results.model import GroupResult, Result, Verdict
from judge.results.scoring import SCORE_DECIMALS, compute_score
from judge.submission.model import Submission

# With these mistakes the code may raise as it was submitted, and its exception is still worth showing.
_CRASHING_MISTAKES = {
    GeneralMistake.UNSUPPORTED_DIMENSIONS,
    GeneralMistake.NUMPY_ON_TENSORS,
    GeneralMistake.FLOAT32_PRECISION,
}


@np.errstate(all="ignore")
def build_result(
    base: Result, submission: Submission, runs: Runs, pitfall_index: PitfallIndex | None, rerun: Rerun | None = None
) -> Result:
    """Return `base` with the verdict, diagnosis and score for `runs`. `rerun` enables the diagnoses by repair."""
    (public, public_reply), *hidden_runs = runs
    config = public.problem.config
    if public_reply.load_error:
        return build_load_failure_result(base, public_reply.load_error, submission, config)
    if forbidden_result := build_forbidden_result(base, [reply for _, reply in runs], submission, config):
        return forbidden_result
    results = CaseResults(
        compare_outputs(public, public_reply.outputs),
        [result for suite, reply in hidden_runs for result in compare_outputs(suite, reply.outputs)],
    )
    result = _grade_groups(base, results, public_reply, submission)
    if any(group.timed_out for group in result.groups):
        result = _describe_timeout(result, config.seconds)
    elif result.verdict != "accepted":
        hidden = hidden_runs[0][0] if hidden_runs else None
        experiment = Experiment(rerun, submission, public, hidden) if rerun else None
        diagnosis = diagnose(pitfall_index, results, experiment, public_reply.signatures)
        if diagnosis.results is not results:
            result = _grade_groups(base, diagnosis.results, public_reply, submission)
        result = _apply_diagnosis(result, diagnosis, public_reply)
        syntax_errors = [report for report in public_reply.skipped if report.kind is ErrorKind.SYNTAX]
        if result.is_unimplemented and syntax_errors:  # the real attempt is the part that does not parse
            return build_load_failure_result(base, syntax_errors[-1], submission, config)
    return replace(result, score=round(compute_score(result), SCORE_DECIMALS))


def _grade_groups(base: Result, results: CaseResults, public_reply: RunnerReply, submission: Submission) -> Result:
    """Return the result with each group's outcome and the examples to show. It is accepted if every group passes."""
    failures = [result for result in results.all if not result.passed]
    failed_groups = {result.group.name for result in failures}
    timed_out_groups = {result.group.name for result in failures if result.actual.timed_out}
    groups = tuple(
        GroupResult(
            group.name,
            group.label,
            group.weight,
            passed=group.name not in failed_groups,
            refusal=group.refusal,
            timed_out=group.name in timed_out_groups,
        )
        for group in results.public[0].suite.problem.groups
    )
    visible_results = results.public
    if base.graded:
        visible_results = _select_example(results.public, public_reply) if failures else []
    return replace(
        base,
        verdict="wrong_answer" if failures else "accepted",
        message="" if failures else f"All {len(results.all)} {'cases' if base.graded else 'public examples'} pass.",
        groups=groups,
        examples=tuple(
            build_example(result, public_reply.traces[result.case_index], submission) for result in visible_results
        ),
        skipped=tuple(build_submission_error(report, submission) for report in public_reply.skipped),
    )


def _select_example(public: list[CaseResult], public_reply: RunnerReply) -> list[CaseResult]:
    """Return the smallest failing example, if any, preferring one that hangs or crashes at a known line."""

    def rank_example(result: CaseResult) -> tuple[bool, bool, int]:
        has_line = public_reply.traces[result.case_index].failure is not None
        return not (result.actual.timed_out and has_line), not result.crashed, len(result.expected.values)

    return sorted((result for result in public if not result.passed), key=rank_example)[:1]


def _describe_timeout(result: Result, seconds: int) -> Result:
    labels = [f'"{group.label}"' for group in result.groups if group.timed_out]
    subject = "every group" if len(labels) == len(result.groups) > 1 else ", ".join(labels)
    message = f"The submission exceeded the time limit of {seconds} s on {subject}. Check for an infinite loop."
    error = next((example.error for example in result.examples if example.error), None)
    return replace(result, verdict="time_limit", message=message, error=error)


def _apply_diagnosis(result: Result, diagnosis: Diagnosis, public_reply: RunnerReply) -> Result:
    result = replace(result, notes=diagnosis.notes)
    if result.verdict == "accepted":
        return result
    result = replace(
        result,
        pitfalls=[mistake.id for mistake in diagnosis.mistakes],
        mistakes=diagnosis.mistakes,
        explained=diagnosis.is_complete and bool(diagnosis.mistakes),
        message=" ".join(mistake.explanation for mistake in diagnosis.mistakes),
    )
    if result.is_unimplemented or (result.explained and _CRASHING_MISTAKES.isdisjoint(result.pitfalls)):
        return result
    error = next((example.error for example in result.examples if example.error), None)
    verdict = _get_failure_verdict(diagnosis.results, public_reply)
    if result.explained:
        return replace(result, verdict=verdict, error=error)
    if verdict == "wrong_answer":
        message = "No known mistake gives these outputs." if result.graded else "Some public examples fail."
    elif error:
        message = get_error_advice(error) or "The submission raises an exception."
    else:
        message = "The submission raises an exception on some hidden cases."
    return replace(
        result,
        verdict=verdict,
        message=message,
        error=error,
        observations=describe_errors(diagnosis.results),
        behaviour=compute_fingerprint(diagnosis.results.public, [group.passed for group in result.groups]),
    )


def _get_failure_verdict(results: CaseResults, public_reply: RunnerReply) -> Verdict:
    for result in results.public:
        if result.crashed and (report := public_reply.traces[result.case_index].failure):
            return get_error_verdict(report)
    return "runtime_error" if any(result.crashed for result in results.all) else "wrong_answer"
