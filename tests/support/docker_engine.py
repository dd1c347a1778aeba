"""A private Docker engine for tests and benchmarks, and a base image made from this Python, with no registry."""

import contextlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import threading
import time
import tomllib
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

import docker
from packaging.requirements import Requirement

BASE_IMAGE = "judge-test-base"

# A security option that makes the kernel appear to have no Landlock: the system call returns ENOSYS.
NO_LANDLOCK = "seccomp=" + json.dumps(
    {
        "defaultAction": "SCMP_ACT_ALLOW",
        "syscalls": [{"names": ["landlock_create_ruleset"], "action": "SCMP_ACT_ERRNO", "errnoRet": 38}],
    }
)

_PROGRAMS = ("sh", "bash", "env", "chmod", "cp", "dirname", "ldconfig")
_UNUSED_FILES = re.compile(r"torch/(test|include)/|torch/bin/(?!torch_shm_manager)|\.opt-\d\.pyc$|\.a$")
_GPU_DISTRIBUTIONS = re.compile("triton|nvidia-|cuda-")  # gigabytes; ldd finds the part that torch loads


class EngineUnavailableError(Exception):
    """A Docker engine cannot be started on this machine."""


@contextlib.contextmanager
def start_engine() -> Iterator[str]:
    """Yield the address of a new engine with its own socket and directories. It changes no network setting."""
    if not shutil.which("dockerd") or os.geteuid():
        raise EngineUnavailableError("Starting a Docker engine needs dockerd, and root.")
    # Use tmpfs if it is large enough: writing the base image to disk takes longer than the tests.
    shm = os.statvfs("/dev/shm")
    parent = "/dev/shm" if shm.f_bavail * shm.f_frsize > 2**33 and not shm.f_flag & os.ST_NOEXEC else None
    with tempfile.TemporaryDirectory(prefix="judge-engine-", dir=parent, ignore_cleanup_errors=True) as name:
        log_path, address = Path(name, "log"), f"unix://{name}/sock"
        command = (
            f"dockerd -H {address} --data-root {name}/data --exec-root {name}/exec --pidfile {name}/pid --bridge=none "
            "--iptables=false --ip6tables=false --ip-forward=false --ip-masq=false --cgroup-parent=judge-test"
        )
        with log_path.open("w") as log, subprocess.Popen(command.split(), stdout=log, stderr=log) as daemon:
            try:
                deadline = time.monotonic() + 90
                while "API listen on" not in (log_text := log_path.read_text()):
                    if daemon.poll() is not None or time.monotonic() > deadline:
                        raise EngineUnavailableError(f"The Docker engine did not start: {log_text[-500:]}")
                    time.sleep(0.1)
                yield address
            finally:
                daemon.terminate()


def import_base_image(address: str) -> None:
    """Import an image of Python, the judge's dependencies and a shell, at their local paths. It has no judge."""
    read_descriptor, write_descriptor = os.pipe()
    writer = threading.Thread(target=_write_base_archive, args=(write_descriptor,))
    writer.start()
    path = f"{Path(sys.executable).parent}:/usr/sbin:/usr/bin:/sbin:/bin"
    with open(read_descriptor, "rb") as stream, docker.APIClient(address, timeout=600) as api:
        chunks = iter(lambda: stream.read(2**20), b"")
        api.import_image_from_stream(chunks, repository=BASE_IMAGE, changes=[f"ENV PATH={path}"])
    writer.join()


def _write_base_archive(descriptor: int) -> None:
    with open(descriptor, "wb") as stream, tarfile.open(fileobj=stream, mode="w|", bufsize=2**20) as tar:
        tar.copybufsize = 2**20
        added_paths = {Path("/")}

        def add_path(path: Path) -> None:
            """Add `path`, its parent directories and the targets of symbolic links."""
            if path in added_paths:
                return
            added_paths.add(path)
            add_path(path.parent)
            if (real := path.parent.resolve() / path.name) != path:
                add_path(real)
                return
            entry = tar.gettarinfo(path)
            entry.mode, entry.mtime = 0o755, int(entry.mtime)
            if entry.isfile():
                with path.open("rb") as file:
                    tar.addfile(entry, file)
                return
            tar.addfile(entry)
            if entry.issym():
                add_path(Path(os.path.normpath(path.parent / entry.linkname)))

        for name in "tmp", "var/tmp":
            entry = tarfile.TarInfo(name)
            entry.type, entry.mode = tarfile.DIRTYPE, 0o1777
            tar.addfile(entry, io.BytesIO())
            added_paths.add(Path("/", name))
        for file in _list_base_files():
            if not _UNUSED_FILES.search(str(file)) and file.is_file():
                add_path(file)


def _list_base_files() -> list[Path]:
    library = Path(sysconfig.get_path("stdlib"))
    programs = [Path(sys.executable).with_name("python3"), *(Path(shutil.which(name)) for name in _PROGRAMS)]
    files = [*programs, Path("/bin/sh"), Path("/sbin/ldconfig"), Path("/etc/ld.so.cache")]
    files += [Path(sys.prefix, "pyvenv.cfg"), *library.glob("*.*")]
    for directory in library.iterdir():
        if directory.name not in ("site-packages", "test", "idlelib", "tkinter", "ensurepip", "lib2to3"):
            files += directory.rglob("*")
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    for name in _collect_distributions(project["dependencies"], {"einops"}):
        files += [Path(file.locate()) for file in metadata.files(name) if ".." not in file.parts]
    binaries = [*programs, *(file for file in files if file.suffix == ".so")]
    ldd_output = subprocess.run(["ldd", *binaries], capture_output=True, text=True).stdout
    ldconfig_output = subprocess.run(["/sbin/ldconfig", "-p"], capture_output=True, text=True).stdout
    libraries = {*re.findall(r"(/\S+) \(0x", ldd_output), *re.findall(r"=> (\S+/libseccomp\.so\.2)", ldconfig_output)}
    return [*files, *(Path(os.path.normpath(library)) for library in libraries)]


def _collect_distributions(requirements: list[str], names: set[str]) -> set[str]:
    """Add the distributions that `requirements` need, transitively, to `names`, and return it."""
    for requirement in map(Requirement, requirements):
        is_required = not requirement.marker or requirement.marker.evaluate({"extra": ""})
        if is_required and requirement.name not in names and not _GPU_DISTRIBUTIONS.match(requirement.name):
            names.add(requirement.name)
            _collect_distributions(metadata.requires(requirement.name) or [], names)
    return names
