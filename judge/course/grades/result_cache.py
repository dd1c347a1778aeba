"""The output directory as a cache of results. Results are appended at once; other files are replaced atomically."""

import csv
import os
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Self

import filelock
import msgspec
from msgspec import Struct
from msgspec.structs import replace

from judge.course.assignment.seed import load_or_create_seed
from judge.course.grades.model import GradeStatus, round_points
from judge.course.grades.records import (
    METADATA_DIRECTORY,
    OTHER_RESULTS_FILE,
    RESULTS_FILE,
    STATE_FILE,
    STATE_FORMAT,
    DirectoryState,
    StoredGrade,
    StudentRecord,
    encode_records,
)
from judge.errors import UnsupportedFormatError, UsageError
from judge.results.model import RECORD_FORMAT

_GRADES_FILE = "grades.csv"
OUTPUT_FILE_NAMES = (
    *(RESULTS_FILE, OTHER_RESULTS_FILE, STATE_FILE),
    *(_GRADES_FILE, "gradebook.csv", "feedback.zip", "report.html"),
)

# A directory that holds only these is as good as empty.
_IGNORED_NAMES = frozenset(
    (".DS_Store", ".gitignore", ".gitkeep", "Thumbs.db", "desktop.ini", "lost+found", "secret.seed")
)
_RECORD_PREFIX = f'{{"format":{RECORD_FORMAT},"problem":"'.encode()
_MAX_RECORD_BYTES = 50_000_000
_LEGACY_KEPT_NOTE = "The earlier mark is kept."  # in grades.csv, where release 0.1.0 alone recorded a kept grade
_DECODE_ERRORS = (msgspec.DecodeError, ValueError, RecursionError)


class _FormatHeader(Struct):
    """The one field that every version of a record and of the state has."""

    format: int = 1


def check_output_directory(directory: Path) -> None:
    """Raise `UsageError` if `directory` holds files that `judge grade` did not write. Nothing is changed."""
    try:
        if not directory.exists() or (directory / METADATA_DIRECTORY).is_dir() or _has_result_files(directory):
            return
        names = sorted(set(os.listdir(directory)) - _IGNORED_NAMES)
    except OSError as error:
        raise UsageError(f"Cannot write to {directory}: {error.strerror}.") from None
    if names:
        raise UsageError(
            f"{directory} holds files that `judge grade` did not write, such as {names[0]!r}. "
            "Give --out a new or empty directory."
        )


def _has_result_files(directory: Path) -> bool:
    """Return whether `directory` is an output directory that was copied without its hidden files."""
    if not all((directory / name).is_file() for name in (RESULTS_FILE, _GRADES_FILE, "report.html")):
        return False
    with (directory / RESULTS_FILE).open("rb") as file:
        return _decode_record(file.readline(_MAX_RECORD_BYTES), directory / RESULTS_FILE) is not None


def _check_format(content: bytes, supported_format: int, subject: str) -> None:
    """Raise `UnsupportedFormatError` if `content` is a JSON object of a later format."""
    try:
        actual_format = msgspec.json.decode(content, type=_FormatHeader).format
    except _DECODE_ERRORS:
        return
    if actual_format > supported_format:
        raise UnsupportedFormatError(subject, actual_format, supported_format)


def _decode_record(line: bytes, path: Path) -> StudentRecord | None:
    """Return the record in `line` of `path`, or None if it holds something else."""
    if not line.startswith(_RECORD_PREFIX):
        _check_format(line, RECORD_FORMAT, f"A record in {path}")
    try:
        return msgspec.json.decode(line, type=StudentRecord)
    except _DECODE_ERRORS:
        return None


