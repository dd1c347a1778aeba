"""Runs a batch of cases on a loaded solution. The runner and `judge.check` share this loop."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from judge.execution.capture import BoundedOutputBuffer, CellLocator, locate_frames
from judge.execution.executor import execute_case
from judge.execution.forbidden_calls import ForbiddenCallMonitor
from judge.protocol.cases import SerializedCase
from judge.protocol.messages import CaseTrace, ExceptionReport, RunnerReply
from judge.protocol.outputs import TIMED_OUT_OUTPUT
from judge.runner.timers import CaseTimer


@dataclass(frozen=True, slots=True)
class CaseLoop:
    """A loaded solution, with the instruments that observe it."""

    namespace: Mapping[str, Any]
    monitor: ForbiddenCallMonitor | None
    output_buffer: BoundedOutputBuffer
    locate_cell: CellLocator
    report_exception: Callable[[BaseException], ExceptionReport]

    def run_cases(
        self, cases: Iterable[SerializedCase], is_public: bool, timer: CaseTimer | None = None
    ) -> RunnerReply:
        """Run `cases` in order, until `timer` expires. Printed text and line numbers are sent only if `is_public`."""
        outputs, traces = [], []
        for case in cases:
            output, report = TIMED_OUT_OUTPUT, None
            if not (timer and timer.expiry_stack):
                output, error = execute_case(self.namespace, case, self.monitor or nullcontext())
                report = None if error is None else self.report_exception(error)
                # The solution may have caught the timer's exception and returned a value.
                if timer and timer.expiry_stack:
                    output, report = TIMED_OUT_OUTPUT, timer.build_report(self.locate_cell)
            outputs.append(output)
            if is_public:
                traces.append(CaseTrace(self.output_buffer.take_text(), report))
        if not self.monitor:
            return RunnerReply(tuple(outputs), tuple(traces))
        frames = locate_frames(self.monitor.call_stack, self.locate_cell) if is_public else ()
        return RunnerReply(tuple(outputs), tuple(traces), self.monitor.called_name, frames)
