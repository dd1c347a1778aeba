"""Executes a submission on the public and hidden suites, and returns the runner's replies."""

import functools
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from judge.engine.case_result import compare_outputs
from judge.engine.execution_recovery import TIME_LIMIT_REASONS, TimeoutRecovery
from judge.engine.runner_client import DEFAULT_LOAD_OPTIONS, LoadOptions, RunnerClient, run_with_retries
from judge.engine.suite import Suite
from judge.problem.config import ProblemConfig
from judge.protocol.cases import Float32Promotion
from judge.protocol.messages import ErrorKind, LoadMode, RunnerReply
from judge.protocol.outputs import CaseOutput
from judge.sandbox.base import RunnerTerminatedError, Sandbox, TerminationReason
from judge.submission.model import Submission

# Fractions of the time limit in a second run.
_EXTENDED_SETUP_FRACTION = 0.9  # for top-level code, if a statement that the solution needs timed out
_PUBLIC_FRACTION_AFTER_TIMEOUT = 0.25  # for the public examples, if the first run exceeded the limit

type Runs = list[tuple[Suite, RunnerReply]]
"""The public suite with its reply, and then the hidden suite with its reply if it ran."""


class SubmissionExecutor(ABC):
    """Runs one submission, in a sandbox or in this process."""

    submission: Submission
    sandbox_name: str

    @abstractmethod
    def execute_suites(self, public: Suite, hidden: Suite | None) -> Runs:
        """Return the runs that decide the submission's result, or raise `RunnerTerminatedError`."""

    @abstractmethod
    def rerun_suites(
        self, submission: Submission, public: Suite, hidden: Suite | None, promotion: Float32Promotion
    ) -> Runs:
        """Run `submission` once, loaded as `execute_suites` loaded it, or raise `RunnerTerminatedError`."""


class _PublicRank(NamedTuple):
    """How well an execution did on the public examples. Greater is better."""

    has_outputs: bool = False
    is_permitted: bool = False
    passed_count: int = 0
    returned_count: int = 0  # the examples that raised no unexpected exception


@dataclass
class _Execution:
    """What one runner returned before it finished or was terminated."""

    public: Suite
    hidden: Suite | None
    load_options: LoadOptions
    load_reply: RunnerReply | None = None
    public_reply: RunnerReply | None = None
    hidden_reply: RunnerReply | None = None
    termination_reason: TerminationReason | None = None

    @functools.cached_property
    def public_rank(self) -> _PublicRank:
        reply = self.public_reply
        if not reply or reply.load_error or any(output.timed_out for output in reply.outputs):
            return _PublicRank()
        with np.errstate(all="ignore"):
            results = compare_outputs(self.public, reply.outputs)
            passed_count = sum(result.passed for result in results)
        return _PublicRank(True, not reply.forbidden, passed_count, sum(not result.crashed for result in results))

    @property
    def public_outputs(self) -> tuple[CaseOutput, ...]:
        return self.public_reply.outputs if self.public_reply else ()

    @property
    def may_lack_setup(self) -> bool:
        """Whether loading or a public example failed as missing top-level code would make it fail."""
        if not self.public_reply or self.public_reply.load_error:
            return bool(self.public_reply)
        # torch raises RuntimeError for a wrong shape, which is the solution's own error.
        has_raised = any(output.raised not in ("", "RuntimeError") for output in self.public_outputs)
        return has_raised and self.public_rank.returned_count < len(self.public.cases)

    @property
    def passes_public_cases(self) -> bool:
        return self.public_rank.is_permitted and self.public_rank.passed_count == len(self.public.cases)

    @property
    def passes_all_cases(self) -> bool:
        if not self.passes_public_cases or not self.hidden:
            return self.passes_public_cases
        if not self.hidden_reply or self.hidden_reply.forbidden:
            return False
        with np.errstate(all="ignore"):
            return all(result.passed for result in compare_outputs(self.hidden, self.hidden_reply.outputs))

    def get_runs(self) -> Runs:
        """Return the replies, or raise `RunnerTerminatedError` if the runner did not finish."""
        if self.termination_reason:
            raise RunnerTerminatedError(self.termination_reason)
        pairs = (self.public, self.public_reply), (self.hidden, self.hidden_reply)
        return [(suite, reply) for suite, reply in pairs if suite and reply]


