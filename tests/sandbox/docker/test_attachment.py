"""The Docker back end on the SDK's Windows named pipe class, with the Win32 calls emulated on a socket pair."""

import importlib.util
import socket
import struct
import sys
import threading
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from judge.protocol.messages import ResourceLimits
from judge.sandbox.base import RunnerTerminatedError, TerminationReason
from judge.sandbox.docker import container
from judge.sandbox.docker.container import RelayContainer, RelayedRunner
from judge.sandbox.docker.relay_protocol import RelayMessageType, encode_relay_message
from tests.support.polling import wait_until

docker = pytest.importorskip("docker")
pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")


class Win32Error(Exception):
    """Like `pywintypes.error`, this is not an `OSError`."""


def read_pipe(handle, buffer, overlapped):
    overlapped.byte_count = handle.socket.recv_into(buffer)
    if not overlapped.byte_count:
        raise Win32Error(109, "ReadFile", "The pipe has been ended.")
    return 0, buffer


def write_pipe(handle, data, overlapped):
    try:
        overlapped.byte_count = handle.socket.send(data)
    except OSError:
        raise Win32Error(232, "WriteFile", "The pipe is being closed.") from None


def load_pipe_class(monkeypatch):
    """Import the SDK's `NpipeSocket` against fake Win32 modules."""
    win32file = SimpleNamespace(
        ReadFile=read_pipe, WriteFile=write_pipe, GetOverlappedResult=lambda _, overlapped, __: overlapped.byte_count
    )
    monkeypatch.setitem(sys.modules, "win32file", win32file)
    monkeypatch.setitem(sys.modules, "pywintypes", SimpleNamespace(OVERLAPPED=SimpleNamespace))
    for name in "win32api", "win32event", "win32pipe":
        monkeypatch.setitem(sys.modules, name, MagicMock())
    spec = importlib.util.spec_from_file_location("npipe", Path(docker.__file__).parent / "transport/npipesocket.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.NpipeSocket


@pytest.fixture
def piped_container(monkeypatch):
    """A `RelayContainer` attached through a named pipe, and the engine's end of that pipe."""
    client_socket, engine_socket = socket.socketpair()
    handle = SimpleNamespace(socket=client_socket, Close=lambda: client_socket.shutdown(socket.SHUT_RDWR))
    connect_engine = MagicMock()
    api = connect_engine.return_value.__enter__.return_value
    api.attach_socket.return_value = load_pipe_class(monkeypatch)(handle)
    monkeypatch.setattr(container, "connect_engine", connect_engine)
    with client_socket, engine_socket:
        yield RelayContainer(()), engine_socket


def assert_runner_is_killed(relay_container):
    with RelayedRunner(relay_container, (), ResourceLimits()) as runner, pytest.raises(RunnerTerminatedError) as raised:
        runner.send_request(b"request")
    assert raised.value.reason is TerminationReason.KILLED_EXTERNALLY


def test_close_is_idempotent_and_stops_reader_thread(piped_container):
    relay_container, engine_socket = piped_container
    runner = RelayedRunner(relay_container, (), ResourceLimits())
    reply = encode_relay_message(RelayMessageType.REPLY, 0, b"reply")
    engine_socket.sendall(struct.pack("!BxxxI", 1, len(reply)) + reply)
    assert runner.send_request(b"request") == b"reply"
    relay_container.close()
    relay_container.close()
    runner.close()
    assert relay_container._reader_thread not in threading.enumerate()
    assert_runner_is_killed(relay_container)


def test_ended_pipe_is_reported_as_container_exit(piped_container):
    relay_container, engine_socket = piped_container
    engine_socket.sendall(struct.pack("!BxxxI", 2, 11) + b"first\nlast\n")
    engine_socket.close()
    assert wait_until(lambda: relay_container.has_exited)
    assert relay_container.last_stderr_line == "last"
    assert_runner_is_killed(relay_container)
    relay_container.close()
