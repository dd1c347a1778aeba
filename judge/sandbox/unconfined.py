"""The `none` back end: a new process with a timeout and no confinement, for the user's own files."""

import contextlib
import os
import subprocess
import threading
from collections.abc import Iterable

from judge.errors import JudgeError
from judge.protocol.framing import HEADER_BYTES, encode_frame, read_frame
from judge.protocol.messages import MAX_REPLY_BYTES, ResourceLimits
from judge.sandbox.base import Runner, RunnerTerminatedError, Sandbox, TerminationReason
from judge.sandbox.launcher import InterpreterProcess

_WALL_TIME_FACTOR = 2  # the limit is stated in CPU time, which cannot be limited portably
_ORPHAN_GRACE_SECONDS = 5  # added to the timeout at which a runner exits by itself if the judge has died


class UnconfinedSandbox(Sandbox):
    """Starts each runner one submission ahead, to hide the time that importing torch takes."""

    name = "none"

    def __init__(self, private_paths: Iterable[os.PathLike[str]] = ()) -> None:
        self._lock = threading.Lock()
        self._spare_runner = _UnconfinedRunner((), ResourceLimits())

    def wait_until_ready(self) -> None:
        """Return immediately, since there is no confinement to test."""

    def start_runner(self, modules: tuple[str, ...], limits: ResourceLimits) -> Runner:
        """Return the spare runner if it has these `modules` and `limits`, and otherwise a new one."""
        with self._lock:
            runner, self._spare_runner = self._spare_runner, _UnconfinedRunner(modules, limits)
        if (runner.modules, runner.limits) != (modules, limits):
            runner.close()
            runner = _UnconfinedRunner(modules, limits)
        runner.wait_until_ready()
        return runner

    def close(self) -> None:
        """Kill the spare runner."""
        self._spare_runner.close()


class _UnconfinedRunner(Runner):
    """A subprocess that exchanges frames on its standard streams."""

    def __init__(self, modules: tuple[str, ...], limits: ResourceLimits) -> None:
        self.modules, self.limits = modules, limits
        timeout = limits.seconds * _WALL_TIME_FACTOR
        self._process = InterpreterProcess(
            "judge.runner.main",
            str(timeout + _ORPHAN_GRACE_SECONDS),
            *modules,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self._process.stdin and self._process.stdout
        self._writer, self._reader = self._process.stdin, self._process.stdout
        self._timer = threading.Timer(timeout, self._kill_on_timeout)
        self._timer.daemon = True
        self._has_timed_out = False

    def wait_until_ready(self) -> None:
        """Wait for the runner's imports to finish, then start its timeout."""
        if read_frame(self._reader) != b"ready":
            self._process.wait()
            self.close()
            raise JudgeError(f"A runner failed to start: {self._process.read_stderr()}")
        self._timer.start()

    def send_request(self, request: bytes) -> bytes:
        with contextlib.suppress(OSError):
            self._writer.write(encode_frame(request))
            self._writer.flush()
            header = self._reader.read(HEADER_BYTES)
            if (size := int.from_bytes(header)) > MAX_REPLY_BYTES:
                raise RunnerTerminatedError(TerminationReason.OVERSIZED_REPLY)
            if len(header) == HEADER_BYTES and len(reply := self._reader.read(size)) == size:
                return reply
        exit_status = self._process.wait()
        if self._has_timed_out:
            raise RunnerTerminatedError(TerminationReason.WALL_TIME_LIMIT)
        raise RunnerTerminatedError(TerminationReason.from_exit_status(exit_status))

    def close(self) -> None:
        self._timer.cancel()
        self._process.kill()
        self._process.close()
        self._reader.close()
        with contextlib.suppress(OSError):  # flushing an unsent request fails
            self._writer.close()

    def _kill_on_timeout(self) -> None:
        self._has_timed_out = True
        self._process.kill()
