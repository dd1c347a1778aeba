"""Interrupts a submission's code with interval timers. The sandbox enforces the time limit independently of these."""

import contextlib
import signal
import time
import traceback
from collections.abc import Iterator
from types import FrameType
from typing import Self

from judge.execution.capture import CELL_FILENAME_PREFIX, CellLocator, Stack, locate_frames
from judge.protocol.messages import ErrorKind, ExceptionReport

_HAS_TIMERS = hasattr(signal, "setitimer")  # Windows has none
if _HAS_TIMERS:
    import resource

_MIN_STATEMENT_SECONDS = 0.05
_TICK_SECONDS = 0.01
_KILL_DELAY_SECONDS = 0.1


class SetupTimeoutError(BaseException):
    """Top-level code exceeded its CPU time. It is not an `Exception`, so that a retry loop does not catch it."""


class CaseTimeoutError(BaseException):
    """A case exceeded its group's fraction of the time limit."""


@contextlib.contextmanager
def limit_setup_time(deadline: float) -> Iterator[None]:
    """Raise `SetupTimeoutError` in the block once `time.process_time()` passes `deadline`.

    A block that starts after the deadline still gets a short interval, so that one endless loop does not fail the
    statements that follow it.
    """
    if not _HAS_TIMERS:
        yield
        return
    signal.signal(signal.SIGPROF, _interrupt_setup)
    seconds = max(deadline - time.process_time(), _MIN_STATEMENT_SECONDS)
    signal.setitimer(signal.ITIMER_PROF, seconds, _MIN_STATEMENT_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _interrupt_setup(_signal_number: int, frame: FrameType | None) -> None:
    if _get_submission_stack(frame):
        raise SetupTimeoutError("this top-level statement exceeded the time limit for set-up code")


class CaseTimer:
    """While entered, interrupts the submission after `seconds` of CPU time or of sleep.

    Time spent waiting for a processor counts as neither, so machine load does not change the outcome.
    """

    def __init__(self, seconds: float) -> None:
        self.expiry_stack: Stack = []  # the submission's frames when the timer expired
        self._seconds = seconds
        self._cpu_deadline = time.process_time() + seconds
        self._sleep_seconds = 0.0
        self._context_switch_count = 0

    def __enter__(self) -> Self:
        if _HAS_TIMERS:
            signal.signal(signal.SIGALRM, self._handle_tick)
            signal.setitimer(signal.ITIMER_REAL, _TICK_SECONDS, _TICK_SECONDS)
            # A loop in C, or one that catches every exception, ignores the handler. SIGPROF then ends the process.
            signal.signal(signal.SIGPROF, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_PROF, self._seconds + _KILL_DELAY_SECONDS)
        return self

    def __exit__(self, *_: object) -> None:
        if _HAS_TIMERS:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.setitimer(signal.ITIMER_PROF, 0)

    def build_report(self, locate_cell: CellLocator) -> ExceptionReport:
        """Describe the line that was running when the timer expired."""
        frames = locate_frames(self.expiry_stack, locate_cell)
        return ExceptionReport("TimeoutError", "this line was running at the time limit", frames, ErrorKind.TIMEOUT)

    def _handle_tick(self, _signal_number: int, frame: FrameType | None) -> None:
        # Only blocking causes a voluntary context switch.
        context_switch_count = resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw
        if context_switch_count != self._context_switch_count:
            self._context_switch_count = context_switch_count
            self._sleep_seconds += _TICK_SECONDS
        is_expired = time.process_time() > self._cpu_deadline or self._sleep_seconds > self._seconds
        if is_expired and (stack := _get_submission_stack(frame)):
            self.expiry_stack = self.expiry_stack or stack
            raise CaseTimeoutError


def _get_submission_stack(frame: FrameType | None) -> Stack:
    """Return the submission's frames. With none, the runner's own code is running and must not be interrupted."""
    stack = [(caller.f_code, line) for caller, line in traceback.walk_stack(frame)] if frame else []
    return [(code, line) for code, line in reversed(stack) if code.co_filename.startswith(CELL_FILENAME_PREFIX)]
