"""Writes a problem's starter file."""

from pathlib import Path

from judge.errors import UsageError
from judge.util.files import write_atomically


def write_starter(path: Path, content: str) -> None:
    """Create `path` with `content`. It never replaces a file, and a full disk leaves no partial one."""
    if path.exists(follow_symlinks=False):
        raise UsageError(f"{path} already exists and was not changed. Rename or delete it to start again.")
    write_atomically(path, content.encode())
