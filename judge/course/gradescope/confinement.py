"""The native sandbox in Gradescope's container, where the judge is root, memory is small and Landlock is optional."""

import contextlib
import os
import stat
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from msgspec.structs import replace

from judge.protocol.messages import ResourceLimits
from judge.sandbox.base import Runner
from judge.sandbox.linux.backend import NativeSandbox
from judge.sandbox.linux.landlock import get_landlock_abi
from judge.sandbox.linux.policy import LandlockFallback
from judge.sandbox.linux.readable_paths import split_tree

_DEFAULT_CONTAINER_MEGABYTES = 768
_JUDGE_MEGABYTES = 576  # the judge, and zygotes with and without torch's compiler
# The export installs a CPU build of torch, but a base image may have a CUDA build.
_CUDA_LIBRARY = Path(str(metadata.distribution("torch").locate_file("torch/lib/libtorch_cuda.so")))
CUDA_MEGABYTES = 320 if _CUDA_LIBRARY.exists() else 0
_MIN_RUNNER_MEGABYTES = 64
_CGROUP_LIMIT_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_TEMPORARY_DIRECTORIES = ("/tmp", "/var/tmp")  # the image build may leave a copy of the zip in them


class GradescopeSandbox(NativeSandbox):
    """Caps a runner's memory at what the container has left. An out-of-memory kill would give no verdict."""

    def __init__(self, private_paths: list[Path]) -> None:
        super().__init__(private_paths, fallback=LandlockFallback.FILE_MODES)
        available_megabytes = _get_container_megabytes() - _JUDGE_MEGABYTES - CUDA_MEGABYTES
        self.megabytes = max(available_megabytes, _MIN_RUNNER_MEGABYTES)

    def start_runner(self, modules: tuple[str, ...], limits: ResourceLimits) -> Runner:
        """Return a runner whose memory limit is at most `self.megabytes`."""
        return super().start_runner(modules, replace(limits, megabytes=min(limits.megabytes, self.megabytes)))


@contextlib.contextmanager
def open_gradescope_sandbox(root: Path) -> Iterator[GradescopeSandbox]:
    """Yield a sandbox whose runners cannot read `root` or the temporary directories, except for Python itself.

    Without Landlock, other users' permissions on those paths are removed until the block exits.
    """
    python_prefixes = {os.path.realpath(prefix) for prefix in (sys.prefix, sys.base_prefix)}
    private_paths = [root]
    for directory in filter(os.path.isdir, _TEMPORARY_DIRECTORIES):
        private_paths += map(Path, split_tree(os.path.realpath(directory), python_prefixes))
    with contextlib.ExitStack() as stack:
        if not get_landlock_abi():
            for path in private_paths:
                stack.callback(path.chmod, mode := path.stat().st_mode)
                path.chmod(mode & ~stat.S_IRWXO)
        yield stack.enter_context(GradescopeSandbox(private_paths))


def _get_container_megabytes() -> int:
    """Return the cgroup's memory limit, or Gradescope's default if none is visible."""
    physical_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    for limit_file in _CGROUP_LIMIT_FILES:
        with contextlib.suppress(OSError, ValueError):
            if (limit_bytes := int(Path(limit_file).read_text())) <= physical_bytes:
                return limit_bytes // 2**20
    return _DEFAULT_CONTAINER_MEGABYTES
