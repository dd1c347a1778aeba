"""The interface that every sandbox back end implements."""

from abc import ABC, abstractmethod
from enum import StrEnum
from typing import ClassVar, Self

from judge.protocol.messages import EXIT_NEEDS_COMPILER, EXIT_OUT_OF_MEMORY, ResourceLimits


class TerminationReason(StrEnum):
    """Why a runner sent no usable reply. The submission causes every reason except `KILLED_EXTERNALLY`."""

    CPU_LIMIT = "cpu"
    WALL_TIME_LIMIT = "wall"
    MEMORY_LIMIT = "memory"
    THREAD_LIMIT = "threads"
    OVERSIZED_REPLY = "oversized"
    MALFORMED_REPLY = "malformed"
    CRASHED = "crashed"
    NEEDS_COMPILER = "compiler"
    KILLED_EXTERNALLY = "killed"

    @classmethod
    def from_exit_status(cls, exit_status: int) -> TerminationReason:
        """Return the reason that a runner reports by exiting with `exit_status`."""
        reasons = {EXIT_OUT_OF_MEMORY: cls.MEMORY_LIMIT, EXIT_NEEDS_COMPILER: cls.NEEDS_COMPILER}
        return reasons.get(exit_status, cls.CRASHED)


class RunnerTerminatedError(Exception):
    """A runner sent no usable reply."""

    def __init__(self, reason: TerminationReason) -> None:
        super().__init__(reason)
        self.reason = reason


class _Closeable(ABC):
    """A resource that a `with` block closes."""

    @abstractmethod
    def close(self) -> None:
        """Terminate the processes that this object started. Repeated calls have no effect."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Runner(_Closeable):
    """The judge's handle on one process, which serves one submission."""

    @abstractmethod
    def send_request(self, request: bytes) -> bytes:
        """Send `request` and return the untrusted reply, or raise `RunnerTerminatedError`."""


class Sandbox(_Closeable):
    """A thread-safe factory of runners.

    A back end's constructor takes the paths that no runner may read, and returns without waiting for start-up.
    To add a back end, subclass this class and `Runner`, and register it in `judge.sandbox.factory.BACK_ENDS`.
    """

    name: ClassVar[str]

    @abstractmethod
    def wait_until_ready(self) -> None:
        """Block until the back end has started and passed the self-test, or raise `NoSandboxError`."""

    @abstractmethod
    def start_runner(self, modules: tuple[str, ...], limits: ResourceLimits) -> Runner:
        """Return a new runner that has imported `modules` in addition to the default packages."""
