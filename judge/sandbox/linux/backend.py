"""The native back end, which starts the zygotes and restarts those that die."""

import functools
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterable

import msgspec

from judge.errors import JudgeError, NoSandboxError
from judge.protocol.messages import ResourceLimits
from judge.sandbox.base import Runner, RunnerTerminatedError, Sandbox
from judge.sandbox.launcher import InterpreterProcess
from judge.sandbox.linux.policy import ConfinementPolicy, LandlockFallback
from judge.sandbox.linux.zygote_client import ZygoteClient
from judge.sandbox.self_test import run_self_test

_logger = logging.getLogger(__name__)


class NativeSandbox(Sandbox):
    """Forks runners from a root zygote, or from a child zygote that has imported additional modules.

    Args:
        private_paths: Paths that no runner may read. The home and working directories are always protected.
        max_landlock_abi: The latest Landlock ABI to use, for testing the behavior on older kernels.
        fallback: What keeps files private without Landlock. By default Landlock is required.
        runs_self_test: False only if the caller runs the self-test on each zygote's runners itself.
    """

    name = "native"

    def __init__(
        self,
        private_paths: Iterable[os.PathLike[str] | str] = (),
        *,
        max_landlock_abi: int | None = None,
        fallback: LandlockFallback | None = None,
        runs_self_test: bool = True,
    ) -> None:
        if sys.platform != "linux":
            raise NoSandboxError("The native sandbox requires Linux.")
        self._policy = ConfinementPolicy(
            private_paths=tuple(os.path.realpath(path) for path in private_paths),
            user_directories=(os.path.realpath(os.curdir), os.path.realpath(os.path.expanduser("~"))),
            max_landlock_abi=max_landlock_abi,
            fallback=fallback,
        )
        self_test = functools.partial(run_self_test, private_paths=self._policy.private_paths)
        self._self_test = self_test if runs_self_test else None
        self._lock = threading.RLock()
        self._is_closed = False
        self._start_root_zygote()

    def wait_until_ready(self) -> None:
        """Wait for the root zygote's imports and self-test."""
        try:
            self._get_zygote(()).wait_until_ready()
        except RunnerTerminatedError:
            raise NoSandboxError("The zygote was killed during start-up. Check for out-of-memory kills.") from None

    def start_runner(self, modules: tuple[str, ...], limits: ResourceLimits) -> Runner:
        """Return a confined fork of the zygote that has imported `modules`."""
        zygote = self._get_zygote(modules)
        zygote.wait_until_ready()
        return zygote.take_runner(limits)

    def close(self) -> None:
        """Stop the zygotes and their runners."""
        with self._lock:
            self._is_closed = True
            self._stop_zygotes()

    def _start_root_zygote(self) -> None:
        control_socket, zygote_socket = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with zygote_socket:
            self.process = InterpreterProcess(
                "judge.sandbox.linux.zygote_main",
                str(zygote_socket.fileno()),
                msgspec.json.encode(self._policy).decode(),
                cwd=os.sep,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[zygote_socket.fileno()],
                start_new_session=True,
            )
        self._root_zygote = ZygoteClient(control_socket, self.process, self._self_test)
        self._child_zygotes: dict[tuple[str, ...], ZygoteClient] = {}

    def _stop_zygotes(self) -> None:
        zygotes = self._root_zygote, *self._child_zygotes.values()
        # A zygote does not read its control socket until its imports finish, so send SIGKILL.
        if not all(zygote.is_ready for zygote in zygotes) and self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        for zygote in zygotes:
            zygote.close()
        self.process.close()

    def _get_zygote(self, modules: tuple[str, ...]) -> ZygoteClient:
        """Return the zygote for `modules`, starting it if it does not exist or has died."""
        with self._lock:
            if self._is_closed:
                raise JudgeError("This judge has been closed.")
            if self._root_zygote.has_died():
                _logger.debug("The zygote, process %d, died. Restarting it.", self.process.pid)
                self._stop_zygotes()
                self._start_root_zygote()
            if not modules:
                return self._root_zygote
            if modules in self._child_zygotes and self._child_zygotes[modules].has_died():
                self._child_zygotes.pop(modules).close()
            if modules not in self._child_zygotes:
                self._root_zygote.wait_until_ready()
                self._child_zygotes[modules] = self._root_zygote.fork_zygote(modules)
            return self._child_zygotes[modules]
