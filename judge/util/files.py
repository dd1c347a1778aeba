"""Atomic file writes and reproducible zip archives."""

import contextlib
import io
import os
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
lazy import zipfile

_UNIX_SYSTEM = 3  # the zip format's `create_system` value under which file modes are honored


@contextlib.contextmanager
def create_staging_directory(parent: Path) -> Iterator[Path]:
    """Yield a hidden temporary directory in `parent`, so that a rename from it into `parent` is atomic."""
    with tempfile.TemporaryDirectory(prefix=".layerjudge-", dir=parent) as directory:
        yield Path(directory)


def write_atomically(path: Path, content: bytes, *, mode: int = 0o666) -> None:
    """Replace `path` with `content`. A crash or a full disk leaves the previous file, or none.

    The umask applies to `mode`. An `OSError` names `path`, not the temporary file.
    """
    try:
        with create_staging_directory(path.parent) as directory:
            staged_path = directory / path.name
            staged_path.touch(mode)
            with staged_path.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            staged_path.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def create_zip(files: Mapping[str, bytes]) -> bytes:
    """Return a zip of `files`, identical for identical input. A file that starts with `#!` is executable."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = _UNIX_SYSTEM
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            writer.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return archive.getvalue()
