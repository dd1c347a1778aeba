"""Detects each save of a submission.

It polls file metadata, because file system events are not delivered on Windows drives under WSL, on network drives or
on many container mounts. Polling also handles symbolic links and editors that save by renaming.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from judge.errors import UsageError
from judge.submission.model import Submission
from judge.submission.reader import read_submission_file

_POLL_INTERVAL_SECONDS = 0.01
_INCOMPLETE_SAVE_TIMEOUT_SECONDS = 1.0  # many editors leave the file missing or empty in the middle of a save


class _FileSignature(NamedTuple):
    """The metadata that changes when a file is saved."""

    inode: int
    size: int
    modified_ns: int


type _Snapshot = dict[Path, _FileSignature | None]


def watch_submission(path: Path, warn: Callable[[str], None]) -> Iterator[Submission]:
    """Yield the submission at `path` now, and again whenever it or a file that it imports is written."""
    previous_snapshot: _Snapshot = {}
    while True:
        snapshot = _wait_for_stable_change([path, *previous_snapshot], previous_snapshot)
        submission, read_error = None, ""
        try:
            submission = read_submission_file(path)
        except UsageError as error:
            read_error = str(error)
        is_file_missing = any(signature and not snapshot[file] for file, signature in previous_snapshot.items())
        may_be_incomplete = not submission or submission.read_error or is_file_missing
        if _take_snapshot(snapshot) != snapshot or (may_be_incomplete and _wait_for_change(snapshot)):
            continue
        previous_snapshot = snapshot
        if not submission:
            warn(read_error)
            continue
        # A cell from an imported or %run file is labeled with its relative path. Other labels name no file.
        dependencies = _take_snapshot(path.parent / cell.label for cell in submission.cells)
        previous_snapshot = {file: signature for file, signature in dependencies.items() if signature} | snapshot
        yield submission


def _wait_for_stable_change(paths: list[Path], previous_snapshot: _Snapshot) -> _Snapshot:
    """Poll until the snapshot differs from `previous_snapshot` and is equal in two consecutive polls."""
    last_poll = None
    while (snapshot := _take_snapshot(paths)) == previous_snapshot or snapshot != last_poll:
        last_poll = snapshot
        time.sleep(_POLL_INTERVAL_SECONDS)
    return snapshot


def _wait_for_change(snapshot: _Snapshot) -> bool:
    """Return whether a file of `snapshot` changes before the timeout for an incomplete save."""
    deadline = time.monotonic() + _INCOMPLETE_SAVE_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        time.sleep(_POLL_INTERVAL_SECONDS)
        if _take_snapshot(snapshot) != snapshot:
            return True
    return False


def _take_snapshot(paths: Iterable[Path]) -> _Snapshot:
    """Return the signature of each path, or None for one that cannot be read."""
    snapshot: _Snapshot = dict.fromkeys(paths)
    for path in snapshot:
        try:
            status = path.stat()
        except OSError:
            continue
        snapshot[path] = _FileSignature(status.st_ino, status.st_size, status.st_mtime_ns)
    return snapshot
