"""Limits what a submission can import, so that a verdict does not depend on what else is installed."""

import builtins
import importlib
import importlib.util
import os
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from judge.execution.capture import CELL_FILENAME_PREFIX
from judge.protocol.messages import COMPILER_MODULES, DEFAULT_PACKAGES, EXIT_NEEDS_COMPILER, Job

# torch requires the last two, so every installation has them.
_ALWAYS_AVAILABLE = sys.stdlib_module_names | {
    *DEFAULT_PACKAGES,
    "__main__",
    "submission",
    "sympy",
    "typing_extensions",
}


class AllowListFinder:
    """Wraps Python's finders, and hides every top-level package that is not in the standard library.

    The permitted third-party packages were imported before confinement, so they need no finder.
    """

    find_distributions = staticmethod(PathFinder.find_distributions)  # for importlib.metadata

    def __init__(self, finders: Sequence[Any]) -> None:
        self._finders = finders

    def find_spec(self, name: str, path: Any = None, target: ModuleType | None = None) -> ModuleSpec | None:
        """Return the spec of a standard module, or of a submodule of a loaded package."""
        if name in COMPILER_MODULES:
            # The judge retries from a zygote that has these modules, so importing them costs the submission no time.
            os._exit(EXIT_NEEDS_COMPILER)
        if path is None and name not in sys.stdlib_module_names and not name.startswith("_sysconfigdata"):
            return None
        return next(filter(None, (finder.find_spec(name, path, target) for finder in self._finders)), None)


def restrict_imports(job: Job) -> None:
    """Permit the standard library, the default packages, `job.packages` and the submission's own modules."""
    sys.meta_path = [AllowListFinder(sys.meta_path)]
    packages = {name.partition(".")[0] for name in job.packages}
    submission_packages = {(cell.module or cell.import_name).partition(".")[0] for cell in job.cells}
    for name in submission_packages - packages - _ALWAYS_AVAILABLE:
        sys.modules.pop(name, None)

    # torch imports some optional packages if they are installed. They are in sys.modules, where no finder is asked.
    def is_hidden(name: str) -> bool:
        package = name.partition(".")[0]
        return package not in _ALWAYS_AVAILABLE and package not in packages and package not in submission_packages

    builtins.__import__ = _guard_import(builtins.__import__, is_hidden, _raise_not_found)
    importlib.import_module = _guard_import(importlib.import_module, is_hidden, _raise_not_found)
    importlib.util.find_spec = _guard_import(importlib.util.find_spec, is_hidden, lambda name: None)


def _guard_import(function: Any, is_hidden: Callable[[str], bool], reject: Callable[[str], None]) -> Any:
    """Wrap `function` so that the submission's absolute imports of a hidden package go to `reject`."""

    def import_if_permitted(name: str, *args: Any, **kwargs: Any) -> Any:
        if sys._getframe(1).f_code.co_filename.startswith(CELL_FILENAME_PREFIX):
            is_relative = name.startswith(".") or (args[3] if len(args) > 3 else kwargs.get("level"))
            if not is_relative and is_hidden(name):
                return reject(name)
        return function(name, *args, **kwargs)

    return import_if_permitted


def _raise_not_found(name: str) -> None:
    package = name.partition(".")[0]
    raise ModuleNotFoundError(f"No module named {package!r} is available to submissions", name=package)
