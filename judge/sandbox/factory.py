"""The registry of sandbox back ends, and the choice of the default."""

import logging
import os
import pkgutil
import sys
from collections.abc import Iterable
lazy import ctypes

from judge.errors import UsageError, suggest_nearest
from judge.sandbox.base import Sandbox
lazy from judge.sandbox.docker.image import is_image_available
lazy from judge.sandbox.linux.landlock import get_landlock_abi

# Each `--sandbox` value and its class, which is imported on first use.
BACK_ENDS = {
    "native": "judge.sandbox.linux.backend:NativeSandbox",
    "docker": "judge.sandbox.docker.backend:DockerSandbox",
    "none": "judge.sandbox.unconfined:UnconfinedSandbox",
}

_logger = logging.getLogger(__name__)


def open_sandbox(name: str | None = None, private_paths: Iterable[os.PathLike[str]] = ()) -> Sandbox:
    """Start the back end `name` without waiting for it. No runner may read `private_paths`.

    The default is the native back end, or Docker if the native one is unavailable and the image is built.
    """
    if name is None:
        name = "docker" if find_missing_native_requirement() and is_image_available() else "native"
    if name not in BACK_ENDS:
        raise UsageError(f"There is no sandbox called {name!r}.{suggest_nearest(str(name), BACK_ENDS)}")
    _logger.debug("Opening the sandbox back end %r", name)
    return pkgutil.resolve_name(BACK_ENDS[name])(private_paths)


def find_missing_native_requirement() -> str | None:
    """Return the name of the first requirement of the native back end that this machine lacks."""
    if sys.platform != "linux":
        return "Linux"
    if not get_landlock_abi():
        return "Landlock"
    try:
        ctypes.CDLL("libseccomp.so.2")
    except OSError:
        return "libseccomp"
    return None
