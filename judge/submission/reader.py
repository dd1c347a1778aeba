"""Reads a submission from text, bytes or a path."""

import os
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from judge.errors import UsageError
from judge.submission.formats import SourceFormatError, read_source_file
from judge.submission.imports import ImportResolver
from judge.submission.model import MAX_CODE_BYTES, MAX_NOTEBOOK_BYTES, Source, SourceTree, Submission
from judge.submission.notebook import WrittenFiles

_FIRST_READ_BYTES = 2**16


class _DirectoryTree:
    """One directory on disk, as the only child of the tree's root, so that it can be imported as a package."""

    def __init__(self, directory: Path) -> None:
        self.name = directory.name or "root"
        self._directory = directory

    def read_file(self, path: str) -> bytes | None:
        """Return the contents of the file at `path`, or None if there is none."""
        file = self._resolve_path(path)
        return _read_bounded(file) if file and file.is_file() else None

    def list_directory(self, path: str) -> Iterable[str]:
        """Return the names in the directory at `path`, or nothing if there is none."""
        directory = self._resolve_path(path)
        return os.listdir(directory) if directory and directory.is_dir() and os.access(directory, os.R_OK) else ()

    def _resolve_path(self, path: str) -> Path | None:
        top_directory, _, relative_path = path.partition("/")
        if top_directory != self.name or not (candidate := self._directory / relative_path).exists():
            return None
        # A symbolic link could lead to someone else's work, or to a file that a traceback would then quote.
        return candidate if candidate.resolve().is_relative_to(self._directory) else None


def load_submission(source: Source) -> Submission:
    """Return the submission for any kind of `Source`."""
    if isinstance(source, Submission):
        return source
    if isinstance(source, os.PathLike):
        return read_submission_file(Path(source))
    return read_submission(source)


def read_submission_file(path: Path) -> Submission:
    """Read a file and what it imports from its directory, or from the package that contains that directory.

    Raises:
        UsageError: `path` is a directory, or a file cannot be read.
    """
    if path.is_dir():
        raise UsageError(f"{path} is a directory. Name one .py or .ipynb file, or use `judge grade` for a class.")
    root = directory = path.parent.resolve()
    while root != root.parent and (root.parent / "__init__.py").is_file():
        root = root.parent
    tree = _DirectoryTree(root)
    main_path = PurePosixPath(tree.name, *directory.relative_to(root).parts, path.name)
    try:
        return read_submission(_read_bounded(path), path.name, tree, str(main_path))
    except OSError as error:
        raise UsageError(f"Cannot read {error.filename or path}: {error.strerror}.") from None


def read_submission(
    content: str | bytes, name: str = "submission.py", tree: SourceTree | None = None, path: str = ""
) -> Submission:
    """Read a main file and the files that it imports. If that fails, the submission's `read_error` says why.

    Args:
        content: The main file: a script, a notebook or Markdown, whatever `name` says.
        name: The name to show for the main file.
        tree: The upload that contains the main file.
        path: The main file's path in `tree`. By default the file is in the root.
    """
    written_files: WrittenFiles = {}
    try:
        cells, is_notebook = read_source_file(content, name, written_files)
        if not any(cell.text.strip() for cell in cells):
            return Submission(name, read_error=f"{name} contains no code. Check that it was saved.")
        if (tree or written_files) and sum(len(cell.text) for cell in cells) <= MAX_CODE_BYTES:
            cells = ImportResolver(tree, path or PurePosixPath(name).name, written_files).resolve_cells(cells)
    except SourceFormatError as error:
        return Submission(name, read_error=str(error))
    if sum(len(cell.text) for cell in cells) > MAX_CODE_BYTES:
        return Submission(name, read_error=f"{name} has too much code: the limit is {MAX_CODE_BYTES // 10**6} MB.")
    return Submission(name, tuple(cells), is_notebook)


def _read_bounded(path: Path) -> bytes:
    """Read a file, but stop once it is certain to exceed `MAX_NOTEBOOK_BYTES`."""
    with path.open("rb") as file:
        # `read` allocates the requested size, so a small file is not read with the large limit.
        start = file.read(_FIRST_READ_BYTES)
        return start + file.read(MAX_NOTEBOOK_BYTES) if len(start) == _FIRST_READ_BYTES else start
