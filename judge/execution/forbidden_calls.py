"""Detects calls that a problem forbids. It catches shortcuts; it is not a security boundary."""

import functools
import pkgutil
import sys
import traceback
from collections.abc import Callable
from typing import Any

from torch.overrides import TorchFunctionMode

from judge.execution.capture import CELL_FILENAME_PREFIX, Stack


class ForbiddenCallMonitor(TorchFunctionMode):
    """Records the first forbidden call made while it is entered. It never raises, so `except` cannot hide a call.

    A bare name such as "softmax" is an operator, whichever function, method, module or alias reaches it.
    A dotted name such as "torch.optim.SGD" is one Python function or class. It is wrapped before the submission
    is loaded, so that an alias refers to the wrapper.
    """

    def __init__(self, forbidden_names: tuple[str, ...]) -> None:
        self.called_name = ""
        self.call_stack: Stack = []
        self._is_active = False
        self._operators = {name for name in forbidden_names if "." not in name}
        self._restore_callbacks: list[Callable[[], None]] = []
        for name in forbidden_names:
            if "." in name:
                self._install_wrapper(name)

    def __enter__(self) -> ForbiddenCallMonitor:
        self._is_active = True
        if self._operators:
            super().__enter__()
        return self

    def __exit__(self, *exception: Any) -> None:
        self._is_active = False
        if self._operators:
            super().__exit__(*exception)

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = _normalize_operator_name(getattr(func, "__name__", ""))
        if name in self._operators:
            self._record_call(name)
        return func(*args, **(kwargs or {}))

    def remove_wrappers(self) -> None:
        """Restore the functions and classes that the dotted names refer to."""
        while self._restore_callbacks:
            self._restore_callbacks.pop()()

    def _record_call(self, name: str) -> None:
        if not self.called_name:
            self.called_name = name
            self.call_stack = [(frame.f_code, line) for frame, line in traceback.walk_stack(sys._getframe())][::-1]

    def _install_wrapper(self, name: str) -> None:
        """Replace the function called `name`, or the class's constructor, with a wrapper that records calls."""
        owner_name, _, attribute = name.rpartition(".")
        original = pkgutil.resolve_name(name)
        owners = [pkgutil.resolve_name(owner_name), sys.modules.get(original.__module__)]
        if isinstance(original, type):
            owners, attribute, original = [original], "__init__", original.__init__  # type: ignore[misc]

        @functools.wraps(original)
        def record_and_call(*args: Any, **kwargs: Any) -> Any:
            # Libraries call Python's built-ins all the time, so those count only from the submission's own code.
            if self._is_active and (
                not name.startswith("builtins.") or sys._getframe(1).f_code.co_filename.startswith(CELL_FILENAME_PREFIX)
            ):
                self._record_call(name)
            return original(*args, **kwargs)

        for owner in owners:
            if getattr(owner, attribute, None) is original:
                setattr(owner, attribute, record_and_call)
                self._restore_callbacks.append(functools.partial(setattr, owner, attribute, original))


@functools.cache
def _normalize_operator_name(name: str) -> str:
    """Map variants such as "_softmax.default", "special_softmax" and "softmax_" to "softmax"."""
    return name.partition(".")[0].strip("_").removeprefix("special_").removeprefix("native_")
