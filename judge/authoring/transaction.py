"""All-or-nothing changes to the files of a problem set."""

import contextlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from judge.errors import JudgeError
from judge.util.files import create_staging_directory


def apply_file_changes(root: Path, files: Mapping[Path, bytes], removed_paths: Iterable[Path] = ()) -> None:
    """Remove `removed_paths` and create `files`, all under `root`. On any error, restore the previous state.

    Every file is written to a staging directory before any is moved, so a full disk fails before the set changes.

    Raises:
        JudgeError: A file system operation failed.
    """
    try:
        with contextlib.ExitStack() as directory_rollback:
            _create_directories(root, directory_rollback)
            with create_staging_directory(root) as staging_directory, contextlib.ExitStack() as rollback:
                # A directory becomes a problem when it has a problem.toml. Moving those last covers a killed process.
                paths = sorted(files, key=lambda path: path.name == "problem.toml")
                for index, path in enumerate(paths):
                    _write_and_sync(staging_directory / f"new-{index}", files[path])
                for index, path in enumerate(removed_paths):
                    _move_path(path, staging_directory / f"removed-{index}", rollback)
                for index, path in enumerate(paths):
                    _create_directories(path.parent, rollback)
                    _move_path(staging_directory / f"new-{index}", path, rollback)
                rollback.pop_all()
            directory_rollback.pop_all()
    except OSError as error:
        raise JudgeError(f"Cannot write to {root}: {error.strerror or error}. Nothing was changed.") from None


def _write_and_sync(path: Path, content: bytes) -> None:
    """Write `content` and flush it to disk, since some file systems report a full disk only then."""
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _create_directories(directory: Path, rollback: contextlib.ExitStack) -> None:
    """Create `directory` and its missing parents, and register their removal with `rollback`."""
    for path in reversed((directory, *directory.parents)):
        if not path.exists():
            path.mkdir()
            rollback.callback(path.rmdir)


def _move_path(source: Path, destination: Path, rollback: contextlib.ExitStack) -> None:
    """Move `source`, and register the reverse move with `rollback`."""
    source.move(destination)
    rollback.callback(destination.move, source)
