"""The import hook that serves a submission's own modules from memory."""

import sys
from collections.abc import Callable, Iterator
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_VIRTUAL_DIRECTORY = "/submission"  # for `__file__` and `__path__`; nothing exists there


class SubmissionFinder:
    """A finder and loader for `sys.meta_path`."""

    def __init__(self, labels: dict[str, str], execute_module: Callable[[ModuleType], None]) -> None:
        """`labels` maps the dotted name of each module to the name of its file."""
        self._execute_module = execute_module
        self._is_package = {name: label.endswith("__init__.py") for name, label in labels.items()}
        for name in labels:
            while name := name.rpartition(".")[0]:
                self._is_package[name] = True

    def find_spec(self, name: str, path: Any = None, target: ModuleType | None = None) -> ModuleSpec | None:
        """Return the spec of one of the submission's modules or packages."""
        if name not in self._is_package:
            return None
        spec = ModuleSpec(name, self)  # type: ignore[arg-type]
        if self._is_package[name]:
            directory = get_virtual_path(name)
            spec.submodule_search_locations = [directory]
            sys.path_importer_cache[directory] = _PackageDirectory(name, self._is_package)
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        """Use the default module creation."""

    def exec_module(self, module: ModuleType) -> None:
        """Set the module's `__file__` and run its code."""
        name = module.__name__
        module.__file__ = get_virtual_path(name) + ("/__init__.py" if self._is_package[name] else ".py")
        self._execute_module(module)


class _PackageDirectory:
    """The path entry finder of a package, which lets `pkgutil.iter_modules` list its modules."""

    def __init__(self, package: str, is_package: dict[str, bool]) -> None:
        self._package = package
        self._is_package = is_package

    def find_spec(self, name: str, target: ModuleType | None = None) -> None:
        """Find nothing: `SubmissionFinder` comes first, and has every module."""

    def iter_modules(self, prefix: str = "") -> Iterator[tuple[str, bool]]:
        """Yield the name of each module in the package, and whether it is a package."""
        for name, is_package in sorted(self._is_package.items()):
            parent, _, basename = name.rpartition(".")
            if parent == self._package:
                yield prefix + basename, is_package


def get_virtual_path(module_name: str) -> str:
    """Return the path of a module, without its suffix."""
    return f"{_VIRTUAL_DIRECTORY}/{module_name.replace('.', '/')}"
