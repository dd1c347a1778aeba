"""The Docker back end, which starts one container and replaces it if it exits."""

import os
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

from judge.errors import JudgeError, NoSandboxError
from judge.protocol.messages import ResourceLimits
from judge.sandbox.base import Runner, RunnerTerminatedError, Sandbox
from judge.sandbox.docker.container import RelayContainer, RelayedRunner


class DockerSandbox(Sandbox):
    """Runs each submission as a confined fork inside one container.

    Args:
        private_paths: Unused, since the container has no mounts.
        security_options: Additional options, as for `docker run --security-opt`.
    """

    name = "docker"

    def __init__(
        self, private_paths: Iterable[os.PathLike[str]] = (), *, security_options: tuple[str, ...] = ()
    ) -> None:
        self._security_options = security_options
        self._lock = threading.Lock()
        self._is_closed = False
        self._executor = ThreadPoolExecutor(1, "judge-docker")
        self._container_future = self._executor.submit(RelayContainer, security_options)

    def wait_until_ready(self) -> None:
        """Wait for the container to start and pass the self-test."""
        container = self._get_container()
        try:
            container.ensure_self_test_passed(())
        except RunnerTerminatedError:
            raise NoSandboxError(f"The container exited during start-up. {container.last_stderr_line}") from None

    def start_runner(self, modules: tuple[str, ...], limits: ResourceLimits) -> Runner:
        """Return a runner in the container, after the self-test has passed for `modules`."""
        container = self._get_container()
        try:
            container.ensure_self_test_passed(modules)
        except RunnerTerminatedError:
            if container.last_stderr_line:
                raise NoSandboxError(f"The container exited with an error. {container.last_stderr_line}") from None
            raise
        return RelayedRunner(container, modules, limits)

    def close(self) -> None:
        """Stop the container, which the engine then removes."""
        with self._lock:
            self._is_closed = True
            self._executor.shutdown()
            if not self._container_future.exception():
                self._container_future.result().close()

    def _get_container(self) -> RelayContainer:
        """Return the container, starting another if the previous one exited or failed to start."""
        with self._lock:
            if self._is_closed:
                raise JudgeError("This judge has been closed.")
            future = self._container_future
            if future.done() and (future.exception() or future.result().has_exited):
                self._container_future = self._executor.submit(RelayContainer, self._security_options)
            return self._container_future.result()
