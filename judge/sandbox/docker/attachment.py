"""A connection to a container's standard streams, over any of the Docker SDK's transports."""

import contextlib
import enum
import logging
import socket
import struct
import threading
from collections.abc import Generator
from typing import Any

lazy from docker import APIClient

_CHUNK_HEADER = struct.Struct("!BxxxI")  # the engine's multiplexing header: stream number and chunk size

_logger = logging.getLogger(__name__)


class StandardStream(enum.IntEnum):
    """A stream number in the engine's multiplexing header."""

    STDOUT = 1
    STDERR = 2


class ContainerAttachment:
    """Writes to a container's stdin, and reads its stdout and stderr.

    The transports share no exception type. A socket raises `OSError`; a Windows named pipe raises `pywintypes.error`,
    or `RuntimeError` once it is closed. Any exception from the transport therefore means that the connection ended.
    """

    def __init__(self, api: APIClient, container_id: str) -> None:
        # The HTTP response owns the connection and must be closed too. A `requests` hook is the public way to get it.
        self._responses: list[Any] = []
        api.hooks["response"].append(hook := lambda response, **_: self._responses.append(response))
        try:
            connection: Any = api.attach_socket(container_id, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
        finally:
            api.hooks["response"].remove(hook)
        # For a Unix or plain TCP socket, the SDK returns a read-only file object.
        if isinstance(connection, socket.SocketIO):
            connection = socket.socket(fileno=socket.dup(connection.fileno()))
        connection.settimeout(None)
        self._connection = connection
        self._write_lock = threading.Lock()

    def write_stdin(self, data: bytes) -> None:
        """Send `data`. If the connection has ended, `read_chunks` reports that by returning."""
        with self._write_lock, contextlib.suppress(Exception):
            self._connection.sendall(data)

    def read_chunks(self) -> Generator[tuple[int, bytes]]:
        """Yield each stream number and chunk of output until the connection ends, then release the connection."""
        try:
            with self._connection.makefile("rb") as reader:
                while len(header := reader.read(_CHUNK_HEADER.size)) == _CHUNK_HEADER.size:
                    stream, size = _CHUNK_HEADER.unpack(header)
                    yield stream, reader.read(size)
        except Exception as error:
            _logger.debug("The connection to the container ended: %r", error)
        finally:
            self.shut_down()
            for response in self._responses:
                with contextlib.suppress(Exception):
                    response.close()

    def shut_down(self) -> None:
        """End the connection, which closes the container's stdin and makes `read_chunks` return."""
        with contextlib.suppress(Exception):
            self._connection.shutdown(socket.SHUT_RDWR)
        with contextlib.suppress(Exception):
            self._connection.close()
