"""Builds a submission's modules by running its top-level statements, and tolerates those that fail."""

import __future__

import ast
import contextlib
import functools
import importlib
import linecache
import re
import sys
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from types import LazyImportType, ModuleType
from typing import Any

import torch
from msgspec.structs import replace

from judge.execution.capture import CELL_FILENAME_PREFIX, build_exception_report
from judge.protocol.messages import MAX_SKIPPED_ERRORS, ErrorKind, ExceptionReport, Job, LoadMode
from judge.protocol.outputs import MAX_TEXT_LENGTH
from judge.runner.module_files import VirtualFiles
from judge.runner.module_finder import SubmissionFinder
from judge.runner.parser import parse_cell
from judge.runner.slicing import DEFINITIONS, IMPORTS, NameUsage, is_inert, slice_statements
from judge.runner.timers import SetupTimeoutError, limit_setup_time

_DEFAULT_MODULE_NAME = "submission"
_CELL_FILENAME = re.compile(rf"{CELL_FILENAME_PREFIX} (\d{{1,6}})>")


@dataclass(frozen=True, slots=True)
class _Statement:
    """A top-level statement, with what is needed to compile it alone."""

    node: ast.stmt
    filename: str
    is_inactive: bool  # Python would not run it
    is_guarded: bool = False  # it is under `if __name__ == "__main__"`


