"""Captures what a submission prints and raises, within fixed size limits."""

import io
import opcode
import traceback
from collections.abc import Callable, Iterable
from types import CodeType
from typing import Any

from judge.protocol.messages import MAX_PRINTED_LENGTH, MAX_TRACEBACK_FRAMES, ErrorKind, ExceptionReport, Frames
from judge.protocol.outputs import MAX_TEXT_LENGTH
from judge.util.text import replace_surrogates

CELL_FILENAME_PREFIX = "<submission"  # starts the filename under which a runner compiles each cell

_MAX_TYPE_NAME_LENGTH = 100
_TORCH_ALLOCATION_ERRORS = ("[enforce fail at alloc_cpu.cpp", "std::bad_alloc")

type Stack = list[tuple[CodeType, int]]
"""The code object and line number of each frame, outermost first."""

type CellLocator = Callable[[str], int | None]
"""Maps a code object's filename to the index of the submission's cell, or to None for library code."""


class BoundedOutputBuffer(io.StringIO):
    """A text stream that keeps the first `MAX_PRINTED_LENGTH` characters and discards the rest."""

    def write(self, text: str) -> int:
        """Append `text` if the buffer has room, and report all of it as written."""
        if self.tell() <= MAX_PRINTED_LENGTH:
            super().write(text[: MAX_PRINTED_LENGTH + 1])
        return len(text)

    def take_text(self) -> str:
        """Return the buffered text and clear the buffer."""
        if not self.tell():
            return ""
        text = replace_surrogates(self.getvalue())
        self.seek(0)
        self.truncate()
        return text if len(text) <= MAX_PRINTED_LENGTH else f"{text[:MAX_PRINTED_LENGTH]}\n[output truncated]"

    def close(self) -> None:
        """Do nothing, so that the stream stays open for the next case."""

    def reconfigure(self, **_: Any) -> None:
        """Ignore the call. Scripts written on Windows often set the encoding of `sys.stdout`."""

    @property
    def encoding(self) -> str:  # type: ignore[override]
        """The encoding that a real standard stream would report."""
        return "utf-8"

    @property
    def buffer(self) -> io.BytesIO:
        """A binary stream whose contents are discarded."""
        return io.BytesIO()


def locate_frames(stack: Iterable[tuple[CodeType, int]], locate_cell: CellLocator) -> Frames:
    """Return the innermost frames of `stack` that belong to the submission."""
    frames = [(index, line or 1) for code, line in stack if (index := locate_cell(code.co_filename)) is not None]
    return tuple(frames[-MAX_TRACEBACK_FRAMES:])


def build_exception_report(error: BaseException, locate_cell: CellLocator) -> ExceptionReport:
    """Describe an exception that running code raised."""
    try:
        message = replace_surrogates(str(error))[:MAX_TEXT_LENGTH]
    except BaseException:  # `__str__` is the submission's code
        message = ""
    stack = ((frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__))
    kind = ErrorKind.OUT_OF_MEMORY if is_out_of_memory(error) else ErrorKind.ORDINARY
    name = type(error).__name__[:_MAX_TYPE_NAME_LENGTH]
    return ExceptionReport(name, message, locate_frames(stack, locate_cell), kind)


def is_out_of_memory(error: BaseException) -> bool:
    """Return whether `error` reports a failed allocation, as opposed to a `raise` statement that resembles one."""
    # torch has no exception type for a failed CPU allocation.
    message = error.args[0] if type(error) is RuntimeError and error.args else None
    if not isinstance(error, MemoryError) and not (
        type(message) is str and message.startswith(_TORCH_ALLOCATION_ERRORS)
    ):
        return False
    innermost = error.__traceback__
    while innermost and innermost.tb_next:
        innermost = innermost.tb_next
    return not innermost or opcode.opname[innermost.tb_frame.f_code.co_code[innermost.tb_lasti]] != "RAISE_VARARGS"
