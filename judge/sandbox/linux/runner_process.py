"""The judge's handle on one forked runner."""

import select
import signal
import socket
import time

import msgspec

from judge.protocol.framing import HEADER_BYTES, encode_frame
from judge.protocol.messages import MAX_REPLY_BYTES, ResourceLimits
from judge.sandbox.base import Runner, RunnerTerminatedError, TerminationReason

MAX_THREADS = 128
_POLL_INTERVAL_SECONDS = 0.02
_WALL_TIME_FACTOR = 60  # bounds the wait for a runner that is runnable but never scheduled
_ACTIVE_STATES = ("R", "D")  # running or runnable, and waiting for the disk
# Indices in /proc/PID/stat, counted from the field after the command name.
_STATE_INDEX = 0
_THREAD_COUNT_INDEX = 17


def is_external_kill(exit_status: int) -> bool:
    """Return whether `exit_status` is a signal that a runner cannot cause with a system call, a timer or a fault."""
    return -exit_status in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP)


class ForkedRunner(Runner):
    """A confined fork of a zygote.

    The kernel limits its CPU time. This class limits its sleep time and thread count by polling /proc. Time in the
    run queue counts toward neither time limit, so machine load does not change a verdict.
    """

    def __init__(self, control_socket: socket.socket, limits: ResourceLimits) -> None:
        self._limits = limits
        self._pid: int | None = None
        self._sleep_seconds = self._wait_seconds = self._seconds_since_poll = 0.0
        self._channel, runner_channel = socket.socketpair()
        self._status_socket, zygote_status_socket = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._channel.setblocking(False)
        with runner_channel, zygote_status_socket:
            descriptors = [runner_channel.fileno(), zygote_status_socket.fileno()]
            try:
                socket.send_fds(control_socket, [msgspec.json.encode(limits)], descriptors)
            except OSError:
                self.close()
                raise RunnerTerminatedError(TerminationReason.KILLED_EXTERNALLY) from None

    def send_request(self, request: bytes) -> bytes:
        """Send `request` and return the reply, enforcing the limits while waiting."""
        try:
            self._send_bytes(encode_frame(request))
            size = int.from_bytes(self._receive_bytes(HEADER_BYTES))
            if size > MAX_REPLY_BYTES:
                raise RunnerTerminatedError(TerminationReason.OVERSIZED_REPLY)
            return self._receive_bytes(size)
        except ConnectionError:
            raise RunnerTerminatedError(self._wait_for_termination()) from None

    def is_alive(self) -> bool:
        """Return whether the channel is open. Valid only before the first request, when readable means closed."""
        return not _create_poller(self._channel, select.POLLIN).poll(0)

    def close(self) -> None:
        """Close the status socket, which makes the zygote kill the runner."""
        self._status_socket.close()
        self._channel.close()

    def _send_bytes(self, data: bytes) -> None:
        remaining = memoryview(data)
        while remaining:
            try:
                remaining = remaining[self._channel.send(remaining, socket.MSG_NOSIGNAL) :]
            except BlockingIOError:
                self._wait_for_event(self._channel, select.POLLOUT)

    def _receive_bytes(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            self._wait_for_event(self._channel, select.POLLIN)
            if not (chunk := self._channel.recv(size - len(data))):
                raise ConnectionError
            data += chunk
        return bytes(data)

    def _wait_for_event(self, connection: socket.socket, event: int) -> None:
        """Wait for `event` on `connection`, and enforce the limits once in each poll interval."""
        poller = _create_poller(connection, event)
        is_ready = False
        while not is_ready:
            start_time = time.monotonic()
            is_ready = bool(poller.poll(_POLL_INTERVAL_SECONDS * 1000))
            # A longer wait means that the judge itself was descheduled, which is not charged to the runner.
            self._seconds_since_poll += min(time.monotonic() - start_time, 2 * _POLL_INTERVAL_SECONDS)
            # Short waits accumulate, so a runner cannot avoid the check by sending a byte in every interval.
            if not is_ready or self._seconds_since_poll >= _POLL_INTERVAL_SECONDS:
                self._enforce_limits()

    def _enforce_limits(self) -> None:
        """Charge the time since the last poll, and raise `RunnerTerminatedError` if a limit is exceeded."""
        elapsed_seconds, self._seconds_since_poll = self._seconds_since_poll, 0.0
        self._wait_seconds += elapsed_seconds
        if self._pid is None and not _create_poller(self._status_socket, select.POLLIN).poll(0):
            return  # not forked yet
        try:
            with open(f"/proc/{self._get_pid()}/stat") as stat_file:
                fields = stat_file.read().rpartition(")")[2].split()
            state, thread_count = fields[_STATE_INDEX], int(fields[_THREAD_COUNT_INDEX])
        except OSError:  # /proc may be mounted with `hidepid`
            state, thread_count = "S", 0
        # A busy zygote may reap an exited runner late. A zombie with other threads is still alive.
        has_exited = state == "Z" and thread_count == 1
        if state not in _ACTIVE_STATES and not has_exited:
            self._sleep_seconds += elapsed_seconds
        if thread_count > MAX_THREADS:
            raise RunnerTerminatedError(TerminationReason.THREAD_LIMIT)
        limit_seconds = self._limits.seconds
        if self._sleep_seconds > limit_seconds or self._wait_seconds > limit_seconds * _WALL_TIME_FACTOR:
            raise RunnerTerminatedError(TerminationReason.WALL_TIME_LIMIT)

    def _get_pid(self) -> int:
        if self._pid is None:
            self._pid = int(self._receive_status())
        return self._pid

    def _receive_status(self) -> bytes:
        try:
            message = self._status_socket.recv(100)
        except ConnectionError:
            message = b""
        if not message:  # the zygote has died, which kills its runners
            raise RunnerTerminatedError(TerminationReason.KILLED_EXTERNALLY)
        return message

    def _wait_for_termination(self) -> TerminationReason:
        """Wait for the runner to exit, and return why. The limits still apply after it closes its channel."""
        self._get_pid()  # the pid precedes the exit status on the socket
        self._wait_for_event(self._status_socket, select.POLLIN)
        exit_status, cpu_seconds = msgspec.json.decode(self._receive_status())
        if exit_status == -signal.SIGXCPU or cpu_seconds >= self._limits.seconds:
            return TerminationReason.CPU_LIMIT
        if is_external_kill(exit_status):
            return TerminationReason.KILLED_EXTERNALLY
        return TerminationReason.from_exit_status(exit_status)


def _create_poller(connection: socket.socket, event: int) -> select.poll:
    poller = select.poll()
    poller.register(connection, event)
    return poller
