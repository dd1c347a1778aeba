"""Lets a submission read and list its own modules as files, although they exist only in memory."""

import _io
import builtins
import contextlib
import io
import itertools
import operator
import os
import posixpath
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from judge.protocol.messages import Cell
from judge.runner.module_finder import get_virtual_path


class _DirectoryEntry(NamedTuple):
    """The part of `os.DirEntry` that `glob` and `pathlib` use."""

    name: str
    path: str

    def is_file(self, follow_symlinks: bool = True) -> bool:
        return self.name.endswith(".py")

    def is_dir(self, follow_symlinks: bool = True) -> bool:
        return not self.is_file()

    def is_symlink(self) -> bool:
        return False


class _DirectoryEntries(list[_DirectoryEntry], contextlib.AbstractContextManager[Any]):
    """An iterable that is also a context manager, as the result of `os.scandir` is."""

    def __exit__(self, *_: object) -> None:
        """Release nothing: the entries are in memory."""


class VirtualFiles:
    """The source files of a submission's helper modules."""

    def __init__(self, cells: Iterable[Cell]) -> None:
        self._sources: dict[str, str] = {}
        for cell in cells:
            if cell.module and not cell.is_inactive:
                path = get_virtual_path(cell.module) + ("/__init__.py" if cell.label.endswith("__init__.py") else ".py")
                self._sources[path] = self._sources.get(path, "") + cell.text + "\n"

    def patch_file_functions(self) -> None:
        """Make the functions that open files and list directories fall back to these files."""
        if self._sources:
            builtins.open = io.open = _add_fallback(io.open, self._open_file)
            _io.open_code = io.open_code = _add_fallback(io.open_code, lambda path: self._open_file(path, "rb"))
            os.listdir = _add_fallback(os.listdir, self._list_directory)
            os.scandir = _add_fallback(os.scandir, self._scan_directory)

    def _open_file(self, path: str, mode: str = "r", *_args: Any, **_kwargs: Any) -> io.IOBase | None:
        """Open the source with the same file name as `path` that shares the most trailing components with it."""

        def count_common_components(candidate: str) -> int:
            matches = map(operator.eq, reversed(candidate.split("/")), reversed(path.split("/")), strict=False)
            return sum(itertools.takewhile(bool, matches))

        best_path = max(self._sources, key=count_common_components)
        if not count_common_components(best_path) or set(mode) - set("rbt"):
            return None
        source = self._sources[best_path]
        return io.BytesIO(source.encode()) if "b" in mode else io.StringIO(source)

    def _list_directory(self, path: str) -> list[str] | None:
        prefix = posixpath.normpath(path) + "/"
        children = {file.removeprefix(prefix).partition("/")[0] for file in self._sources if file.startswith(prefix)}
        return sorted(children) or None

    def _scan_directory(self, path: str) -> _DirectoryEntries | None:
        names = self._list_directory(path) or ()
        return _DirectoryEntries(_DirectoryEntry(name, posixpath.join(path, name)) for name in names) or None


def _add_fallback(function: Any, fallback: Callable[..., Any]) -> Any:
    """Wrap `function` so that an `OSError` for a path calls `fallback`, and is raised only if that returns None."""

    def call_with_fallback(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except OSError:
            if args and isinstance(args[0], str | os.PathLike):
                result = fallback(os.fsdecode(args[0]).replace("\\", "/"), *args[1:], **kwargs)
                if result is not None:
                    return result
            raise

    return call_with_fallback
