"""Text sanitizing and decoding."""

import re

lazy from charset_normalizer import from_bytes

# C0 and C1 controls except tab and newline, bidirectional overrides, and lone surrogates.
_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def escape_control_characters(text: str) -> str:
    """Replace each character that a terminal would interpret with its escape sequence."""
    return _CONTROL_CHARACTER.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def remove_control_characters(text: str) -> str:
    """Delete the characters that `escape_control_characters` escapes."""
    return _CONTROL_CHARACTER.sub("", text)


def replace_surrogates(text: str) -> str:
    """Replace lone surrogates, which UTF-8 cannot encode, with question marks."""
    return text.encode(errors="replace").decode()


def decode_text(content: str | bytes) -> str | None:
    """Return `content` as text with LF line endings and no byte order mark, or None if it is binary."""
    text = replace_surrogates(content) if isinstance(content, str) else from_bytes(content).best()
    if text is None or "\0" in str(text):
        return None
    return str(text).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
