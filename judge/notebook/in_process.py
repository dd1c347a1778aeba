"""Evaluates live functions and classes in the notebook's own process."""

import contextlib
import functools
import linecache
import pkgutil
import random
import sys
import sysconfig
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from msgspec.structs import replace

from judge.config import PACKAGE_ROOT
from judge.engine.evaluator import Evaluator
from judge.engine.executors import Runs, SubmissionExecutor
from judge.engine.suite import Suite
from judge.engine.tracebacks import build_submission_error
from judge.execution.capture import BoundedOutputBuffer, build_exception_report
from judge.execution.forbidden_calls import ForbiddenCallMonitor
from judge.execution.promotion import promote_float32, use_default_dtype
from judge.execution.signatures import describe_signatures
from judge.problem.loader import ProblemLoader
from judge.problem.problem_set import ProblemMetadata, ProblemSet
from judge.protocol.cases import Float32Promotion
from judge.protocol.messages import Cell, ExceptionReport
from judge.results.model import Result
from judge.runner.case_loop import CaseLoop
from judge.submission.model import Submission

_LIBRARY_DIRECTORIES = (PACKAGE_ROOT, Path(torch.__file__).parent, Path(sysconfig.get_path("stdlib")))


class InProcessExecutor(SubmissionExecutor):
    """Runs a solution that is already loaded, with no sandbox and no limits.

    Attributes:
        submission: The learner's cells and files that tracebacks have passed through, for the result to quote.
        runs: What `execute_suites` returned. It has traces for the hidden cases too.
    """

    sandbox_name = "none"

    def __init__(self, solution: Mapping[str, Any], solution_globals: dict[str, Any]) -> None:
        self.submission = Submission("The notebook")
        self.runs: Runs = []
        self._solution = solution
        self._solution_globals = solution_globals
        self._default_dtype = torch.get_default_dtype()
        self._cell_indices: dict[str, int] = {}

    def execute_suites(self, public: Suite, hidden: Suite | None) -> Runs:
        """Run the solution on both suites."""
        self.runs = self.rerun_suites(self.submission, public, hidden, Float32Promotion.NONE)
        return self.runs

    def rerun_suites(
        self, submission: Submission, public: Suite, hidden: Suite | None, promotion: Float32Promotion
    ) -> Runs:
        """Run the solution on both suites with `promotion`. The solution is live, so `submission` is ignored."""
        config, output_buffer = public.problem.config, BoundedOutputBuffer()
        with (
            # As in a runner, the solution has the learner's default dtype, and the problem's code has torch's.
            use_default_dtype(self._default_dtype),
            promote_float32(promotion),
            _monitor_forbidden_calls(config.forbidden, self._solution_globals) as monitor,
            contextlib.redirect_stdout(output_buffer),
            contextlib.redirect_stderr(output_buffer),
        ):
            case_loop = CaseLoop(self._solution, monitor, output_buffer, self._locate_cell, self._report_exception)
            public_reply = case_loop.run_cases(public.cases, is_public=True)
            runs = [(public, replace(public_reply, signatures=describe_signatures(self._solution, config.defines)))]
            if hidden:
                runs.append((hidden, case_loop.run_cases(hidden.cases, is_public=True)))
        return runs

    def _report_exception(self, error: BaseException) -> ExceptionReport:
        if isinstance(error, KeyboardInterrupt):
            raise error
        return build_exception_report(error, self._locate_cell)

    def _locate_cell(self, filename: str) -> int | None:
        """Return the index of the learner's cell or file, and add it to `submission` the first time."""
        if filename not in self._cell_indices and not _is_library_file(filename):
            self._cell_indices[filename] = len(self.submission.cells)
            cell = Cell(_get_cell_label(filename), "".join(linecache.getlines(filename)))
            self.submission = replace(self.submission, cells=(*self.submission.cells, cell))
        return self._cell_indices.get(filename)


def evaluate_in_process(
    metadata: ProblemMetadata, solution: Mapping[str, Any], solution_globals: dict[str, Any], seed: int | None
) -> Result:
    """Evaluate `solution`, which maps the problem's required names to their values. The result is never a grade."""
    executor = InProcessExecutor(solution, solution_globals)
    with _isolate_global_state():
        evaluator = _get_evaluator(metadata)
        hidden = None
        if not metadata.is_handout:
            hidden = evaluator.take_fresh_suite() if seed is None else evaluator.get_seeded_suite(seed)
        result = evaluator.evaluate_with_executor(executor, hidden)
    if result.verdict == "runtime_error" and not result.error:
        # No case is hidden from the process that runs it, so an exception in any of them can be shown.
        reports = (
            trace.failure
            for suite, reply in executor.runs
            for group, trace in zip(suite.groups, reply.traces, strict=True)
            if trace.failure and not group.refusal
        )
        if report := next(reports, None):
            result = replace(result, error=build_submission_error(report, executor.submission))
    return replace(result, graded=False)


@functools.cache
def _get_evaluator(metadata: ProblemMetadata) -> Evaluator:
    return Evaluator(ProblemLoader(ProblemSet(metadata.root)).load(metadata.id))


@functools.cache
def _is_library_file(filename: str) -> bool:
    path = Path(filename)
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return is_installed or filename.startswith("<frozen ") or any(map(path.is_relative_to, _LIBRARY_DIRECTORIES))


def _get_cell_label(filename: str) -> str:
    """Return a name such as "Cell In[3]" for the temporary filename that a kernel gives to a cell."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    format_code_name = getattr(getattr(shell, "compile", None), "format_code_name", None)  # Colab's IPython has none
    if format_code_name and (words := format_code_name(filename)):
        return " ".join(words)
    return "Your cell" if "ipykernel" in filename or "ipython-input" in filename else Path(filename).name


@contextlib.contextmanager
def _monitor_forbidden_calls(
    forbidden_names: tuple[str, ...], solution_globals: dict[str, Any]
) -> Iterator[ForbiddenCallMonitor]:
    """Install a monitor for the block, and point the solution's existing aliases at its wrappers."""
    names_by_id = {id(pkgutil.resolve_name(name)): name for name in forbidden_names if "." in name}
    aliases = {alias: value for alias, value in solution_globals.items() if id(value) in names_by_id}
    monitor = ForbiddenCallMonitor(forbidden_names)
    try:
        for alias, value in aliases.items():
            solution_globals[alias] = pkgutil.resolve_name(names_by_id[id(value)])
        yield monitor
    finally:
        solution_globals.update(aliases)
        monitor.remove_wrappers()


@contextlib.contextmanager
def _isolate_global_state() -> Iterator[None]:
    """Give the block the settings of a new process, and then restore the notebook's settings and random state."""
    with contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        stack.callback(torch.set_rng_state, torch.get_rng_state())
        if torch.cuda.is_initialized():  # torch.manual_seed seeds every device
            stack.callback(torch.cuda.set_rng_state_all, torch.cuda.get_rng_state_all())
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        stack.enter_context(np.errstate(all="ignore"))
        stack.enter_context(use_default_dtype(torch.float32))
        stack.enter_context(torch.inference_mode(False))
        stack.enter_context(torch.enable_grad())
        if torch.get_default_device().type != "cpu":
            stack.enter_context(torch.device("cpu"))
        yield
