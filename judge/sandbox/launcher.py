"""Starts a zygote or an unconfined runner as a new Python interpreter."""

import logging
import os
import subprocess
import sys
from typing import Any

import judge

_MAX_STDERR_BYTES = 2**16
_MAX_SUMMARY_LENGTH = 500

# `judge` is loaded from its parent's location, even if another copy comes first on the search path.
_BOOTSTRAP = """\
import importlib.machinery, importlib.util, sys
sys.path += {search_paths!r}
spec = importlib.machinery.PathFinder.find_spec("judge", [{package_parent!r}])
sys.modules["judge"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["judge"])
from {module} import main
main(*sys.argv[1:])
"""

_logger = logging.getLogger(__name__)


class InterpreterProcess(subprocess.Popen[bytes]):
    """A new interpreter that calls `module.main(*arguments)`. A fork would inherit the judge's memory."""

    def __init__(self, module: str, *arguments: str, **popen_options: Any) -> None:
        # Neither end blocks, so no thread has to drain the pipe. Output beyond its capacity is lost.
        read_descriptor, write_descriptor = os.pipe()
        os.set_blocking(read_descriptor, False)
        os.set_blocking(write_descriptor, False)
        self._stderr_reader = open(read_descriptor, "rb", buffering=0)  # noqa: SIM115
        self._last_stderr_line = ""
        with open(write_descriptor, "wb") as stderr:
            command = _build_command(module, arguments)
            super().__init__(command, env=_build_environment(), stderr=stderr, **popen_options)
        _logger.debug("Started %s as process %d", module, self.pid)

    def read_stderr(self) -> str:
        """Log the process's new stderr output, and return the last line that it has written so far."""
        output = b"" if self._stderr_reader.closed else self._stderr_reader.read(_MAX_STDERR_BYTES)
        if text := (output or b"").decode(errors="replace").strip():
            _logger.debug("stderr of process %d:\n%s", self.pid, text)
            self._last_stderr_line = text.rpartition("\n")[2][:_MAX_SUMMARY_LENGTH]
        return self._last_stderr_line

    def close(self) -> None:
        """Wait for the process to exit, log its remaining stderr output and close the stderr pipe."""
        self.wait()
        self.read_stderr()
        self._stderr_reader.close()


def _build_command(module: str, arguments: tuple[str, ...]) -> list[str]:
    """Return a command whose interpreter searches the judge's `sys.path`.

    The script directory and the working directory are excluded: a learner's `torch.py` there would be imported
    before confinement.
    """
    package_parent = os.path.dirname(os.path.abspath(judge.__path__[0]))
    inherited_paths = [path for path in sys.path[1:] if os.path.isabs(path) and path != os.getcwd()]
    code = _BOOTSTRAP.format(
        search_paths=[package_parent, *inherited_paths], package_parent=package_parent, module=module
    )
    return [sys.executable, "-I", "-X", "utf8", "-c", code, *arguments]


def _build_environment() -> dict[str, str]:
    """Return the environment variables. Only those that the system needs to load Python are inherited."""
    return {
        **{name: os.environ[name] for name in ("LD_LIBRARY_PATH", "SYSTEMROOT") if name in os.environ},
        "USER": "runner",
        "USERNAME": "runner",
        "CUDA_VISIBLE_DEVICES": "",
        # The zygote must be single-threaded when it forks.
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "MKL_NUM_THREADS": "1",
        # Each additional malloc arena would use 64 MB of RLIMIT_AS.
        "MALLOC_ARENA_MAX": "1",
        # torch._dynamo requires an existing cache directory, but writes nothing to it.
        "TORCHINDUCTOR_CACHE_DIR": os.path.abspath(os.sep),
    }
