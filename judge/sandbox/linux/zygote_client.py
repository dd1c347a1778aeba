"""The judge's side of a zygote's control socket. `zygote` documents the messages."""

import contextlib
import logging
import socket
import threading
from collections import defaultdict, deque
from collections.abc import Callable

import msgspec

from judge.errors import JudgeError, NoSandboxError
from judge.protocol.messages import ResourceLimits
from judge.sandbox.base import Runner, RunnerTerminatedError, TerminationReason
from judge.sandbox.launcher import InterpreterProcess
from judge.sandbox.linux.runner_process import ForkedRunner, is_external_kill

_MAX_MESSAGE_BYTES = 4096

_logger = logging.getLogger(__name__)


class ZygoteClient:
    """Requests forks from one zygote. `root_process` is the root zygote, whose stderr the child zygotes share."""

    def __init__(
        self,
        control_socket: socket.socket,
        root_process: InterpreterProcess,
        self_test: Callable[[Runner], None] | None,
        modules: tuple[str, ...] = (),
    ) -> None:
        self._control_socket = control_socket
        self._root_process = root_process
        self._self_test = self_test
        self._modules = modules
        self._spare_runners: dict[ResourceLimits, deque[ForkedRunner]] = defaultdict(deque)
        self._lock = threading.Lock()
        self._startup_error: JudgeError | None = None
        self.is_ready = False

    def wait_until_ready(self) -> None:
        """Block until the zygote has started and one of its runners has passed the self-test."""
        with self._lock:
            if not self.is_ready and not self._startup_error:
                try:
                    self._receive_startup_message()
                    self._run_self_test()
                    self.is_ready = True
                except JudgeError as error:
                    self._startup_error = error
        if self._startup_error:
            raise self._startup_error.with_traceback(None)

    def has_died(self) -> bool:
        """Return whether the zygote must be restarted. One that failed to start would only fail again."""
        if self._startup_error or not self._lock.acquire(blocking=self.is_ready):
            return False
        try:
            is_closed = not self._control_socket.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
            return is_closed and (self.is_ready or not self._has_crashed())
        except BlockingIOError:
            return False
        except OSError:
            return True
        finally:
            self._lock.release()

    def take_runner(self, limits: ResourceLimits) -> ForkedRunner:
        """Return a runner that was forked and confined in advance, and request its replacement."""
        spare_runners = self._spare_runners[limits]
        try:
            runner = spare_runners.popleft()
        except IndexError:
            runner = ForkedRunner(self._control_socket, limits)
        with contextlib.suppress(RunnerTerminatedError):
            spare_runners.append(ForkedRunner(self._control_socket, limits))
        if runner.is_alive():
            return runner
        runner.close()
        return ForkedRunner(self._control_socket, limits)

    def fork_zygote(self, modules: tuple[str, ...]) -> ZygoteClient:
        """Request a child zygote that also imports `modules`. If this zygote has died, the child appears dead too."""
        control_socket, zygote_socket = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with zygote_socket, contextlib.suppress(OSError):
            socket.send_fds(self._control_socket, [msgspec.json.encode(modules)], [zygote_socket.fileno()])
        return ZygoteClient(control_socket, self._root_process, self._self_test, modules)

    def close(self) -> None:
        """Close the control socket, which makes the zygote kill its runners and exit."""
        # `shutdown` also affects copies of the descriptor in processes that the user's program forked.
        with contextlib.suppress(OSError):
            self._control_socket.shutdown(socket.SHUT_RDWR)
        self._control_socket.close()
        for spare_runners in list(self._spare_runners.values()):
            with contextlib.suppress(IndexError):  # another thread may take the last one
                while spare_runners:
                    spare_runners.pop().close()

    def _receive_startup_message(self) -> None:
        """Wait for the zygote's first message, and raise its start-up error if it had one."""
        try:
            message = self._control_socket.recv(_MAX_MESSAGE_BYTES).decode(errors="replace")
        except OSError:
            raise RunnerTerminatedError(TerminationReason.KILLED_EXTERNALLY) from None
        has_crashed = not message and self._has_crashed()
        stderr = self._root_process.read_stderr()
        if has_crashed:
            exit_status = self._root_process.returncode
            raise NoSandboxError(f"The zygote exited with status {exit_status} during start-up. {stderr}".rstrip())
        if not message:
            raise RunnerTerminatedError(TerminationReason.KILLED_EXTERNALLY)
        if message != "ready" and self._modules:
            raise JudgeError(f"This problem allows a package that cannot be imported here: {message}.")
        if message != "ready":
            raise NoSandboxError(f"The native sandbox cannot start: {message}.")
        _logger.debug("A zygote is ready, with the additional modules %s", list(self._modules))

    def _has_crashed(self) -> bool:
        """Return whether the root zygote, whose control socket has closed, exited without an external signal."""
        return not self._modules and not is_external_kill(self._root_process.wait())

    def _run_self_test(self) -> None:
        if self._self_test:
            previous_stderr = self._root_process.read_stderr()
            try:
                with self.take_runner(ResourceLimits()) as runner:
                    self._self_test(runner)
            except NoSandboxError as error:
                # A runner that cannot apply the confinement writes the reason to stderr.
                stderr = self._root_process.read_stderr()
                raise NoSandboxError(f"{error} {stderr}" if stderr != previous_stderr else str(error)) from None
