"""The container's main process. It runs the native back end for a judge that is attached to its standard streams.

    judge --(attached streams)--> relay --> zygote --(fork)--> runner
                                    |                            |
                                    +-- one channel per runner --+

Submissions pass through the relay, from which no runner is forked, and never through the zygote. When stdin closes,
however the judge ended, the relay exits and the kernel kills every other process in the container.
"""

import os
import sys
import threading
from queue import SimpleQueue
from typing import NoReturn

import msgspec

from judge.errors import JudgeError, NoSandboxError
from judge.protocol.messages import ResourceLimits
from judge.sandbox.base import RunnerTerminatedError, Sandbox
from judge.sandbox.docker.relay_protocol import RELAY_HEADER, RelayMessageType, encode_relay_message
from judge.sandbox.linux.backend import NativeSandbox
from judge.sandbox.linux.confinement import set_undumpable
from judge.sandbox.linux.policy import LandlockFallback


class _Relay:
    """Forwards messages between the standard streams and the runners of `sandbox`."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._stdout_lock = threading.Lock()

    def serve_until_eof(self) -> None:
        """Dispatch each message to its runner's thread, so that a slow runner blocks no other."""
        request_queues: dict[int, SimpleQueue[bytes | None]] = {}
        while len(header := sys.stdin.buffer.read(RELAY_HEADER.size)) == RELAY_HEADER.size:
            message_type, runner_id, size = RELAY_HEADER.unpack(header)
            body = sys.stdin.buffer.read(size)
            if message_type == RelayMessageType.START:
                request_queues[runner_id] = SimpleQueue()
                threading.Thread(target=self._serve_runner, args=(runner_id, body, request_queues[runner_id])).start()
            elif message_type == RelayMessageType.REQUEST:
                request_queues[runner_id].put(body)
            else:
                request_queues.pop(runner_id).put(None)

    def _serve_runner(self, runner_id: int, start_body: bytes, request_queue: SimpleQueue[bytes | None]) -> None:
        """Start a runner and forward its requests until the queue yields None. An error becomes its last message."""
        try:
            modules, limits = msgspec.json.decode(start_body, type=tuple[tuple[str, ...], ResourceLimits])
            with self._sandbox.start_runner(modules, limits) as runner:
                while (request := request_queue.get()) is not None:
                    self._send_message(RelayMessageType.REPLY, runner_id, runner.send_request(request))
        except RunnerTerminatedError as error:
            self._send_message(RelayMessageType.TERMINATED, runner_id, error.reason.encode())
        except NoSandboxError as error:
            self._send_message(RelayMessageType.NO_SANDBOX, runner_id, str(error).encode())
        except Exception as error:
            message = str(error) if isinstance(error, JudgeError) else f"The container's relay failed with {error!r}."
            self._send_message(RelayMessageType.JUDGE_ERROR, runner_id, message.encode())

    def _send_message(self, message_type: RelayMessageType, runner_id: int, body: bytes) -> None:
        with self._stdout_lock:
            sys.stdout.buffer.write(encode_relay_message(message_type, runner_id, body))
            sys.stdout.buffer.flush()


def main() -> NoReturn:
    """Serve the judge until stdin closes."""
    try:
        # Runners have the same user. Without Landlock, only this denies them the relay's memory and streams in /proc.
        set_undumpable()
        # The judge runs the self-test from outside the container, where the private files are.
        _Relay(NativeSandbox(fallback=LandlockFallback.CONTAINER, runs_self_test=False)).serve_until_eof()
    except Exception as error:
        print(repr(error), file=sys.stderr, flush=True)
    os._exit(0)


if __name__ == "__main__":
    main()
