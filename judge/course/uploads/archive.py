"""Lists the files in a directory, a zip or a tar archive. Nothing is extracted, so no name can lead to the disk."""

import contextlib
import functools
import importlib
import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import IO
lazy import tarfile

from msgspec import Struct
from msgspec.structs import replace

from judge.errors import UsageError

MAX_DOWNLOAD_FILES = 1_000_000
MAX_DOWNLOAD_TAR_BYTES = 1_000_000_000  # a tar archive has no index, so it is decompressed into memory
MAX_UPLOAD_FILES = 10_000
MAX_UPLOAD_BYTES = 200_000_000
MAX_ARCHIVE_DEPTH = 3

_IGNORED_NAMES = {"__MACOSX", "__pycache__", "site-packages", "node_modules", "Thumbs.db", "desktop.ini"}
# Canvas renames a second hw.tar.gz to hw.tar-1.gz. A .pth.tar file is a checkpoint.
_TAR_NAME = re.compile(r"(?i)(?<!\.pth)\.(tar|tgz|tar(-[\w-]{1,36})?\.(gz|bz2|xz))$")
_DECOMPRESSION_MODULES = {b"\x1f\x8b": "gzip", b"BZ": "bz2", b"\xfd7": "lzma"}  # by the first two bytes

type FileLoader = Callable[[int], bytes]
"""Returns at most the given number of bytes from the start of a file."""


class UnreadableFileError(Exception):
    """A file cannot be read. The message is a sentence that names it."""


class UploadedFile(Struct, frozen=True):
    """A file in a download. A directory is listed with an empty last component, since it may represent a student."""

    path: tuple[str, ...]
    load: FileLoader = bytes
    version: int = 0  # orders the files of one upload, if the LMS numbers them
    original_name: str = ""  # of `path[0]`, before the LMS made it unique
    is_repository: bool = False  # a directory that contains `.git`

    @property
    def name(self) -> str:
        """The path, joined with slashes."""
        return "/".join(self.path)

    @property
    def original_path(self) -> tuple[str, ...]:
        """The path that the student gave the file."""
        return (self.original_name, *self.path[1:]) if self.original_name else self.path

    @property
    def suffix(self) -> str:
        """The file name's extension, in lower case."""
        return os.path.splitext(self.path[-1])[1].lower()

    @property
    def is_directory(self) -> bool:
        """Whether this entry is a directory."""
        return not self.path[-1]

    @property
    def is_archive(self) -> bool:
        """Whether the name is that of a zip or a tar archive."""
        return self.suffix == ".zip" or bool(_TAR_NAME.search(self.path[-1]))

    def read(self, max_bytes: int) -> bytes:
        """Return at most `max_bytes` bytes, or raise `UnreadableFileError`."""
        try:
            return self.load(max_bytes)
        except Exception as error:  # zipfile raises a dozen exception types for corrupt data
            reason = error.strerror if isinstance(error, OSError) and error.strerror else str(error) or "it is corrupt"
            raise UnreadableFileError(f"{self.name} cannot be read: {reason}.") from None


class ReadBudget:
    """Bounds the bytes read from one upload, which stops a decompression bomb."""

    def __init__(self) -> None:
        self._remaining_bytes = MAX_UPLOAD_BYTES

    def read(self, file: UploadedFile, max_bytes: int = MAX_UPLOAD_BYTES) -> bytes:
        """Return at most `max_bytes + 1` bytes, so that the caller can detect a longer file."""
        content = file.read(min(max_bytes, max(self._remaining_bytes, 0)) + 1)
        self._remaining_bytes -= len(content)
        if self._remaining_bytes < 0:
            raise UnreadableFileError(
                f"{file.name} exceeds the upload's total limit of {MAX_UPLOAD_BYTES // 10**6} MB."
            )
        return content


@contextlib.contextmanager
def open_files(source: Path, excluded_paths: Collection[Path] = ()) -> Iterator[list[UploadedFile]]:
    """Yield the files in the directory or archive `source`, sorted by path, without hidden files and caches."""
    with contextlib.ExitStack() as stack:
        try:
            if source.is_dir():
                files = _list_directory(source.resolve(), {str(path.resolve()) for path in excluded_paths})
            elif _TAR_NAME.search(source.name):
                files = _list_tar(_decompress_download(stack.enter_context(source.open("rb"))))
            else:
                files = _list_zip(stack.enter_context(_open_zip(source)))
        except Exception as error:
            if isinstance(error, OSError) and error.strerror:
                raise UsageError(f"Cannot read {error.filename or source}: {error.strerror}.") from None
            reason = str(error).partition("\n")[0]
            raise UsageError(f"{source} is not a directory, an intact archive or JSON Lines: {reason}.") from None
        yield sorted(files, key=lambda file: file.path)


def wrap_file(path: Path) -> UploadedFile:
    """Return the file at `path` as an `UploadedFile`."""
    return UploadedFile((path.name,), functools.partial(_load_file, str(path)))


def expand_archives(files: Iterable[UploadedFile]) -> tuple[list[UploadedFile], list[str]]:
    """Return one upload's files with each archive replaced by its members, and a message for each that failed."""
    expanded_files, errors, budget = [], [], ReadBudget()
    queue = [(file, 0) for file in files if not file.is_directory]
    for file, depth in queue:
        if len(queue) > MAX_UPLOAD_FILES:
            return [], [f"The upload has more than {MAX_UPLOAD_FILES:,} files."]
        if not file.is_archive:
            expanded_files.append(file)
            continue
        try:
            if depth == MAX_ARCHIVE_DEPTH:
                raise UnreadableFileError(f"{file.name} is nested in more than {MAX_ARCHIVE_DEPTH} archives.")
            members = _list_nested_archive(file, budget)
        except UnreadableFileError as error:
            errors.append(str(error))
        except Exception:
            errors.append(f"{file.name} is a corrupt archive.")
        else:
            members = [member for member in members if not member.is_directory]
            queue += [(replace(file, path=file.path + member.path, load=member.load), depth + 1) for member in members]
    return expanded_files, errors


