"""Stores API tokens by origin, so that a token is sent only to the site that issued it."""

from pathlib import Path

import msgspec

from judge.config import get_data_directory
from judge.errors import UnsupportedFormatError, UsageError
from judge.util.files import write_atomically

_CREDENTIALS_FORMAT = 1


class _CredentialsHeader(msgspec.Struct, frozen=True):
    """The field of `logins.json` that every format has."""

    format: int = _CREDENTIALS_FORMAT


class _CredentialsFile(_CredentialsHeader, frozen=True):
    """The content of `logins.json`."""

    tokens: dict[str, str] = {}


def load_token(origin: str) -> str | None:
    """Return the token stored for `origin`, or None."""
    return _read_tokens().get(origin)


def save_token(origin: str, token: str) -> None:
    """Store `token` for `origin`, in a file that only its owner can read."""
    content = msgspec.json.encode(_CredentialsFile(tokens=_read_tokens() | {origin: token}))
    path = _get_credentials_path()
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    write_atomically(path, content, mode=0o600)


def _read_tokens() -> dict[str, str]:
    path = _get_credentials_path()
    try:
        content = path.read_bytes()
        if (file_format := msgspec.json.decode(content, type=_CredentialsHeader).format) > _CREDENTIALS_FORMAT:
            raise UnsupportedFormatError(str(path), file_format, _CREDENTIALS_FORMAT)
        return msgspec.json.decode(content, type=_CredentialsFile).tokens
    except FileNotFoundError:
        return {}
    except msgspec.DecodeError, UnicodeError:
        raise UsageError(f"{path} is corrupt. Delete it, and run `judge login` again.") from None


def _get_credentials_path() -> Path:
    return get_data_directory() / "logins.json"
