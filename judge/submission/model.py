"""A submission's source files."""

import os
from collections.abc import Iterable
from typing import Protocol

from msgspec import Struct, field

from judge.protocol.messages import Cell

MAX_CODE_BYTES = 1_000_000
MAX_NOTEBOOK_BYTES = 100_000_000  # including its outputs
MAX_IMPORTED_FILES = 50


class Submission(Struct, frozen=True):
    """A main file and the modules that it imports. This is a stored format.

    Attributes:
        name: The main file's name.
        cells: The source code of every file.
        notebook: Whether the main file is a Jupyter notebook.
        read_error: The reason why the submission cannot be judged, or an empty string.
    """

    name: str
    cells: tuple[Cell, ...] = ()
    notebook: bool = False
    read_error: str = field(default="", name="fault")  # the stored name

    @property
    def text(self) -> str:
        """The main file's code, without the modules that it imports."""
        return "\n\n".join(cell.text for cell in self.cells if not cell.module)


class SourceTree(Protocol):
    """The files of one learner's upload. Paths are POSIX paths from its root, which is the empty string."""

    def read_file(self, path: str) -> bytes | None:
        """Return the contents of the file at `path`, or None if there is none."""

    def list_directory(self, path: str) -> Iterable[str]:
        """Return the names of the files and directories in `path`, or nothing if it is not a directory."""


Source = str | bytes | os.PathLike[str] | Submission
"""Source code or a notebook's JSON, as text or bytes; or the path of a file, as a `Path`."""