class ModuleLoader:
    """Loads a job's main file, and the submission's other files as they are imported.

    Attributes:
        namespace: The main file's globals.
        skipped_errors: The first errors in top-level code.
        other_load_modes: The modes that would have run different statements.
    """

    def __init__(self, job: Job) -> None:
        self.namespace: dict[str, Any] = {}
        self.skipped_errors: list[ExceptionReport] = []
        self.other_load_modes: set[LoadMode] = set()
        self._job = job
        self._main_name = next((cell.import_name for cell in job.cells if cell.import_name), _DEFAULT_MODULE_NAME)
        self._is_loading = True
        self._deadline = time.process_time() + job.setup_seconds
        self._syntax_error: ExceptionReport | None = None  # in the last definition of a required name
        self._errors_by_name: dict[str, ExceptionReport] = {}  # why each name is undefined
        self._definitions: dict[str, Any] = {}  # the last usable value of each required name

    def load_submission(self) -> ExceptionReport | None:
        """Run the main file, and return the error that prevents judging it, if there is one."""
        # The set-up timer counts CPU time, which a sleep never uses up.
        sleep = time.sleep
        time.sleep = lambda seconds: None if self._is_loading else sleep(seconds)
        try:
            self._import_main_module()
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            self.other_load_modes.add(LoadMode.WHOLE)  # the slicer's recursion limit is lower than the compiler's
            return _report_syntax_error(error)
        finally:
            self._is_loading, time.sleep = False, sleep
        if self._syntax_error:
            return self._syntax_error
        for name in self._job.defines:
            if name not in self._definitions:
                missing_name_error = ExceptionReport("NameError", name, (), ErrorKind.MISSING_DEFINITION)
                return self._errors_by_name.get(name) or self._errors_by_name.get("*") or missing_name_error
            if self.namespace.get(name) is not self._definitions[name]:
                self.namespace[name] = self._definitions[name]
                self.other_load_modes |= {LoadMode.WHOLE, LoadMode.EXTENDED}
        return None

    def report_exception(self, error: BaseException) -> ExceptionReport:
        """Describe `error`. For a name that a failed top-level statement left undefined, describe that failure."""
        if isinstance(error, NameError) and type(error.name) is str and error.name in self._errors_by_name:
            return self._errors_by_name[error.name]
        report = build_exception_report(error, locate_cell)
        return replace(report, kind=ErrorKind.TIMEOUT) if isinstance(error, SetupTimeoutError) else report

    def _import_main_module(self) -> None:
        labels = {cell.module or self._main_name: cell.label for cell in self._job.cells}
        finder = SubmissionFinder({self._main_name: ""} | labels, self._execute_module)
        if any(cell.module or cell.import_name for cell in self._job.cells):
            sys.meta_path.insert(0, finder)
            VirtualFiles(self._job.cells).patch_file_functions()
            sys.modules.pop(self._main_name, None)
            importlib.import_module(self._main_name)
        else:  # a single file, which does not need the slower import machinery
            module = sys.modules[self._main_name] = ModuleType(self._main_name)
            finder.exec_module(module)

    def _execute_module(self, module: ModuleType) -> None:
        """Run the top-level statements of `module` that the job's load mode selects."""
        namespace, is_main = vars(module), module.__name__ == self._main_name
        cell_module = "" if is_main else module.__name__
        if is_main:
            self.namespace, sys.argv = namespace, [namespace["__file__"]]
            if self._job.notebook or self._job.load_mode is LoadMode.EXTENDED:
                module.__name__, sys.modules["__main__"] = "__main__", module
        statements = list(self._parse_module(cell_module, namespace["__file__"]))
        compiler_flags = _get_future_flags(statements)
        for statement, is_reported in self._select_statements(statements, cell_module):
            self._run_statement(statement.node, statement.filename, namespace, compiler_flags, is_reported)
            if is_main:
                self._record_definitions()

    def _parse_module(self, cell_module: str, module_path: str) -> Iterator[_Statement]:
        """Yield the statements of the cells whose `module` is `cell_module`, and record their syntax errors."""
        for index, cell in enumerate(self._job.cells):
            if cell.module != cell_module:
                continue
            filename = f"{CELL_FILENAME_PREFIX} {index}>"
            # `inspect` finds a function's source by its filename, and a class's by its module's path.
            linecache.cache[filename] = linecache.cache[module_path] = (
                0,
                None,
                cell.text.splitlines(keepends=True),
                filename,
            )
            nodes, unparsable_blocks = parse_cell(cell.text, filename)
            for block in unparsable_blocks:
                report = self._record_error(_report_syntax_error(block.error), block.names)
                # The last definition counts. In a notebook, as in Jupyter, a cell that cannot run defines nothing.
                line = block.error.lineno or 0
                redefined_names = {node.name for node in nodes if node.lineno > line and isinstance(node, DEFINITIONS)}
                is_script = not (cell_module or self._job.notebook or cell.is_inactive)
                if is_script and not (block.names - redefined_names).isdisjoint(self._job.defines):
                    self._syntax_error = self._syntax_error or report
            for node in nodes:
                if isinstance(node, ast.If) and _is_main_guard(node) and not cell_module:
                    # Opening the guard lets its statements be selected, and fail, one at a time.
                    is_inactive = cell.is_inactive or not self._job.notebook
                    yield from (_Statement(child, filename, is_inactive, is_guarded=True) for child in node.body)
                    if not self._job.notebook and self._job.load_mode is not LoadMode.EXTENDED:
                        yield from (_Statement(child, filename, cell.is_inactive) for child in node.orelse)
                else:
                    yield _Statement(node, filename, cell.is_inactive)

    def _select_statements(self, statements: list[_Statement], cell_module: str) -> Iterator[tuple[_Statement, bool]]:
        """Yield each statement to run, and whether its failure is worth reporting."""
        mode = self._job.load_mode
        # Only the first reply reports skipped statements, so a module that a case imports must not skip any.
        if mode is not LoadMode.SLICED or not self._is_loading:
            yield from ((item, True) for item in statements if mode is LoadMode.EXTENDED or not item.is_inactive)
            return
        other_texts = (cell.text for cell in self._job.cells if cell.module != cell_module)
        required_names = {*self._job.defines, *(word for text in other_texts for word in re.findall(r"\w+", text))}
        nodes = [statement.node for statement in statements]
        guarded_nodes = {statement.node for statement in statements if statement.is_guarded}
        required_indices = set(
            slice_statements(nodes, [NameUsage(node) for node in nodes], required_names, guarded_nodes)
        )
        submission_packages = {cell.module.partition(".")[0] for cell in self._job.cells}
        for index, statement in enumerate(statements):
            is_optional = statement.is_inactive or statement.is_guarded
            is_selected = index in required_indices or (
                not is_optional and is_inert(statement.node, submission_packages)
            )
            if is_selected == statement.is_inactive:
                self.other_load_modes.add(LoadMode.WHOLE)
            if statement.is_inactive:
                self.other_load_modes.add(LoadMode.EXTENDED)
            if is_selected:
                yield statement, index in required_indices

    def _run_statement(
        self, node: ast.stmt, filename: str, namespace: dict[str, Any], compiler_flags: int, is_reported: bool
    ) -> None:
        """Run one statement, and record its failure instead of raising it."""
        if isinstance(node, IMPORTS) and len(node.names) > 1:
            # `import matplotlib, torch` must still import torch.
            for alias in node.names:
                single_import = node.__replace__(names=[alias])
                self._run_statement(single_import, filename, namespace, compiler_flags, is_reported)
            return
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and namespace.get("__doc__"):
            return  # compiled alone, a string would replace the module's docstring
        try:
            code = compile(ast.Module([node], []), filename, "exec", compiler_flags, dont_inherit=True)
        except SyntaxError as error:  # such as `return` outside a function, which the parser accepts
            self._record_error(_report_syntax_error(error), NameUsage(node).binds, is_reported)
            return
        is_timed = self._is_loading and not isinstance(node, IMPORTS) and not is_inert(node)
        try:
            with limit_setup_time(self._deadline) if is_timed else contextlib.nullcontext():
                exec(code, namespace)
        except BaseException as error:
            names = NameUsage(node).binds
            report = self.report_exception(error)
            if type(error) is ImportError:
                # A helper module lacks the name because its own statement failed.
                report = next((self._errors_by_name[name] for name in names if name in self._errors_by_name), report)
            if isinstance(error, SetupTimeoutError):
                self.other_load_modes.add(LoadMode.WHOLE)
            self._record_error(report, names, is_reported)
        if isinstance(node, ast.Try):
            self._run_abandoned_imports(node, filename, namespace)

    def _run_abandoned_imports(self, node: ast.Try, filename: str, namespace: dict[str, Any]) -> None:
        """Run the imports that a `try` block did not reach, typically because a plotting library is unavailable."""
        for child in node.body[1:]:
            if isinstance(child, IMPORTS) and not NameUsage(child).binds <= namespace.keys():
                self.other_load_modes |= {LoadMode.WHOLE, LoadMode.EXTENDED}
                if self._job.load_mode is not LoadMode.WHOLE:
                    self._run_statement(child, filename, namespace, compiler_flags=0, is_reported=False)

    def _record_definitions(self) -> None:
        """Remember the value of each required name, unless a test line has reused the name for something else."""
        for name in self._job.defines:
            if isinstance(value := self.namespace.get(name), LazyImportType):
                with contextlib.suppress(Exception):
                    value = self.namespace[name] = value.resolve()
            # `softmax = nn.Softmax(1)` may be the solution or a test. Only the WHOLE mode takes it as the solution.
            may_be_test = name in self._definitions and self._job.load_mode is not LoadMode.WHOLE
            if callable(value) and not (may_be_test and _may_be_test_object(value)):
                self._definitions[name] = value

    def _record_error(
        self, report: ExceptionReport, names: Collection[str], is_reported: bool = True
    ) -> ExceptionReport:
        if is_reported and len(self.skipped_errors) < MAX_SKIPPED_ERRORS and report not in self.skipped_errors:
            self.skipped_errors.append(report)
        self._errors_by_name.update(dict.fromkeys(names if is_reported else set(names) - {"*"}, report))
        return report


