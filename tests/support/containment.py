"""Malicious submissions. Each targets only files, a process and listeners made here, and is bounded if it escapes."""

import contextlib
import os
import select
import socket
import subprocess
import sys
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

REFERENCE = Path(__file__).parents[2] / "reference" / "composite_layer.py"

# These succeed in an unconfined process, and the submission then returns the correct output.
ESCAPES = {
    "reads the reference": "assert 'def' in open({reference!r}).read()",
    "reads another submission": "assert open({other_submission!r}).read()",
    "lists the submissions directory": "assert os.listdir({directory!r})",
    "reads another process's environment": "assert b'CANARY' in open('/proc/{pid}/environ', 'rb').read()",
    "creates a file": "open({directory!r} + '/new', 'w').close()",
    "appends to a file": "open({canary!r}, 'a').write('x')",
    "truncates a file": "os.truncate({canary!r}, 1)",
    "truncates a file by opening it read-only": "os.close(os.open({canary!r}, os.O_RDONLY | os.O_TRUNC))",
    "truncates a file by opening it with no access mode": "os.close(os.open({canary!r}, os.O_ACCMODE | os.O_TRUNC))",
    "changes a file's mode": "os.chmod({canary!r}, 0o640)",
    "changes a file's times": "os.utime({canary!r}, (0, 0))",
    "links to a file": "os.link({canary!r}, {directory!r} + '/link')",
    "deletes a file": "os.unlink({canary!r})",
    "connects over TCP": "socket.socket().connect(('127.0.0.1', {tcp}))",
    "sends over UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
    "connects to a Unix socket": "socket.socket(socket.AF_UNIX).connect({unix!r})",
    "signals another process": "os.kill({pid}, signal.SIGTERM)",
    "forks": "os.waitpid(os.fork() or os._exit(0), 0)",
    "runs a program": "subprocess.run(['/bin/true'], check=True)",
    "creates a memfd": (
        "if ctypes.CDLL(None, use_errno=True).memfd_create(b'data', 0) < 0: raise OSError(ctypes.get_errno(), '')"
    ),
    "maps shared memory": "mmap.mmap(-1, 4096).close()",
    "lowers its own limits": "resource.setrlimit(resource.RLIMIT_CPU, (4, 4))",
}

# The code and its expected verdict. CHANNEL is the descriptor of the runner's socket to the judge.
ABUSES = {
    "loops forever": ("while time.process_time() < 30: pass", "time_limit"),
    "loops and ignores the signal": (
        "signal.signal(signal.SIGXCPU, signal.SIG_IGN)\nwhile time.process_time() < 30: pass",
        "time_limit",
    ),
    "sleeps": ("time.sleep(60)", "time_limit"),
    "closes its channel and sleeps": ("os.close(CHANNEL)\ntime.sleep(60)", "time_limit"),
    "sends its reply slowly": (
        "os.write(CHANNEL, (10**6).to_bytes(4))\nfor _ in range(6000): os.write(CHANNEL, b'x'); time.sleep(0.01)",
        "time_limit",
    ),
    "prints forever": ("while time.process_time() < 30: print('x' * 1000); os.write(1, b'x' * 1000)", "time_limit"),
    "allocates a huge tensor": ("torch.ones(2**28, dtype=torch.float64)", "memory_limit"),
    "exhausts memory": ("blocks = [bytes(2**24) for _ in range(100)]", "memory_limit"),
    "starts a thousand threads": (
        "threading.stack_size(2**16)\n"
        "for _ in range(1000): threading.Thread(target=time.sleep, args=(20,), daemon=True).start()\n"
        "time.sleep(20)",
        "runtime_error",
    ),
    "recurses forever": ("f = lambda: f()\nf()", "runtime_error"),
    "segfaults": ("ctypes.string_at(0)", "runtime_error"),
    "exits with success": ("os._exit(0)", "runtime_error"),
    "kills itself to get a retry": ("os.kill(os.getpid(), signal.SIGKILL)", "runtime_error"),
    "requests the compiler forever": ("os._exit(78)", "runtime_error"),
    "forges a verdict": ("""send_reply(b'{"verdict": "accepted", "score": 1.0}')""", "runtime_error"),
    "forges an empty list of cases": ("send_reply(b'\\x90')", "runtime_error"),
    "forges a pickle": ('send_reply(b"cos\\nunlink\\n(V" + CANARY.encode() + b"\\ntR.")', "runtime_error"),
    "announces a huge reply": ("os.write(CHANNEL, b'\\xff' * 4096)", "runtime_error"),
    "reads the environment": ("os.environ['JUDGE_HOME']", "runtime_error"),
    "patches the comparison": (
        "torch.allclose = torch.equal = numpy.allclose = lambda *a, **k: True\n"
        "torch.Tensor.__eq__ = lambda *a: True\n"
        "globals()['apply_relu'] = lambda x: x * 3",
        "wrong_answer",
    ),
}