class SandboxExecutor(SubmissionExecutor):
    """Runs a submission in sandboxed runners.

    The first runner skips the top-level statements that the solution does not appear to need. If it skipped any and a
    case fails, a second runner loads the whole file, so skipping never fails a file that Python runs correctly.
    Only the public examples decide between the two. Hidden results therefore neither select what the learner is
    shown, nor give a file the better of two scores.

    Attributes:
        load_options: How to load the submission so that it behaves as it did in `execute_suites`.
    """

    def __init__(self, sandbox: Sandbox, submission: Submission, config: ProblemConfig) -> None:
        self.submission = submission
        self.sandbox_name = sandbox.name
        self.load_options = DEFAULT_LOAD_OPTIONS
        self._sandbox = sandbox
        self._config = config

    def execute_suites(self, public: Suite, hidden: Suite | None) -> Runs:
        """Return the runs that decide the result. After a timeout, unfinished cases have `TIMED_OUT_OUTPUT`."""
        execution = self._execute_in_runner(self.submission, _Execution(public, hidden, DEFAULT_LOAD_OPTIONS))
        other_modes = execution.load_reply.other_load_modes if execution.load_reply else frozenset(LoadMode)
        if LoadMode.WHOLE in other_modes and not execution.passes_all_cases:
            execution = self._compare_with_whole_file(execution, LoadMode.WHOLE)
            other_modes |= execution.load_reply.other_load_modes if execution.load_reply else set()
        # A script may rely on code under its main guard, which `import` does not run.
        if LoadMode.EXTENDED in other_modes and execution.may_lack_setup:
            execution = self._compare_with_whole_file(execution, LoadMode.EXTENDED, must_improve=True)
        self.load_options = execution.load_options
        if execution.termination_reason in TIME_LIMIT_REASONS and execution.load_reply:
            recovery = TimeoutRecovery(public, hidden, execution.load_reply, execution.public_reply)
            if runs := recovery.run_groups(self._sandbox, self.submission, self._config, self.load_options):
                return runs
        return execution.get_runs()

    def rerun_suites(
        self,
        submission: Submission,
        public: Suite,
        hidden: Suite | None,
        promotion: Float32Promotion = Float32Promotion.NONE,
    ) -> Runs:
        """Run `submission` in one new runner with `load_options`, or raise `RunnerTerminatedError`."""
        execution = _Execution(public, hidden, replace(self.load_options, promotion=promotion))
        return self._execute_in_runner(submission, execution).get_runs()

    def _compare_with_whole_file(self, first_run: _Execution, mode: LoadMode, must_improve: bool = False) -> _Execution:
        """Run every statement, and return that execution unless `first_run` did better on the public examples."""
        options = LoadOptions(mode)
        if first_run.load_reply and any(error.kind is ErrorKind.TIMEOUT for error in first_run.load_reply.skipped):
            options = replace(options, setup_fraction=_EXTENDED_SETUP_FRACTION)
        second_run = self._execute_in_runner(
            self.submission, _Execution(first_run.public, first_run.hidden, options), first_run
        )
        if not second_run.public_rank.has_outputs or second_run.public_rank < first_run.public_rank:
            return first_run
        if must_improve and second_run.public_rank == first_run.public_rank:
            return first_run
        if second_run.public_rank > first_run.public_rank:
            return second_run
        if not first_run.passes_public_cases and second_run.public_outputs != first_run.public_outputs:
            return second_run
        # The skipped code changed no example. Its errors could also reveal that `first_run` failed a hidden case.
        if second_run.termination_reason:
            return first_run
        second_run.public_reply = first_run.public_reply
        if not first_run.passes_public_cases:  # the failure reproduces with the cheaper options
            second_run.load_options = first_run.load_options
        return second_run

    def _execute_in_runner(
        self, submission: Submission, execution: _Execution, first_run: _Execution | None = None
    ) -> _Execution:
        """Fill in `execution` from one runner. Skip the hidden cases if `first_run` did better on public examples."""
        has_timed_out = first_run and first_run.termination_reason in TIME_LIMIT_REASONS and not first_run.public_reply
        timeout_seconds = self._config.seconds * _PUBLIC_FRACTION_AFTER_TIMEOUT if has_timed_out else None

        def run_suites(client: RunnerClient) -> None:
            execution.load_reply = client.load_submission()
            reply = execution.public_reply = client.run_public_cases(execution.public, timeout_seconds)
            if reply.load_error or reply.forbidden or not execution.hidden:
                return
            if not first_run or (execution.public_rank.has_outputs and execution.public_rank >= first_run.public_rank):
                execution.hidden_reply = client.run_hidden_cases(execution.hidden)

        try:
            run_with_retries(self._sandbox, submission, self._config, run_suites, execution.load_options)
        except RunnerTerminatedError as error:
            execution.termination_reason = error.reason
        return execution
