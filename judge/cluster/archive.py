"""The files of a problem set, for a machine that shares no file system with this one."""

from collections.abc import Iterator
from pathlib import Path

from judge.errors import UsageError
from judge.problem.problem_set import ProblemSet

MAX_SET_BYTES = 200_000_000


def read_set_files(problem_set: ProblemSet) -> dict[str, bytes]:
    """Return every problem and reference by relative path, since problems share modules. Examples are omitted."""
    root = problem_set.root
    paths = [*_walk_files(root / "problems"), *_walk_files(root / "reference")]
    if sum(path.stat().st_size for path in paths) > MAX_SET_BYTES:
        raise UsageError(f"{root} is too large to send: the limit is {MAX_SET_BYTES // 10**6} MB.")
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def _walk_files(directory: Path, ancestors: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yield the files under `directory`, except caches and hidden files. Follow symbolic links, but not cycles."""
    if (resolved_path := directory.resolve()) in ancestors:
        return
    for path in sorted(directory.glob("*")):
        if not path.name.startswith((".", "__pycache__")):
            yield from [path] if path.is_file() else _walk_files(path, (*ancestors, resolved_path))
