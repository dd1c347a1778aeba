"""The confinement, which the zygote prepares once and each runner applies before it reads a submission.

Landlock decides which files open. If it is unavailable and the policy names a fallback, no file opens for writing,
and reads are restricted by the container's contents or by file modes.
"""

import builtins
import ctypes
import io
import os
import resource
import signal
import struct
from typing import Any

from judge.protocol.messages import ResourceLimits
from judge.sandbox.linux.landlock import build_ruleset
from judge.sandbox.linux.policy import ConfinementPolicy, LandlockFallback
from judge.sandbox.linux.seccomp import build_read_only_filter, compile_allow_list

_PR_SET_PDEATHSIG = 1
_PR_SET_DUMPABLE = 4
_PR_SET_SECCOMP = 22
_PR_SET_NO_NEW_PRIVS = 38
_SECCOMP_MODE_FILTER = 2
_SYS_CLOSE_RANGE = 436  # the same number on x86-64 and arm64
_CAPABILITY_VERSION_3 = 0x20080522
_BPF_INSTRUCTION_BYTES = 8
_UNPRIVILEGED_ID = 61_000  # a user and group id that owns no files
_MAX_OPEN_FILES = 64

_libc = ctypes.CDLL(None, use_errno=True)
_libc.prctl.argtypes = (ctypes.c_int, *[ctypes.c_ulong] * 4)
_capset, _syscall = _libc.capset, _libc.syscall
_syscall.argtypes = (ctypes.c_long,) * 4


class Confinement:
    """The compiled Landlock ruleset and seccomp filters for the forks of this process."""

    def __init__(self, policy: ConfinementPolicy) -> None:
        self._ruleset = build_ruleset(policy)
        self._switches_user = self._ruleset is None and policy.fallback is LandlockFallback.FILE_MODES
        if self._ruleset is None:
            self._read_only_filter = build_read_only_filter()
            _emulate_null_device()
            set_undumpable()  # otherwise a runner could read the zygote's memory through /proc
        program = compile_allow_list()
        self._bpf_program = ctypes.create_string_buffer(program)
        self._sock_fprog = ctypes.create_string_buffer(
            struct.pack("HP", len(program) // _BPF_INSTRUCTION_BYTES, ctypes.addressof(self._bpf_program))
        )
        self._capability_header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
        self._empty_capabilities = (ctypes.c_uint32 * 6)()
        with open("/proc/self/statm") as statm:
            self._baseline_bytes = int(statm.read().split()[0]) * resource.getpagesize()

    def apply(self, limits: ResourceLimits, channel_descriptor: int, zygote_pid: int) -> None:
        """Confine this process. If this raises, the caller must exit.

        Afterwards only `channel_descriptor` and the standard streams, which are the null device, are open.
        """
        # The limit is relative to the zygote's size, since a CUDA build of torch maps gigabytes.
        address_space_bytes = self._baseline_bytes + limits.megabytes * 2**20
        resource.setrlimit(resource.RLIMIT_AS, (address_space_bytes, address_space_bytes))
        resource.setrlimit(resource.RLIMIT_CPU, (limits.seconds, limits.seconds + 1))
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
        if self._switches_user:
            os.setgroups([])
            os.setresgid(_UNPRIVILEGED_ID, _UNPRIVILEGED_ID, _UNPRIVILEGED_ID)
            os.setresuid(_UNPRIVILEGED_ID, _UNPRIVILEGED_ID, _UNPRIVILEGED_ID)
        _check_status(_capset(self._capability_header, self._empty_capabilities))
        set_undumpable()
        _call_prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != zygote_pid:
            raise ProcessLookupError("the zygote exited before PR_SET_PDEATHSIG was set")
        _call_prctl(_PR_SET_NO_NEW_PRIVS, 1)
        if self._ruleset is None:
            self._read_only_filter.load()
        else:
            self._ruleset.restrict()
        _close_descriptors_except(channel_descriptor)
        resource.setrlimit(resource.RLIMIT_NOFILE, (_MAX_OPEN_FILES, _MAX_OPEN_FILES))
        _call_prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(self._sock_fprog))
        # The judge reports the zygote's stderr, so a submission could leak hidden inputs through it.
        os.dup2(1, 2)


def set_undumpable() -> None:
    """Prevent core dumps of this process, and access to its memory by other processes of the same user."""
    _call_prctl(_PR_SET_DUMPABLE, 0)


def _close_descriptors_except(descriptor: int) -> None:
    """Close every descriptor above the standard streams except `descriptor`."""
    os.closerange(3, descriptor)
    # If Python was built without close_range, as conda's is, `os.closerange` takes half a second for this range.
    if _syscall(_SYS_CLOSE_RANGE, descriptor + 1, 2**31 - 1, 0):
        os.closerange(descriptor + 1, 2**20)  # Linux before 5.9


def _emulate_null_device() -> None:
    """Make opening the null device duplicate stdin, which is that device. Seccomp cannot exempt a path."""
    original_open, original_os_open = io.open, os.open

    def open_file(file: Any, *arguments: Any, **options: Any) -> Any:
        return original_open(os.dup(0) if str(file) == os.devnull else file, *arguments, **options)

    def open_descriptor(path: Any, *arguments: Any, **options: Any) -> int:
        return os.dup(0) if str(path) == os.devnull else original_os_open(path, *arguments, **options)

    builtins.open = io.open = open_file
    os.open = open_descriptor


def _call_prctl(option: int, first_argument: int, second_argument: int = 0) -> None:
    _check_status(_libc.prctl(option, first_argument, second_argument, 0, 0))


def _check_status(status: int) -> None:
    """Raise `OSError` if `status`, the return value of a libc function, is nonzero."""
    if status:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
