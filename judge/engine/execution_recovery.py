"""Finds which groups finish, after a submission has exceeded the time limit."""

from collections import deque
from typing import NamedTuple

from msgspec.structs import replace

from judge.engine.runner_client import LoadOptions, RunnerClient, run_with_retries
from judge.engine.suite import Suite
from judge.problem.config import ProblemConfig
from judge.protocol.messages import CaseTrace, RunnerReply
from judge.protocol.outputs import TIMED_OUT_OUTPUT
from judge.sandbox.base import RunnerTerminatedError, Sandbox, TerminationReason
from judge.submission.model import Submission

TIME_LIMIT_REASONS = (TerminationReason.CPU_LIMIT, TerminationReason.WALL_TIME_LIMIT)

_CASES_FRACTION = 0.75  # of the time limit, divided equally among the groups
_MAX_RUNNERS = 4  # a loop that ignores the runner's timer ends that runner


class _Batch(NamedTuple):
    """The cases of one group in one suite."""

    suite: Suite
    group_name: str
    indices: list[int]


class TimeoutRecovery:
    """Runs the groups one at a time, each with a timer, so that a hang in one does not forfeit the others.

    The sandbox has already established the timeout. A submission that defeats the timers cannot be accepted here.
    """

    def __init__(
        self, public: Suite, hidden: Suite | None, load_reply: RunnerReply, public_reply: RunnerReply | None
    ) -> None:
        """`public_reply` is None if the public examples did not finish."""
        self._public = public
        self._replies = {public: public_reply or _build_unfinished_reply(public, load_reply)}
        if hidden:
            self._replies[hidden] = _build_unfinished_reply(hidden, RunnerReply())
        suites = [suite for suite in self._replies if not (suite is public and public_reply)]
        self._batches = deque(batch for suite in suites for batch in _split_by_group(suite))
        self._timed_out_groups: set[str] = set()

    def run_groups(
        self, sandbox: Sandbox, submission: Submission, config: ProblemConfig, load_options: LoadOptions
    ) -> list[tuple[Suite, RunnerReply]] | None:
        """Return the runs, with `TIMED_OUT_OUTPUT` for each unfinished case, or None if no group times out."""
        seconds = config.seconds * _CASES_FRACTION / len(self._public.problem.groups)
        for _ in range(_MAX_RUNNERS):
            try:
                run_with_retries(
                    sandbox, submission, config, lambda client: self._run_batches(client, seconds), load_options
                )
            except RunnerTerminatedError as error:
                self._timed_out_groups.add(self._batches.popleft().group_name)
                if self._batches and error.reason not in TIME_LIMIT_REASONS:
                    continue
            break
        return list(self._replies.items()) if self._timed_out_groups else None

    def _run_batches(self, client: RunnerClient, timeout_seconds: float) -> None:
        """Run the remaining batches. If the runner is terminated, the batch that it was running stays first."""
        while self._batches:
            suite, group_name, indices = self._batches[0]
            if group_name not in self._timed_out_groups:
                reply = client.run_selected_cases(suite, indices, suite is self._public, timeout_seconds)
                self._replies[suite] = _merge_replies(self._replies[suite], reply, indices)
                if any(output.timed_out for output in reply.outputs):
                    self._timed_out_groups.add(group_name)
            self._batches.popleft()


def _split_by_group(suite: Suite) -> list[_Batch]:
    batches: dict[str, _Batch] = {}
    for index, group in enumerate(suite.groups):
        batches.setdefault(group.name, _Batch(suite, group.name, [])).indices.append(index)
    return list(batches.values())


def _build_unfinished_reply(suite: Suite, load_reply: RunnerReply) -> RunnerReply:
    case_count = len(suite.cases)
    return replace(load_reply, outputs=(TIMED_OUT_OUTPUT,) * case_count, traces=(CaseTrace("", None),) * case_count)


def _merge_replies(suite_reply: RunnerReply, batch_reply: RunnerReply, indices: list[int]) -> RunnerReply:
    """Return `suite_reply` with the results of `batch_reply` at `indices`."""
    outputs, traces = list(suite_reply.outputs), list(suite_reply.traces)
    for index, output in zip(indices, batch_reply.outputs, strict=True):
        outputs[index] = output
    for index, trace in zip(indices, batch_reply.traces, strict=False):  # a hidden batch has no traces
        traces[index] = trace
    first_call = suite_reply if suite_reply.forbidden else batch_reply
    return replace(
        suite_reply,
        outputs=tuple(outputs),
        traces=tuple(traces),
        forbidden=first_call.forbidden,
        forbidden_frames=first_call.forbidden_frames,
    )
