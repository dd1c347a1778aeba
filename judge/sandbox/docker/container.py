"""One running container, and the runners inside it."""

import contextlib
import itertools
import logging
import threading
import time
from queue import SimpleQueue

import msgspec
lazy from docker import APIClient
lazy from docker.types import LogConfig

from judge.errors import JudgeError, NoSandboxError
from judge.protocol.messages import MAX_REPLY_BYTES, ResourceLimits
from judge.sandbox.base import Runner, RunnerTerminatedError, TerminationReason
from judge.sandbox.docker.attachment import ContainerAttachment, StandardStream
from judge.sandbox.docker.image import connect_engine, get_image_tag, is_image_built
from judge.sandbox.docker.relay_protocol import RELAY_HEADER, RelayMessageType, encode_relay_message
from judge.sandbox.self_test import run_self_test

CONTAINER_LABEL = "layerjudge.sandbox"

_MEMORY_FRACTION = 0.75  # of the engine's memory; each runner also has its own limit
_MAX_TASKS = 4096  # processes and threads
_ABANDONED_AGE_SECONDS = 600
_CLOSE_TIMEOUT_SECONDS = 5
_STDERR_TAIL_BYTES = 500
_RELAY_PID = 1
_CONTAINER_EXITED = RelayMessageType.TERMINATED, TerminationReason.KILLED_EXTERNALLY.encode()

_logger = logging.getLogger(__name__)


class RelayContainer:
    """A container that runs the relay. A reader thread routes the relay's messages to each runner's queue."""

    def __init__(self, security_options: tuple[str, ...]) -> None:
        with connect_engine() as api:
            if not is_image_built(api):
                raise NoSandboxError(f"The image {get_image_tag()} is not built yet. Run `judge doctor --build-image`.")
            _remove_abandoned_containers(api)
            container_id = _create_container(api, security_options)
            try:
                self.attachment = ContainerAttachment(api, container_id)
                api.start(container_id)
            except BaseException:
                api.remove_container(container_id, force=True)
                raise
        _logger.debug("Started the container %.12s from %s", container_id, get_image_tag())
        self.has_exited = False
        self.last_stderr_line = ""
        self.reply_queues: dict[int, SimpleQueue[tuple[int, bytes]]] = {}
        self.runner_ids = itertools.count()
        self._tested_modules: set[tuple[str, ...]] = set()
        self._self_test_lock = threading.Lock()
        self._reader_thread = threading.Thread(target=self._read_output, name="judge-docker", daemon=True)
        self._reader_thread.start()

    def ensure_self_test_passed(self, modules: tuple[str, ...]) -> None:
        """Run the self-test in a runner that has imported `modules`, unless one has already passed it."""
        if modules not in self._tested_modules:
            with self._self_test_lock:
                if modules not in self._tested_modules:
                    with RelayedRunner(self, modules, ResourceLimits()) as runner:
                        run_self_test(runner, judge_pid=_RELAY_PID)
                    self._tested_modules.add(modules)

    def close(self) -> None:
        """Close the relay's stdin. The relay then exits, and the engine removes the container."""
        self.attachment.shut_down()
        self._reader_thread.join(_CLOSE_TIMEOUT_SECONDS)

    def _read_output(self) -> None:
        """Route the relay's output until the connection ends, then report every runner as killed."""
        stdout, stderr = bytearray(), b""
        try:
            with contextlib.suppress(ConnectionError), contextlib.closing(self.attachment.read_chunks()) as chunks:
                for stream, chunk in chunks:
                    if stream == StandardStream.STDOUT:
                        stdout += chunk
                        self._route_messages(stdout)
                    else:
                        _logger.debug("stderr of the container: %s", chunk.decode(errors="replace").rstrip())
                        stderr = (stderr + chunk)[-_STDERR_TAIL_BYTES:]
        finally:
            self.last_stderr_line = stderr.decode(errors="replace").strip().rpartition("\n")[2]
            self.has_exited = True
            for reply_queue in list(self.reply_queues.values()):
                reply_queue.put(_CONTAINER_EXITED)

    def _route_messages(self, buffer: bytearray) -> None:
        """Move each complete message from the start of `buffer` to its runner's queue."""
        while len(buffer) >= RELAY_HEADER.size:
            message_type, runner_id, size = RELAY_HEADER.unpack_from(buffer)
            if size > MAX_REPLY_BYTES:
                raise ConnectionError(f"a message of {size} bytes exceeds the limit that the relay enforces")
            if len(buffer) < (end := RELAY_HEADER.size + size):
                return
            if reply_queue := self.reply_queues.get(runner_id):
                reply_queue.put((message_type, bytes(buffer[RELAY_HEADER.size : end])))
            del buffer[:end]


