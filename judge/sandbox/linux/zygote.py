"""The fork server. It never receives a submission, an input or an output, so a runner inherits none.

Its first message on the control socket is `ready` or a start-up error. The judge then sends JSON requests with
descriptors attached:

- `ResourceLimits`, a channel and a status socket: fork a runner that serves the channel. The status socket receives
  its pid, and later its exit status and CPU time. Closing the status socket kills the runner.
- A list of modules and a new control socket: fork a child zygote that imports those modules.
"""

import contextlib
import ctypes
import gc
import importlib
import os
import select
import signal
import socket
import traceback
from typing import NoReturn

import msgspec

from judge.protocol.framing import read_frame
from judge.protocol.messages import ResourceLimits
from judge.runner import request_loop
from judge.sandbox.linux.confinement import Confinement
from judge.sandbox.linux.policy import ConfinementPolicy
from judge.sandbox.linux.warmup import collapse_into_huge_pages, warm_up_operators

# `os.fork` also runs the at-fork handlers, which reset other threads' locks and so copy pages. A zygote has no other
# thread. PyDLL holds the GIL across the call.
_fork = ctypes.PyDLL(None).fork
# Collapsing costs more than one verdict gains, so it is deferred. It is repeated because the kernel skips busy pages.
_HUGE_PAGE_FORK_COUNTS = (20, 60, 200, 1000)
_MAX_MESSAGE_BYTES = 4096


def run_zygote(control_socket: socket.socket, policy: ConfinementPolicy, modules: list[str]) -> NoReturn:
    """Import `modules`, prepare the confinement and serve fork requests. The root zygote has no `modules`."""
    try:
        for module in modules:
            importlib.import_module(module)
        if not modules:
            request_loop.prepare_interpreter()
            warm_up_operators()
        confinement = Confinement(policy)
    except Exception as error:
        traceback.print_exc()
        control_socket.send((str(error) or repr(error)).encode(errors="replace")[:_MAX_MESSAGE_BYTES])
        os._exit(1)
    # A collection in a runner would otherwise write to every inherited object, and copy its page.
    gc.freeze()
    gc.enable()
    control_socket.send(b"ready")
    _ForkServer(control_socket, policy, confinement).serve_forever()


class _ForkServer:
    """The zygote's event loop."""

    def __init__(self, control_socket: socket.socket, policy: ConfinementPolicy, confinement: Confinement) -> None:
        self._control_socket = control_socket
        self._policy = policy
        self._confinement = confinement
        self._pid = os.getpid()
        self._fork_count = 0
        self._runner_pids: dict[int, int] = {}  # by status descriptor
        self._wakeup_reader, self._wakeup_writer = os.pipe2(os.O_NONBLOCK)
        signal.set_wakeup_fd(self._wakeup_writer, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        self._poller = select.poll()
        self._poller.register(control_socket, select.POLLIN)
        self._poller.register(self._wakeup_reader, select.POLLIN)

    def serve_forever(self) -> NoReturn:
        """Handle requests, child exits and closed status sockets until the control socket closes."""
        while True:
            # Handle one event per poll, since handling it may close the descriptor of another.
            descriptor, _ = self._poller.poll()[-1]
            if descriptor == self._wakeup_reader:
                os.read(self._wakeup_reader, 4096)
                self._reap_children()
            elif descriptor in self._runner_pids:
                os.kill(self._unregister_runner(descriptor), signal.SIGKILL)
            else:
                self._handle_request()

    def _handle_request(self) -> None:
        """Read one request from the control socket, and fork the process that it asks for."""
        message, descriptors, _, _ = socket.recv_fds(self._control_socket, _MAX_MESSAGE_BYTES, 2)
        if not message:
            self._shut_down()
        request = msgspec.json.decode(message, type=ResourceLimits | list[str])
        child_descriptor, *status_descriptors = descriptors
        if (pid := _fork()) < 0:
            self._shut_down()  # out of processes or memory; the judge restarts the zygote or reports its own error
        if pid == 0:
            try:
                signal.set_wakeup_fd(-1)
                if isinstance(request, ResourceLimits):
                    self._run_as_runner(request, child_descriptor)
                else:
                    self._run_as_child_zygote(request, child_descriptor)
            except Exception:
                traceback.print_exc()  # reaches the judge only if the confinement was not yet applied
            finally:
                os._exit(1)
        os.close(child_descriptor)
        for status_descriptor in status_descriptors:
            self._runner_pids[status_descriptor] = pid
            self._poller.register(status_descriptor, select.POLLIN)
            _send_status(status_descriptor, pid)
        self._fork_count += 1
        if self._fork_count in _HUGE_PAGE_FORK_COUNTS:
            collapse_into_huge_pages()

    def _run_as_runner(self, limits: ResourceLimits, channel: int) -> None:
        self._confinement.apply(limits, channel, self._pid)
        with open(channel, "rb", closefd=False) as reader, open(channel, "wb", closefd=False) as writer:
            if first_request := read_frame(reader):
                request_loop.serve_requests(reader, writer, first_request)

    def _run_as_child_zygote(self, modules: list[str], control_descriptor: int) -> None:
        self._control_socket.close()
        for descriptor in self._wakeup_reader, self._wakeup_writer, *self._runner_pids:
            os.close(descriptor)
        run_zygote(socket.socket(fileno=control_descriptor), self._policy, modules)

    def _reap_children(self) -> None:
        """Wait for each child that has exited, and report a runner's exit status and CPU time."""
        with contextlib.suppress(ChildProcessError):
            while True:
                pid, wait_status, usage = os.wait4(-1, os.WNOHANG)
                if not pid:
                    return
                for descriptor in [key for key, runner_pid in self._runner_pids.items() if runner_pid == pid]:
                    _send_status(descriptor, (os.waitstatus_to_exitcode(wait_status), usage.ru_utime + usage.ru_stime))
                    self._unregister_runner(descriptor)

    def _unregister_runner(self, status_descriptor: int) -> int:
        """Close a runner's status socket, and return its pid."""
        self._poller.unregister(status_descriptor)
        os.close(status_descriptor)
        return self._runner_pids.pop(status_descriptor)

    def _shut_down(self) -> NoReturn:
        """Kill the runners and exit. A child zygote exits when its own control socket closes."""
        for pid in self._runner_pids.values():
            os.kill(pid, signal.SIGKILL)
        with contextlib.suppress(ChildProcessError):
            while True:
                os.wait()
        os._exit(0)


def _send_status(status_descriptor: int, status: object) -> None:
    with contextlib.suppress(OSError):  # the judge has closed its end
        os.write(status_descriptor, msgspec.json.encode(status))
