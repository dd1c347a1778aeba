"""A real Dask scheduler and workers on the loopback interface, each in its own process."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from tests.support.polling import wait_until

# Dask serves HTTP even with no dashboard.
_LOOPBACK_OPTIONS = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class LocalDaskCluster:
    """A scheduler and its workers, which are killed when `stack` closes."""

    def __init__(self, stack: contextlib.ExitStack, environment: Mapping[str, str], protocol: str) -> None:
        self._stack, self._environment = stack, environment
        self.directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.workers: list[subprocess.Popen[bytes]] = []
        info_path = self.directory / "scheduler.json"
        options = ("--port", "0", "--protocol", protocol, "--scheduler-file", str(info_path))
        self.scheduler = self._start_process("scheduler", *options)
        if not wait_until(lambda: info_path.exists() and info_path.read_text().endswith("}"), timeout=120):
            raise RuntimeError("The scheduler did not start.")
        self.address: str = json.loads(info_path.read_text())["address"]

    def add_worker(self, **environment: str) -> subprocess.Popen[bytes]:
        """Start a single-threaded worker with its own local directory."""
        options = ("--nthreads", "1", "--no-nanny", "--local-directory", tempfile.mkdtemp(dir=self.directory))
        self.workers.append(self._start_process("worker", self.address, *options, **environment))
        return self.workers[-1]

    def _start_process(self, *arguments: str, **environment: str) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-m", "dask", *arguments, *_LOOPBACK_OPTIONS]
        variables = {**os.environ, "OMP_NUM_THREADS": "1", **self._environment, **environment}
        process = subprocess.Popen(command, cwd=self.directory, env=variables, stderr=subprocess.DEVNULL)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process


@contextlib.contextmanager
def start_dask_cluster(
    environment: Mapping[str, str] | None = None, protocol: str = "tcp"
) -> Iterator[LocalDaskCluster]:
    """Yield a cluster that has no workers yet."""
    with contextlib.ExitStack() as stack:
        yield LocalDaskCluster(stack, environment or {}, protocol)
