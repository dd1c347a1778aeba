"""The secret seed from which an assignment's hidden cases are drawn."""

import re
import secrets
from pathlib import Path

from judge.errors import UnsupportedFormatError, UsageError
from judge.util.files import write_atomically

_SEED_FORMAT = 1
_SEED_LINE = re.compile(rb"seed-1 ([0-9a-f]{32})\s*$")
_FORMAT_PREFIX = re.compile(rb"seed-(\d{1,9}) ")


def get_seed_path(assignment_path: Path) -> Path:
    """Return the path of the seed file that belongs to an assignment file."""
    return assignment_path.with_suffix(".seed")


def load_seed(path: Path) -> int:
    """Return the seed in `path`. Raise `UsageError` if the file is missing, damaged or of a later format."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read the secret seed {path}: {error.strerror}.") from None
    if match := _SEED_LINE.search(content):
        return int(match[1], 16)
    if (match := _FORMAT_PREFIX.match(content)) and int(match[1]) > _SEED_FORMAT:
        raise UnsupportedFormatError(str(path), int(match[1]), _SEED_FORMAT)
    raise UsageError(f"The secret seed {path} is damaged. Restore it from a backup.")


def load_or_create_seed(path: Path) -> int:
    """Return the seed in `path`. If there is none, first create one that only its owner can read."""
    try:
        if not path.exists():
            write_atomically(path, f"seed-{_SEED_FORMAT} {secrets.token_hex(16)}\n".encode(), mode=0o600)
    except OSError as error:
        raise UsageError(f"Cannot write the secret seed to {path}: {error.strerror}.") from None
    return load_seed(path)


def load_assignment_seed(assignment_path: Path) -> int:
    """Return the seed that belongs to an assignment file, creating it on first use."""
    return load_or_create_seed(get_seed_path(assignment_path))