class RelayedRunner(Runner):
    """A runner inside `container`."""

    def __init__(self, container: RelayContainer, modules: tuple[str, ...], limits: ResourceLimits) -> None:
        self._container = container
        self._id = next(container.runner_ids)
        self._reply_queue = container.reply_queues[self._id] = SimpleQueue()
        if container.has_exited:
            self._reply_queue.put(_CONTAINER_EXITED)
        # It is sent with the first request, since each write wakes three processes.
        start_body = msgspec.json.encode((modules, limits))
        self._pending_start = encode_relay_message(RelayMessageType.START, self._id, start_body)

    def send_request(self, request: bytes) -> bytes:
        """Send `request` through the relay, and return the reply or raise the error that the relay reports."""
        message = encode_relay_message(RelayMessageType.REQUEST, self._id, request)
        self._container.attachment.write_stdin(self._pending_start + message)
        self._pending_start = b""
        message_type, body = self._reply_queue.get()
        if message_type == RelayMessageType.REPLY:
            return body
        self._reply_queue.put((message_type, body))  # later requests raise the same error
        text = body.decode(errors="replace")
        if message_type == RelayMessageType.TERMINATED and text in TerminationReason:
            raise RunnerTerminatedError(TerminationReason(text))
        if message_type == RelayMessageType.NO_SANDBOX:
            raise NoSandboxError(f"The Docker sandbox does not work inside its container. {text}")
        raise JudgeError(f"{text} If the image lacks a package, run `judge doctor --build-image` with this set.")

    def close(self) -> None:
        """Tell the relay to kill the runner, if it was started."""
        if self._container.reply_queues.pop(self._id, None) and not self._pending_start:
            self._container.attachment.write_stdin(encode_relay_message(RelayMessageType.CLOSE, self._id))


def _create_container(api: APIClient, security_options: tuple[str, ...]) -> str:
    """Create a container with no network, mounts, capabilities or writable files, and return its id."""
    memory_bytes = int(api.info()["MemTotal"] * _MEMORY_FRACTION)
    host_config = api.create_host_config(
        auto_remove=True,
        network_mode="none",
        ipc_mode="none",  # no /dev/shm
        read_only=True,
        cap_drop=["ALL"],
        security_opt=["no-new-privileges", *security_options],
        mem_limit=memory_bytes,
        memswap_limit=memory_bytes,
        pids_limit=_MAX_TASKS,
        init=False,  # a runner could open an init process's copies of the streams through /proc
        log_config=LogConfig(type="none"),  # a log would store every submission's outputs
    )
    # The container is not detached, so the engine closes its stdin when the judge's connection ends.
    container = api.create_container(
        get_image_tag(), stdin_open=True, labels=[CONTAINER_LABEL], host_config=host_config, use_config_proxy=False
    )
    return str(container["Id"])


def _remove_abandoned_containers(api: APIClient) -> None:
    """Remove containers left by a judge that was killed between creating and starting one."""
    for container in api.containers(all=True, filters={"label": CONTAINER_LABEL, "status": "created"}):
        if container["Created"] < time.time() - _ABANDONED_AGE_SECONDS:
            with contextlib.suppress(OSError):  # another judge has removed it
                api.remove_container(container["Id"])