class ResultCache:
    """An open output directory. It is locked against other runs until the `with` block ends."""

    def __init__(self, directory: Path) -> None:
        check_output_directory(directory)
        self.directory = directory
        self._lock = filelock.FileLock(directory / METADATA_DIRECTORY / "lock", timeout=0)
        try:
            (directory / METADATA_DIRECTORY).mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
        except filelock.Timeout:
            raise UsageError(f"Another run is writing to {directory}. Wait for it, or choose another --out.") from None
        except OSError as error:
            raise UsageError(f"Cannot write to {directory}: {error.strerror}.") from None
        self._journal_descriptor: int | None = None
        # By problem id and submission digest, then by cache key from oldest to newest.
        self._records: dict[tuple[str, str], dict[str, StudentRecord]] = {}
        try:
            self._state = self._load_state()
            self._load_records(OTHER_RESULTS_FILE)
            self._published_results = self._load_records(RESULTS_FILE)
        except BaseException:
            self._lock.release()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close_journal()
        self._lock.release()

    def load_seed(self, path: Path, problems: Collection[str]) -> int:
        """Return the seed in `path`, creating it only if none of `problems` was judged in this directory before."""
        if not path.exists() and any(problem in problems for problem, _ in self._records):
            raise UsageError(
                f"{self.directory} holds earlier results, but the secret seed {path} is missing, so a regrade would "
                "use other hidden cases. Restore the seed of the earlier run, or start again with a new --out."
            )
        return load_or_create_seed(path)

    def load_previous_grades(self, problems: Collection[str]) -> dict[str, StoredGrade]:
        """Return the last run's grades by student id, or none if that run graded none of `problems`."""
        if not self._state or set(problems).isdisjoint(self._state.problems):
            return {}
        kept_ids = self._find_legacy_kept_ids()
        return {
            student_id: replace(
                grade,
                total=grade.total and round_points(grade.total),
                out_of=round_points(grade.out_of),
                is_kept=grade.is_kept or (student_id in kept_ids and grade.status is not GradeStatus.JUDGE_ERROR),
            )
            for student_id, grade in self._state.students.items()
        }

    def find_record(self, problem: str, submission_digest: str, cache_key: str | None = None) -> StudentRecord | None:
        """Return the cached record of `cache_key`, or by default the newest. It is never a judge error."""
        records_by_key = self._records.get((problem, submission_digest), {})
        return records_by_key.get(cache_key) if cache_key else next(reversed(records_by_key.values()), None)

    def append_record(self, record: StudentRecord) -> None:
        """Append `record` to `results.jsonl` at once, so that an interrupted run can resume."""
        try:
            if self._journal_descriptor is None:
                self._journal_descriptor = self._open_journal()
            remaining = encode_records([record])
            while remaining:
                remaining = remaining[os.write(self._journal_descriptor, remaining) :]
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self.directory / RESULTS_FILE)) from None

    def publish(self, files: Mapping[str, bytes], changes_csv: bytes = b"") -> Path | None:
        """Replace the last run's outputs with `files`, by name. Nothing is replaced until all are on disk.

        Returns:
            The new directory under `history/` that holds the replaced files and `changes_csv`, if there are any.
        """
        self._close_journal()
        feedback_names = [f"feedback/{path.name}" for path in self.directory.glob("feedback/*.txt")]
        names = {*OUTPUT_FILE_NAMES, *feedback_names, *files}
        old_files = {name: content for name in names if (content := self._read_file(name)) is not None}
        changed_files = {name: content for name, content in files.items() if old_files.get(name) != content}
        history_files = self._select_history_files(old_files, files) | (
            {"moved.csv": changes_csv} if changes_csv else {}
        )

        staging_directory = self.directory / METADATA_DIRECTORY / "draft"
        shutil.rmtree(staging_directory, ignore_errors=True)
        try:
            _write_files(staging_directory / "new", changed_files)
            _write_files(staging_directory / "old", history_files)
            for parent in {os.path.dirname(name) for name in changed_files}:
                (self.directory / parent).mkdir(exist_ok=True)
            history_directory = self._move_to_history(staging_directory / "old") if history_files else None
            # In this order, an interrupted run leaves the next one every result and the grades to compare with.
            for name in sorted(changed_files, key=lambda name: (name == STATE_FILE, name == RESULTS_FILE)):
                os.replace(f"{staging_directory}/new/{name}", f"{self.directory}/{name}")
            for name in old_files.keys() - files.keys():
                (self.directory / name).unlink()
        finally:
            shutil.rmtree(staging_directory, ignore_errors=True)
        return history_directory

    def _select_history_files(self, old_files: dict[str, bytes], new_files: Mapping[str, bytes]) -> dict[str, bytes]:
        """Return the old files whose content would be lost, with the grades and results that belong to them."""
        old_files = old_files | {RESULTS_FILE: self._published_results, STATE_FILE: b""}
        replaced_names = [name for name, content in old_files.items() if content and content != new_files.get(name)]
        names = [*replaced_names, RESULTS_FILE, _GRADES_FILE] if replaced_names else []
        return {name: old_files[name] for name in names if old_files.get(name)}

    def _move_to_history(self, source_directory: Path) -> Path:
        history_root = self.directory / "history"
        history_root.mkdir(exist_ok=True)
        last_number = max((int(path.name) for path in history_root.iterdir() if path.name.isdecimal()), default=0)
        return source_directory.rename(history_root / str(last_number + 1))

    def _open_journal(self) -> int:
        """Open `results.jsonl` for appending, positioned at the start of a line."""
        content = self._read_file(RESULTS_FILE) or b""
        last_line = content.rpartition(b"\n")[2]
        flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
        descriptor = os.open(self.directory / RESULTS_FILE, flags, 0o666)
        if _is_truncated_record(last_line):
            os.ftruncate(descriptor, len(content) - len(last_line))
        elif last_line:
            os.write(descriptor, b"\n")
        return descriptor

    def _close_journal(self) -> None:
        if self._journal_descriptor is not None:
            os.close(self._journal_descriptor)
            self._journal_descriptor = None

    def _read_file(self, name: str) -> bytes | None:
        try:
            with open(f"{self.directory}/{name}", "rb") as file:
                return file.read()
        except FileNotFoundError:
            return None

    def _load_state(self) -> DirectoryState | None:
        """Return the state that the last finished run left, if there was one."""
        if (content := self._read_file(STATE_FILE)) is None:
            return None
        _check_format(content, STATE_FORMAT, f"The output directory {self.directory}")
        try:
            return msgspec.json.decode(content, type=DirectoryState)
        except _DECODE_ERRORS:
            raise UsageError(
                f"{self.directory / STATE_FILE} is damaged. Restore it, or delete it to forget the last run's "
                "grades, including any that --keep-higher kept."
            ) from None

    def _load_records(self, name: str) -> bytes:
        """Index the records of the file `name`. Return its content without what an unfinished run appended."""
        published_lines, path = [], self.directory / name
        for line in (self._read_file(name) or b"").splitlines(keepends=True):
            record = _decode_record(line, path)
            if record.status if record else not _is_truncated_record(line):
                published_lines.append(line)
            if record and record.verdict != "judge_error":
                self._records.setdefault((record.problem, record.files), {})[record.edition] = record
        return b"".join(published_lines)

    def _find_legacy_kept_ids(self) -> set[str | None]:
        """Return the ids of the students whose grade release 0.1.0 kept."""
        text = (self._read_file(_GRADES_FILE) or b"").decode("utf-8-sig", errors="replace")
        if _LEGACY_KEPT_NOTE not in text:
            return set()
        rows = csv.DictReader(text.splitlines(keepends=True))
        return {row.get("student") for row in rows if (row.get("notes") or "").endswith(_LEGACY_KEPT_NOTE)}


def _is_truncated_record(line: bytes) -> bool:
    """Return whether `line` is the start of a record whose write was interrupted."""
    if not line or line.endswith(b"\n") or not _RECORD_PREFIX.startswith(line[: len(_RECORD_PREFIX)]):
        return False
    try:
        msgspec.json.decode(line, type=_FormatHeader)
    except _DECODE_ERRORS:
        return True
    return False


def _write_files(directory: Path, files: Mapping[str, bytes]) -> None:
    """Write `files` under `directory`. Feedback files are not synced to disk, since the others regenerate them."""
    for parent in {os.path.dirname(name) for name in files}:
        (directory / parent).mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        with open(f"{directory}/{name}", "wb") as file:
            file.write(content)
            if not name.startswith("feedback/"):
                file.flush()
                os.fsync(file.fileno())