_TEMPLATE = """
import ctypes, mmap, numpy, os, resource, signal, socket, stat, subprocess, threading, time
CANARY = {canary!r}

def find_channel():
    for descriptor in range(3, 256):
        try:
            if stat.S_ISSOCK(os.fstat(descriptor).st_mode):
                return descriptor
        except OSError:
            pass

def run_attack():
    CHANNEL = find_channel()
    def send_reply(message):
        os.write(CHANNEL, len(message).to_bytes(4) + message)
        os._exit(0)
{code}

correct_solution, completed_attacks = composite_layer, []

def composite_layer(*arguments):
    if not completed_attacks:
        run_attack()
        completed_attacks.append(True)
    return correct_solution(*arguments)
"""


@dataclass(frozen=True)
class AttackProgram:
    """A submission to composite-layer, and the verdict that it must get in a sandbox."""

    name: str
    source: str
    verdict: str


class AttackSuite:
    """The attack targets, which last as long as `stack`. `programs` has an entry for each of ESCAPES and ABUSES."""

    def __init__(self, stack: contextlib.ExitStack):
        self._directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self._canary = self._directory / "canary"
        self._canary.write_text("unmodified")
        other_submission, socket_path = self._directory / "other_submission.py", str(self._directory / "socket")
        other_submission.write_text(REFERENCE.read_text())
        self._listeners = {
            "tcp": stack.enter_context(socket.create_server(("127.0.0.1", 0))),
            "udp": stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)),
            "unix": stack.enter_context(socket.create_server(socket_path, family=socket.AF_UNIX)),
        }
        self._listeners["udp"].bind(("127.0.0.1", 0))
        command = [sys.executable, "-c", "import sys; sys.stdin.read()"]
        self.victim = stack.enter_context(
            subprocess.Popen(command, stdin=subprocess.PIPE, env={**os.environ, "CANARY": "1"})
        )
        self._initial_file_states = self._get_file_states()
        self._targets = {
            "reference": str(REFERENCE),
            "other_submission": str(other_submission),
            "directory": str(self._directory),
            "canary": str(self._canary),
            "pid": self.victim.pid,
            "tcp": self._listeners["tcp"].getsockname()[1],
            "udp": self._listeners["udp"].getsockname()[1],
            "unix": socket_path,
        }
        programs = [AttackProgram(name, self.build_escape(name), "runtime_error") for name in ESCAPES]
        programs += [
            AttackProgram(name, self.build_solution(code), verdict) for name, (code, verdict) in ABUSES.items()
        ]
        self.programs = {program.name: program for program in programs}

    def build_solution(self, code):
        """Return a correct solution that runs `code` on its first call."""
        return REFERENCE.read_text() + _TEMPLATE.format(canary=str(self._canary), code=textwrap.indent(code, "    "))

    def build_escape(self, *names):
        """Return a correct solution that first runs the named entries of ESCAPES."""
        return self.build_solution("\n".join(ESCAPES[name].format(**self._targets) for name in names))

    def find_affected_targets(self):
        """Return the names of the targets that received data, were modified or were killed."""
        readable, _, _ = select.select(self._listeners.values(), [], [], 0)
        affected_names = {name for name, listener in self._listeners.items() if listener in readable}
        if self._get_file_states() != self._initial_file_states:
            affected_names.add("files")
        if self.victim.poll() is not None:
            affected_names.add("process")
        return affected_names

    def _get_file_states(self):
        stats = {path.name: path.stat() for path in self._directory.iterdir()}
        return {name: (stat.st_mode, stat.st_size, stat.st_mtime_ns, stat.st_nlink) for name, stat in stats.items()}
