"""A sandboxed judge for PyTorch exercises that names the mistake."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = ["Judge", "JudgeError", "Result", "UsageError", "check", "hint", "progress", "show", "solution", "submit"]

# Each public name is imported on first use, so that `import judge` costs nothing. A submodule of the same name would
# replace it.
_HOMES = {
    "Judge": "judge.engine.judge",
    "JudgeError": "judge.errors",
    "Result": "judge.results.model",
    "UsageError": "judge.errors",
    "submit": "judge.engine.judge",
    **dict.fromkeys(("check", "hint", "progress", "show", "solution"), "judge.notebook.api"),
}

if TYPE_CHECKING:
    from judge.engine.judge import Judge, submit
    from judge.errors import JudgeError, UsageError
    from judge.notebook.api import check, hint, progress, show, solution
    from judge.results.model import Result
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'judge' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
