"""Length-prefixed frames on a byte stream."""

from typing import IO

HEADER_BYTES = 4


def encode_frame(message: bytes) -> bytes:
    """Prefix `message` with its length."""
    return len(message).to_bytes(HEADER_BYTES) + message


def read_frame(stream: IO[bytes]) -> bytes:
    """Return the next message, or `b""` at the end of the stream. The length is unbounded: the writer is trusted."""
    return stream.read(int.from_bytes(stream.read(HEADER_BYTES)))