def _list_nested_archive(file: UploadedFile, budget: ReadBudget) -> list[UploadedFile]:
    stream = io.BytesIO(budget.read(file))
    if file.suffix == ".zip":
        return _list_zip(_open_zip(stream))
    return _list_tar(budget.read(replace(file, load=functools.partial(_decompress_stream, stream))))


def _open_zip(source: Path | IO[bytes]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source, metadata_encoding="utf-8")  # macOS writes UTF-8 without setting the flag
    except UnicodeDecodeError:
        return zipfile.ZipFile(source)


def _list_zip(archive: zipfile.ZipFile) -> list[UploadedFile]:
    return _list_members(
        (member.filename, functools.partial(_load_zip_member, archive, member)) for member in archive.filelist
    )


def _load_zip_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, max_bytes: int) -> bytes:
    if member.flag_bits & 1:
        raise ValueError("it is encrypted")
    # With the other methods, zipfile decompresses without bound however few bytes are requested.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("its compression method is not Deflate")
    with archive.open(member) as stream:
        return stream.read(max_bytes)


def _decompress_stream(stream: IO[bytes], max_bytes: int) -> bytes:
    """Return at most `max_bytes` decompressed bytes. `tarfile` would read a forged header of any size."""
    module_name = _DECOMPRESSION_MODULES.get(stream.read(2))
    stream.seek(0)
    return (importlib.import_module(module_name).open(stream) if module_name else stream).read(max_bytes)


def _decompress_download(stream: IO[bytes]) -> bytes:
    content = _decompress_stream(stream, MAX_DOWNLOAD_TAR_BYTES + 1)
    if len(content) > MAX_DOWNLOAD_TAR_BYTES:
        raise ValueError(f"it holds more than {MAX_DOWNLOAD_TAR_BYTES // 10**6:,} MB. Extract it first")
    return content


def _list_tar(content: bytes) -> list[UploadedFile]:
    with tarfile.open(fileobj=io.BytesIO(content), mode="r:", encoding="utf-8") as archive:
        return _list_members(
            (member.name + ("/" if member.isdir() else ""), functools.partial(_load_tar_member, content, member))
            for member in archive
        )


def _load_tar_member(content: bytes, member: tarfile.TarInfo, max_bytes: int) -> bytes:
    if not member.isfile() or member.issparse():
        raise ValueError("it is a link, or not a regular file")
    return content[member.offset_data : member.offset_data + min(member.size, max_bytes)]


def _list_members(members: Iterable[tuple[str, FileLoader]]) -> list[UploadedFile]:
    """Convert an archive's names and loaders to files, dropping `..` components and ignored names."""
    files, repositories = [], set()
    for count, (member_name, load) in enumerate(members, 1):
        _check_file_count(count)
        *directories, name = re.split(r"[/\\]", _normalize_name(member_name))
        path = (*(directory for directory in directories if directory.strip(".")), name)
        if ".git" in path:
            repositories.add((*path[: path.index(".git")], ""))
        elif any(path) and not any(map(_is_ignored, path)):
            files.append(UploadedFile(path, load))
    visible_repositories = (path for path in repositories if any(path) and not any(map(_is_ignored, path)))
    return files + [UploadedFile(path, is_repository=True) for path in visible_repositories]


def _list_directory(root: Path, excluded_paths: set[str]) -> list[UploadedFile]:
    """Walk `root` without following links, which could lead to a reference or to another student's work."""
    files: list[UploadedFile] = []
    queue: list[tuple[str, tuple[str, ...]]] = [(str(root), ())]
    for directory, parents in queue:
        try:
            with os.scandir(directory) as iterator:
                entries = {entry.name: entry for entry in iterator}
        except OSError as error:
            if not parents:
                raise
            files.append(UploadedFile((*parents, "*.py"), functools.partial(_raise_error, error.strerror or "")))
            continue
        if parents and ".layerjudge" in entries:  # the output directory of an earlier run
            continue
        if parents:
            files.append(UploadedFile((*parents, ""), is_repository=".git" in entries))
        for name, entry in entries.items():
            if _is_ignored(name) or entry.path in excluded_paths:
                continue
            path = (*parents, _normalize_name(name))
            if entry.is_dir(follow_symlinks=False):
                queue.append((entry.path, path))
            elif entry.is_file(follow_symlinks=False):
                files.append(UploadedFile(path, functools.partial(_load_file, entry.path)))
            else:
                files.append(UploadedFile(path, functools.partial(_raise_error, "it is a link, or not a regular file")))
        _check_file_count(len(files))
    return files


def _check_file_count(file_count: int) -> None:
    if file_count > MAX_DOWNLOAD_FILES:
        raise ValueError(f"it holds more than {MAX_DOWNLOAD_FILES:,} files")


def _load_file(path: str, max_bytes: int) -> bytes:
    with open(path, "rb") as stream:
        return stream.read(min(max_bytes, os.fstat(stream.fileno()).st_size))


def _raise_error(reason: str, _max_bytes: int) -> bytes:
    raise ValueError(reason)


def _is_ignored(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _IGNORED_NAMES


def _normalize_name(name: str) -> str:
    """Return `name` in NFC, with undecodable bytes as escape sequences."""
    if name.isascii():
        return name
    return unicodedata.normalize("NFC", name.encode(errors="surrogateescape").decode(errors="backslashreplace"))
