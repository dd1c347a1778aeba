"""The list of adapters, and the detection of the one that fits a download or a roster."""

import contextlib
import itertools
import pkgutil
from collections.abc import Collection, Iterator
from datetime import tzinfo
from pathlib import Path

from msgspec.structs import replace

from judge.course.assignment.model import Assignment
from judge.course.lms.base import DownloadSource, LmsAdapter
from judge.course.students.roster import Roster, find_identity_columns
from judge.course.students.table import Table, read_table
from judge.course.uploads.archive import expand_archives, open_files, wrap_file
from judge.course.uploads.model import Download
from judge.errors import UsageError, suggest_nearest

MAX_ROSTER_BYTES = 50_000_000

# In order of detection: distinctive file names first. The last one accepts anything.
_ADAPTER_CLASSES = (
    "judge.course.lms.moodle:MoodleAdapter",
    "judge.course.lms.brightspace:BrightspaceAdapter",
    "judge.course.lms.blackboard:BlackboardAdapter",
    "judge.course.lms.gradescope:GradescopeAdapter",
    "judge.course.lms.canvas:CanvasAdapter",
    "judge.course.lms.nbgrader:NbgraderAdapter",
    "judge.course.lms.github:GitHubClassroomAdapter",
    "judge.course.lms.jsonl:JsonLinesAdapter",
    "judge.course.lms.plain:PlainAdapter",
)
ADAPTERS: dict[str, LmsAdapter] = {cls.name: cls() for cls in map(pkgutil.resolve_name, _ADAPTER_CLASSES)}

_FALLBACK_ADAPTER = list(ADAPTERS.values())[-1]
_RECOGNIZED_HEADER_SCORE = 10  # more than any count of identity columns


def get_adapter(name: str) -> LmsAdapter:
    """Return the adapter called `name`, or raise `UsageError`."""
    if adapter := ADAPTERS.get(name.strip().lower()):
        return adapter
    raise UsageError(f"Unknown format {name!r}.{suggest_nearest(name, ADAPTERS)} The formats: {', '.join(ADAPTERS)}.")


def load_roster(path: Path) -> Roster:
    """Read the roster at `path`. See `read_roster`."""
    try:
        with path.open("rb") as stream:
            return read_roster(stream.read(MAX_ROSTER_BYTES + 1), str(path))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None


def read_roster(content: bytes, file_name: str = "The roster") -> Roster:
    """Parse a plain list or an LMS's export, as CSV or .xlsx. On any bytes, return a roster or raise `UsageError`."""
    if len(content) > MAX_ROSTER_BYTES:
        raise UsageError(f"{file_name} is larger than the limit of {MAX_ROSTER_BYTES // 10**6} MB.")
    try:
        table = read_table(content, _score_header)
        roster = (_find_roster_adapter(table) or _FALLBACK_ADAPTER).read_roster(table)
    except ValueError as error:
        raise UsageError(f"{file_name}: {error}.") from None
    texts = itertools.chain((student.name for student in roster.students), table.header) if table.is_cp1252 else ()
    if accented := list(itertools.islice((repr(text) for text in texts if not text.isascii()), 3)):
        note = f"{file_name} is not Unicode, so it was read as Windows-1252. If {' or '.join(accented)} is misspelled"
        return replace(roster, notes=(f"{note}, save it as CSV UTF-8.",))
    return roster


def _find_roster_adapter(table: Table) -> LmsAdapter | None:
    return next((adapter for adapter in ADAPTERS.values() if adapter.recognizes_roster(table)), None)


def _score_header(table: Table) -> int:
    return len(find_identity_columns(table)) + (_RECOGNIZED_HEADER_SCORE if _find_roster_adapter(table) else 0)


@contextlib.contextmanager
def open_download(
    path: Path,
    *,
    format_name: str | None = None,
    roster: Roster | None = None,
    assignment: Assignment | None = None,
    zone: tzinfo | None = None,
    excluded_paths: Collection[Path] = (),
) -> Iterator[tuple[LmsAdapter, Download]]:
    """Yield the adapter that reads `path`, and the download. Its files are readable until the context exits.

    Args:
        path: A directory, an archive, or a single file such as JSON Lines.
        format_name: The adapter to use. By default it is detected.
        roster: The class list, which may complete or disambiguate the download.
        assignment: The assignment file, if there is one.
        zone: The time zone of the download's times, if it is not the assignment's.
        excluded_paths: Paths under `path` that belong to no student.

    Raises:
        UsageError: `path` is unreadable, holds no submissions, or is not in the format named.
    """
    candidates = [get_adapter(format_name)] if format_name else list(ADAPTERS.values())
    file_adapters = [
        adapter
        for adapter in candidates
        if adapter.file_suffixes and (format_name or path.suffix.lower() in adapter.file_suffixes) and not path.is_dir()
    ]
    with contextlib.nullcontext([wrap_file(path)]) if file_adapters else open_files(path, excluded_paths) as files:
        source = DownloadSource(
            path.resolve().name, files, not path.is_dir(), bool(format_name), roster, assignment, zone
        )
        adapter, download = _read_download(source, file_adapters or [a for a in candidates if not a.file_suffixes])
        if not (adapter and download and any(not f.is_directory for upload in download.uploads for f in upload.files)):
            raise UsageError(
                f"{path} holds no submissions" + (f" in the format {format_name}." if format_name else ".")
            )
        if adapter is _FALLBACK_ADAPTER and not format_name:
            _reject_nested_downloads(download, path)
        yield adapter, download


def _read_download(source: DownloadSource, adapters: list[LmsAdapter]) -> tuple[LmsAdapter | None, Download | None]:
    for adapter in adapters:
        if download := adapter.read_download(source):
            return adapter, download
    return None, None


def _reject_nested_downloads(download: Download, path: Path) -> None:
    """Raise `UsageError` if every apparent student is really a whole download, such as one section's zip."""
    adapters = [adapter for adapter in ADAPTERS.values() if not adapter.file_suffixes][:-1]
    uploads = [upload for upload in download.uploads if not upload.is_optional]
    for upload in uploads:
        files, _ = expand_archives(upload.files)
        _, nested_download = _read_download(DownloadSource(upload.student.id, files), adapters)
        if not nested_download or len(nested_download.uploads) < 2:
            return
    if names := ", ".join(upload.student.id for upload in uploads[:5]):
        raise UsageError(f"{path} holds whole downloads, not students' uploads: {names}. Grade each one separately.")
