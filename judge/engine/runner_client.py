"""The judge's side of the protocol: starts a runner, sends it cases, and validates its replies."""

import pickle
import time
from collections.abc import Callable, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from judge.engine.comparison import ExpectedOutput, are_well_formed
from judge.engine.suite import Suite
from judge.errors import RunnerKilledError
from judge.problem.config import ProblemConfig
from judge.protocol.cases import Float32Promotion
from judge.protocol.messages import COMPILER_MODULES, Job, LoadMode, ResourceLimits, RunnerReply, RunnerRequest
from judge.sandbox.base import Runner, RunnerTerminatedError, Sandbox, TerminationReason
from judge.submission.model import Submission

_MAX_ATTEMPTS = 4
# A dying zygote appears alive for a moment, so immediate retries would all fail for the same reason.
_RETRY_DELAY_SECONDS = 0.25
_decode_reply = msgspec.msgpack.Decoder(RunnerReply).decode


class LoadOptions(Struct, frozen=True):
    """How a runner loads a submission."""

    mode: LoadMode = LoadMode.SLICED
    setup_fraction: float = 0.25  # of the time limit, for top-level code
    promotion: Float32Promotion = Float32Promotion.NONE


DEFAULT_LOAD_OPTIONS = LoadOptions()


class RunnerClient:
    """One submission in one runner. Every method raises `RunnerTerminatedError` if the runner fails."""

    def __init__(self, runner: Runner, job: Job) -> None:
        self._runner = runner
        self._job = job
        self._load_reply: RunnerReply | None = None
        self._has_seen_hidden_cases = False

    def load_submission(self) -> RunnerReply:
        """Load the submission on the first call, and return the reply that describes how it loaded."""
        if self._load_reply is None:
            self._load_reply = self._send_request(pickle.dumps(RunnerRequest(self._job, (), shown=True)))
            if self._load_reply.outputs or self._load_reply.traces:
                raise RunnerTerminatedError(TerminationReason.MALFORMED_REPLY)
        return self._load_reply

    def run_public_cases(self, suite: Suite, timeout_seconds: float | None = None) -> RunnerReply:
        """Run cases that may be shown. The reply has printed text, tracebacks and the load errors too."""
        if (load_reply := self.load_submission()).load_error:
            return load_reply
        reply = self.run_selected_cases(suite, range(len(suite.cases)), True, timeout_seconds)
        return replace(
            load_reply,
            outputs=reply.outputs,
            traces=reply.traces,
            forbidden=reply.forbidden,
            forbidden_frames=reply.forbidden_frames,
        )

    def run_hidden_cases(self, suite: Suite) -> RunnerReply:
        """Run hidden cases. No part of the reply may be shown to the learner."""
        self._has_seen_hidden_cases = True
        return self._request_outputs(suite.request, suite.expected)

    def run_selected_cases(
        self, suite: Suite, indices: Sequence[int], is_public: bool, timeout_seconds: float | None = None
    ) -> RunnerReply:
        """Run the cases of `suite` at `indices`. Those unfinished after `timeout_seconds` are marked as timed out."""
        assert not (is_public and self._has_seen_hidden_cases), "a runner that has seen a hidden input could print it"
        self._has_seen_hidden_cases |= not is_public
        request = RunnerRequest(None, tuple(suite.cases[index] for index in indices), is_public, timeout_seconds)
        reply = self._request_outputs(pickle.dumps(request), [suite.expected[index] for index in indices])
        if is_public and len(reply.traces) != len(indices):
            raise RunnerTerminatedError(TerminationReason.MALFORMED_REPLY)
        return reply

    def _request_outputs(self, request: bytes, expected: Sequence[ExpectedOutput]) -> RunnerReply:
        """Send `request`, and check that the reply has one well-formed output for each of `expected`."""
        self.load_submission()
        reply = self._send_request(request)
        if reply.load_error or len(reply.outputs) != len(expected) or not are_well_formed(reply.outputs, expected):
            raise RunnerTerminatedError(TerminationReason.MALFORMED_REPLY)
        return reply

    def _send_request(self, request: bytes) -> RunnerReply:
        try:
            return _decode_reply(self._runner.send_request(request))
        except msgspec.DecodeError, UnicodeError, RecursionError:
            raise RunnerTerminatedError(TerminationReason.MALFORMED_REPLY) from None


def run_with_retries[T](
    sandbox: Sandbox,
    submission: Submission,
    config: ProblemConfig,
    callback: Callable[[RunnerClient], T],
    load_options: LoadOptions = DEFAULT_LOAD_OPTIONS,
) -> T:
    """Call `callback` with a new runner. Retry if the runner ends for a reason that the submission did not cause.

    Raises:
        RunnerTerminatedError: The submission ended the runner.
        RunnerKilledError: An external signal ended the runner on every attempt.
    """
    job = Job(
        submission.cells,
        submission.notebook,
        config.defines,
        config.forbidden,
        config.seconds * load_options.setup_fraction,
        config.packages,
        load_options.mode,
        load_options.promotion,
    )
    modules, kill_count = config.packages, 0
    while kill_count < _MAX_ATTEMPTS:
        try:
            with sandbox.start_runner(modules, ResourceLimits(config.seconds, config.megabytes)) as runner:
                return callback(RunnerClient(runner, job))
        except RunnerTerminatedError as error:
            if error.reason is TerminationReason.NEEDS_COMPILER and modules == config.packages:
                modules += COMPILER_MODULES
            elif error.reason is TerminationReason.KILLED_EXTERNALLY:
                kill_count += 1
                time.sleep(_RETRY_DELAY_SECONDS)
            else:
                raise
    raise RunnerKilledError(
        f"The runner was killed by an external signal on {_MAX_ATTEMPTS} consecutive attempts. "
        "Check for out-of-memory kills, or lower --jobs."
    )
