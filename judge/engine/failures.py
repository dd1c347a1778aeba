"""Builds the result of a submission that did not load, made a forbidden call, or ended its runner."""

from collections.abc import Sequence

from msgspec.structs import replace

from judge.engine.error_advice import get_error_advice
from judge.engine.tracebacks import build_submission_error
from judge.errors import suggest_nearest
from judge.problem.config import ProblemConfig
from judge.protocol.messages import MAX_REPLY_BYTES, ErrorKind, ExceptionReport, RunnerReply
from judge.results.model import Result, Verdict
from judge.sandbox.base import TerminationReason
from judge.submission.detection import find_definitions
from judge.submission.model import Submission

_MAX_SUGGESTION_CANDIDATES = 200
_VERDICTS_BY_KIND: dict[ErrorKind, Verdict] = {
    ErrorKind.ORDINARY: "runtime_error",
    ErrorKind.SYNTAX: "invalid",
    ErrorKind.MISSING_DEFINITION: "invalid",
    ErrorKind.TIMEOUT: "time_limit",
    ErrorKind.OUT_OF_MEMORY: "memory_limit",
}


def get_error_verdict(report: ExceptionReport) -> Verdict:
    """Return the verdict for an error that kept the submission from loading or from finishing a public example."""
    return _VERDICTS_BY_KIND[report.kind]


def build_termination_result(base: Result, reason: TerminationReason, config: ProblemConfig) -> Result:
    """Return `base` with the verdict and message for a runner that sent no usable reply."""
    verdict: Verdict = "runtime_error"
    match reason:
        case TerminationReason.CPU_LIMIT:
            verdict = "time_limit"
            message = f"The submission used more than {config.seconds} s of CPU time. Check for an infinite loop."
        case TerminationReason.WALL_TIME_LIMIT:
            verdict = "time_limit"
            message = f"The submission was still running or blocked at the time limit of {config.seconds} s."
        case TerminationReason.MEMORY_LIMIT:
            verdict = "memory_limit"
            message = f"The submission needed more than {config.megabytes} MB of memory."
        case TerminationReason.THREAD_LIMIT:
            message = "The submission started too many threads."
        case TerminationReason.OVERSIZED_REPLY:
            message = f"The submission's outputs exceed {MAX_REPLY_BYTES // 2**20} MB."
        case TerminationReason.MALFORMED_REPLY:
            message = "The submission's process sent a malformed reply instead of its outputs."
        case _:
            message = "The submission's process crashed or exited before it finished."
    return replace(base, verdict=verdict, message=message)


def build_load_failure_result(
    base: Result, report: ExceptionReport, submission: Submission, config: ProblemConfig
) -> Result:
    """Return `base` with the verdict, message and error for a submission that has no function to call."""
    if report.kind is ErrorKind.MISSING_DEFINITION:
        name = report.message if report.message in config.defines else config.defines[0]
        defined_names = list(find_definitions(submission))[-_MAX_SUGGESTION_CANDIDATES:]
        suggestion = suggest_nearest(name, [other for other in defined_names if other not in config.defines])
        message = f"{submission.name} does not define `{name}` at its top level.{suggestion}"
        return replace(base, verdict="invalid", message=message)
    error = build_submission_error(report, submission)
    if report.kind is ErrorKind.SYNTAX:
        message = "The code has a syntax error."
    else:
        message = get_error_advice(error) or "A top-level statement that the solution depends on failed."
    return replace(base, verdict=get_error_verdict(report), message=message, error=error)


def build_forbidden_result(
    base: Result, replies: Sequence[RunnerReply], submission: Submission, config: ProblemConfig
) -> Result | None:
    """Return the result for the first forbidden call in `replies`, or None if there was none.

    The first reply is for the public examples. Only a call made there shows its line, because the line of a call
    made in a hidden case could reveal that case's input.
    """
    name = next((reply.forbidden for reply in replies if reply.forbidden), None)
    if name is None:
        return None
    if name not in config.forbidden:
        return build_termination_result(base, TerminationReason.MALFORMED_REPLY, config)
    message = f"The submission calls `{name}`, which this problem forbids."
    if not replies[0].forbidden:
        return replace(base, verdict="forbidden", message=f"{message} The call occurs only in hidden cases.")
    report = ExceptionReport("ForbiddenCall", f"`{name}` is called here", replies[0].forbidden_frames)
    error = build_submission_error(report, submission)
    return replace(base, verdict="forbidden", message=message, error=error if error.lines else None)
