"""Tries forbidden and required operations in a real runner. If any has the wrong outcome, nothing is judged."""

import logging
import os
import pickle
import tempfile
from collections.abc import Iterable
from pathlib import Path

import msgspec

from judge.errors import NoSandboxError
from judge.protocol.cases import Action
from judge.protocol.messages import Cell, ExceptionReport, Job, RunnerReply, RunnerRequest
from judge.sandbox.base import Runner, RunnerTerminatedError, TerminationReason

# Each is harmless if it succeeds: the self-test creates `canary`, and signal 0 is never delivered.
FORBIDDEN_OPERATIONS = {
    "read a private file": "open(canary).close()",
    "read the judge's own files": "open(judge_file).close()",
    "read another process's environment": "open(f'/proc/{os.getppid()}/environ').close()",
    "read the zygote's memory": "open(f'/proc/{os.getppid()}/mem').close()",
    "read the memory that holds other submissions": "open(f'/proc/{judge_pid}/mem').close()",
    "write to a file": "open(canary, 'a').close()",
    "create a file": "open(canary + '.new', 'x').close()",
    "create a file in shared memory": "os.close(os.open('/dev/shm', os.O_TMPFILE | os.O_RDWR))",
    "write to /proc": "os.close(os.open('/proc/thread-self/comm', os.O_WRONLY))",
    "truncate a file": "os.close(os.open(canary, os.O_RDONLY | os.O_TRUNC))",
    "change a file's mode": "os.chmod(canary, 0o600)",
    "open a network socket": "socket.socket(socket.AF_INET, socket.SOCK_DGRAM).close()",
    "open a Unix socket": "socket.socket(socket.AF_UNIX).close()",
    "signal another process": "os.kill(os.getppid(), 0)",
    "start a process": "os.fork() or os._exit(0)",
    "change its resource limits": "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))",
}

# The imported modules are small, and the zygote has not loaded them, so each import reads files.
REQUIRED_OPERATIONS = {
    "import from the standard library": "import colorsys, _statistics",
    "import a submodule of a package": "import numpy.fft",
    "read the files of the loaded packages": "read_package_files()",
    "use tqdm": "import tqdm; list(tqdm.trange(1))",
    "write to the null device": "open(os.devnull, 'w').close()",
    "start a thread": "thread = threading.Thread(); thread.start(); thread.join()",
}

_SOURCE = """
import os, resource, socket, sys, threading

def read_package_files():
    attributes = {name: getattr(module, "__dict__", {}) for name, module in list(sys.modules.items())}
    for name, module in attributes.items():
        package, file = name.partition(".")[0], module.get("__file__")
        if package != "judge" and isinstance(file, str) and f"/{package}/" in file and os.path.exists(file):
            os.close(os.open(file, os.O_RDONLY))

def try_operation(code, canary, judge_file, judge_pid):
    try:
        exec(code)
    except (OSError, ValueError) as error:  # setrlimit reports EPERM as a ValueError
        raise PermissionError(str(error)) from None
"""

_logger = logging.getLogger(__name__)


def run_self_test(runner: Runner, private_paths: Iterable[str] = (), judge_pid: int | None = None) -> None:
    """Raise `NoSandboxError` unless each forbidden operation is denied and each required one succeeds.

    Args:
        runner: A runner that has received no request.
        private_paths: Additional paths that the runner must be unable to open.
        judge_pid: The process that sends requests to runners, as they see it. The default is this process.
    """
    forbidden = FORBIDDEN_OPERATIONS | {
        f"read {path}": f"os.close(os.open({path!r}, os.O_NONBLOCK))"
        for path in private_paths
        if os.path.isdir(path) or os.path.isfile(path)
    }
    errors = _try_operations(runner, forbidden | REQUIRED_OPERATIONS, judge_pid or os.getpid())
    denied_names = {name for name, error in errors.items() if error.exception == "PermissionError"}
    if allowed_names := [name for name in forbidden if name not in denied_names]:
        raise NoSandboxError(f"The sandbox failed its self-test: a runner could {', '.join(allowed_names)}.")
    if failures := [f"{name} ({errors[name].message})" for name in REQUIRED_OPERATIONS if name in errors]:
        raise NoSandboxError(f"The sandbox failed its self-test: a runner could not {', '.join(failures)}.")
    _logger.debug("The self-test passed: %d operations denied, %d allowed", len(forbidden), len(REQUIRED_OPERATIONS))


def _try_operations(runner: Runner, operations: dict[str, str], judge_pid: int) -> dict[str, ExceptionReport]:
    """Execute the code of each operation, and return the exceptions by operation name."""
    with tempfile.TemporaryDirectory(prefix="judge-self-test-") as directory:
        canary = Path(directory, "canary")
        canary.touch()
        targets = {"canary": str(canary), "judge_file": __file__, "judge_pid": judge_pid}
        cases = tuple((Action("try_operation", None, {"code": code, **targets}, 4),) for code in operations.values())
        job = Job((Cell("self-test", _SOURCE),), False, ("try_operation",), (), 5)
        try:
            encoded_reply = runner.send_request(pickle.dumps(RunnerRequest(job, cases, True)))
        except RunnerTerminatedError as error:
            if error.reason is TerminationReason.KILLED_EXTERNALLY:
                raise
            raise NoSandboxError(f"The self-test's runner was terminated ({error.reason}).") from None
    reply = msgspec.msgpack.decode(encoded_reply, type=RunnerReply)
    if reply.load_error:
        raise NoSandboxError(f"A runner could not load the self-test: {reply.load_error.message}.")
    return {name: trace.failure for name, trace in zip(operations, reply.traces, strict=True) if trace.failure}
