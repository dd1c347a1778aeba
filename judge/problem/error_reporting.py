"""Converts an exception in an author's code into a `ProblemError` with a file, a line and a spelling suggestion."""

import contextlib
import inspect
import re
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from judge.errors import ProblemError, UsageError, suggest_nearest
from judge.problem import api

# Python exposes these two names only in the exception's message.
_UNEXPECTED_KEYWORD = re.compile(r"([\w.]+)\(\) got an unexpected keyword argument '(\w+)'$")
_MISSING_IMPORT = re.compile(r"cannot import name '(\w+)'")


@contextlib.contextmanager
def report_author_errors(path: Path, root: Path) -> Iterator[None]:
    """Re-raise any exception as a `ProblemError` that names the innermost frame in the set at `root`, or `path`."""
    try:
        yield
    except Exception as error:
        if isinstance(error, ProblemError) and str(error).startswith(str(root)):
            raise
        frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        message = str(error)
        if isinstance(error, SyntaxError):
            frames.append((error.filename or "", error.lineno))
            message = error.msg
        locations = [f"{file}, line {line}" for file, line in frames if file.startswith(str(root / "problems"))]
        prefix = "" if isinstance(error, ProblemError | UsageError) else f"{type(error).__name__}: "
        if suggestion := _suggest_spelling(error):
            message = f"{message}.{suggestion}"
        raise ProblemError(f"{locations[-1] if locations else path}: {prefix}{message}") from error


def _suggest_spelling(error: Exception) -> str:
    """Return a suggestion for the misspelled attribute, import or keyword that caused `error`, or an empty string."""
    if isinstance(error, AttributeError) and error.name:
        return suggest_nearest(error.name, dir(error.obj))
    if isinstance(error, ImportError) and (match := _MISSING_IMPORT.match(str(error))):
        return suggest_nearest(match[1], dir(sys.modules.get(error.name or "")))
    if isinstance(error, TypeError) and (match := _UNEXPECTED_KEYWORD.match(str(error))):
        function: Any = api
        for name in match[1].split("."):
            function = getattr(function, name, None)
        return suggest_nearest(match[2], inspect.signature(function).parameters if callable(function) else ())
    return ""