def locate_cell(filename: str) -> int | None:
    """Return the index of the cell that was compiled as `filename`, or None for any other code."""
    match = _CELL_FILENAME.fullmatch(filename)
    return int(match[1]) if match else None


def _report_syntax_error(error: Exception) -> ExceptionReport:
    """Describe an error that the parser or the compiler raised."""
    if isinstance(error, SyntaxError) and (index := locate_cell(error.filename or "")) is not None:
        frames = ((index, error.lineno or 1),)
        return ExceptionReport(type(error).__name__, error.msg[:MAX_TEXT_LENGTH], frames, ErrorKind.SYNTAX)
    return ExceptionReport("SyntaxError", f"the file cannot be parsed: {error}"[:MAX_TEXT_LENGTH], (), ErrorKind.SYNTAX)


def _get_future_flags(statements: list[_Statement]) -> int:
    """Return the compiler flags that `from __future__ import annotations` sets for a whole module."""
    for statement in statements:
        match statement.node:
            case ast.ImportFrom(module="__future__", names=names) if any(a.name == "annotations" for a in names):
                return __future__.annotations.compiler_flag
    return 0


def _is_main_guard(node: ast.If) -> bool:
    match node.test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
    return False


def _may_be_test_object(value: Any) -> bool:
    """Return whether `value` is a callable that tests commonly bind to the solution's name."""
    is_from_torch = str(getattr(value, "__module__", "")).partition(".")[0] == "torch"
    return is_from_torch or isinstance(value, torch.nn.Module | functools.partial)
