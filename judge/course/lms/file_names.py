"""Helpers for adapters that recognize a download by its file names."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from judge.course.lms.base import DownloadSource
from judge.course.uploads.archive import UnreadableFileError, UploadedFile
from judge.util.text import decode_text

INSTRUCTOR_FILE = re.compile(
    r"(?i)(readme|index|license|requirements)(\.\w+)?|.*\.(csv|tsv|xlsx|toml|ya?ml|md|seed|jsonl)"
)
"""Matches the files that an instructor or an LMS keeps beside the students' uploads."""

_MAX_NAME_LENGTH = 500  # bounds regular expression backtracking
_MAX_METADATA_BYTES = 2000


class MatchedEntry(Struct, frozen=True):
    """A file or directory whose name matches an LMS's pattern, and its files under the student's own names."""

    match: re.Match[str]
    files: list[UploadedFile]


def match_entries(source: DownloadSource, pattern: re.Pattern[str]) -> tuple[list[MatchedEntry], list[str]]:
    """Return the entries of one directory that match `pattern`, and the names of the files outside them.

    The pattern's `file` group captures the student's own file name, if the entry's name includes one. Unless the
    format is forced, nothing is returned if most entries do not match, since a student's file can match by chance.
    """
    entries_by_parent: defaultdict[tuple[str, ...], dict[str, MatchedEntry]] = defaultdict(dict)
    file_parents = []
    for file in source.files:
        parent = None
        for depth, name in enumerate(file.path):
            if len(name) < _MAX_NAME_LENGTH and (match := pattern.fullmatch(name)):
                parent, inner_path = file.path[:depth], file.path[depth + 1 :]
                entry = entries_by_parent[parent].setdefault(name, MatchedEntry(match, []))
                if path := (match["file"], *inner_path) if match["file"] else inner_path:
                    entry.files.append(UploadedFile(path, file.load))
                break
        if not file.is_directory and (parent is not None or not INSTRUCTOR_FILE.fullmatch(file.path[-1])):
            file_parents.append((file, parent))
    if not entries_by_parent:
        return [], []
    root = max(entries_by_parent, key=lambda parent: len(entries_by_parent[parent]))
    entries = list(entries_by_parent[root].values())
    unmatched_files = [file for file, parent in file_parents if parent != root]
    unmatched_entries = {file.path[: len(root) + 1] for file in unmatched_files if file.path[: len(root)] == root}
    if not source.is_forced and (len(unmatched_entries) > len(entries) or has_code_outside(unmatched_files, root)):
        return [], []
    return entries, [file.name for file in unmatched_files]


def has_code_outside(files: Iterable[UploadedFile], directory: tuple[str, ...]) -> bool:
    """Return whether other code shows `directory` to be one student's. A single file may be the instructor's."""
    outside = (file for file in files if file.path[: len(directory)] != directory)
    return sum(file.suffix in (".py", ".ipynb") or file.is_archive for file in outside) > 1


def list_common_prefixes(names: Iterable[str], separator: str) -> list[str]:
    """Return each run of whole words that all `names` start with, shortest first. The last word is never included."""
    columns = zip(*(name.split(separator)[:-1] for name in names), strict=False)
    words = [column[0] for column in itertools.takewhile(lambda column: len(set(column)) == 1, columns)]
    return [separator.join(words[:count]) for count in range(1, len(words) + 1)]


def read_metadata_text(file: UploadedFile | None) -> str:
    """Return the start of a small text file that an LMS wrote, or "" if it is absent or unreadable."""
    try:
        return (decode_text(file.read(_MAX_METADATA_BYTES)) or "") if file else ""
    except UnreadableFileError:
        return ""
