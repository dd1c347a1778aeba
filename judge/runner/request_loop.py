"""The runner's main loop: load one submission, then run the cases of each request."""

import builtins
import os
import pickle
import sys
import threading
from contextlib import nullcontext
from types import ModuleType
from typing import BinaryIO

import msgspec
import torch
import tqdm
import tqdm.auto

from judge.execution.capture import BoundedOutputBuffer, is_out_of_memory
from judge.execution.forbidden_calls import ForbiddenCallMonitor
from judge.execution.promotion import promote_float32
from judge.execution.signatures import describe_signatures
from judge.protocol.framing import encode_frame, read_frame
from judge.protocol.messages import EXIT_OUT_OF_MEMORY, ExceptionReport, Job, RunnerReply, RunnerRequest
from judge.runner.case_loop import CaseLoop
from judge.runner.import_policy import restrict_imports
from judge.runner.module_loader import ModuleLoader, locate_cell
from judge.runner.timers import CaseTimer


class RunnerSession:
    """One loaded submission."""

    def __init__(self, job: Job) -> None:
        output_buffer = sys.stdout = sys.stderr = BoundedOutputBuffer()
        monitor = ForbiddenCallMonitor(job.forbidden) if job.forbidden else None
        self._loader = ModuleLoader(job)
        self._load_error = self._loader.load_submission()
        output_buffer.take_text()
        self._case_loop = CaseLoop(self._loader.namespace, monitor, output_buffer, locate_cell, self._report_exception)

    def handle_request(self, request: RunnerRequest) -> RunnerReply:
        """Run the request's cases. The reply to the first request also describes how the submission loaded."""
        if self._load_error:
            reply = RunnerReply(load_error=self._load_error)
        else:
            with CaseTimer(request.timeout_seconds) if request.timeout_seconds else nullcontext() as timer:
                reply = self._case_loop.run_cases(request.cases, request.shown, timer)
        if not request.job:
            return reply
        return msgspec.structs.replace(
            reply,
            skipped=tuple(self._loader.skipped_errors),
            signatures=describe_signatures(self._loader.namespace, request.job.defines),
            other_load_modes=frozenset(self._loader.other_load_modes),
        )

    def _report_exception(self, error: BaseException) -> ExceptionReport:
        if is_out_of_memory(error):
            os._exit(EXIT_OUT_OF_MEMORY)
        return self._loader.report_exception(error)


def prepare_interpreter() -> None:
    """Neutralize calls that are common in notebooks and scripts. Call this after the runner's own imports."""
    torch.set_num_threads(1)
    # On inputs this small, more threads would only spin and use up the submission's CPU time.
    torch.set_num_threads = torch.set_num_interop_threads = lambda count: None  # type: ignore[assignment]
    # No compiler can run in the sandbox, and compilation changes no value.
    torch.compile = lambda model=None, **_: (lambda function: function) if model is None else model  # type: ignore[assignment]
    sys.breakpointhook = lambda *_, **__: None
    vars(builtins).setdefault("display", print)
    # tqdm would otherwise start a thread and create a semaphore.
    tqdm.tqdm.monitor_interval = 0
    tqdm.tqdm.set_lock(threading.RLock())
    # The real tqdm.notebook needs ipywidgets, and imports IPython wherever that is installed.
    notebook = sys.modules["tqdm.notebook"] = vars(tqdm)["notebook"] = ModuleType("tqdm.notebook")
    vars(notebook).update(tqdm=tqdm.tqdm, tqdm_notebook=tqdm.tqdm, trange=tqdm.trange, tnrange=tqdm.trange)


def serve_requests(reader: BinaryIO, writer: BinaryIO, first_message: bytes) -> None:
    """Reply to `first_message`, which holds the job, and then to each message on `reader` until it closes."""
    encode = msgspec.msgpack.encode
    try:
        request = pickle.loads(first_message)
        with promote_float32(request.job.promotion):
            restrict_imports(request.job)
            session = RunnerSession(request.job)
            while True:
                writer.write(encode_frame(encode(session.handle_request(request))))
                writer.flush()
                if not (message := read_frame(reader)):
                    return
                request = pickle.loads(message)
    except MemoryError:
        os._exit(EXIT_OUT_OF_MEMORY)
