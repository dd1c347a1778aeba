"""The seccomp filters. A system call that is not on the allow-list fails with EPERM."""

import errno
import fcntl
import mmap
import os

import pyseccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

_CLONE_THREAD = 0x10000
_CLONE_NAMESPACE_FLAGS = 0x7E020000

_UNCONDITIONAL_SYSCALLS = """
    read readv pread64 write writev lseek close dup dup2 dup3 getdents64 getcwd
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    brk munmap mremap mprotect madvise
    futex set_robust_list rseq sched_yield sched_getaffinity getcpu exit exit_group restart_syscall
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack setitimer getitimer alarm pause
    clock_gettime clock_getres gettimeofday time times nanosleep clock_nanosleep poll ppoll select pselect6
    getpid getppid gettid getuid geteuid getgid getegid getrusage getrlimit getrandom uname sysinfo
"""


def compile_allow_list() -> bytes:
    """Return the allow-list as a BPF program, which each runner loads without compiling it."""
    rules = pyseccomp.SyscallFilter(ERRNO(errno.EPERM))
    rules.set_attr(pyseccomp.Attr.ACT_BADARCH, pyseccomp.KILL_PROCESS)
    for name in _UNCONDITIONAL_SYSCALLS.split():
        # A system call that is unknown to this architecture or to this libseccomp stays denied.
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(ALLOW, name)

    # Landlock decides which files open. Before ABI 3 it misses O_TRUNC without write access, so that is denied here.
    for access_mode, denied_flags in (os.O_RDONLY, os.O_TRUNC | os.O_CREAT), (os.O_WRONLY, 0), (os.O_RDWR, 0):
        rules.add_rule(ALLOW, "openat", Arg(2, MASKED_EQ, os.O_ACCMODE | denied_flags, access_mode))
    # Shared memory outlives its mapping, so it would bypass RLIMIT_AS.
    rules.add_rule(ALLOW, "mmap", Arg(3, MASKED_EQ, mmap.MAP_SHARED, 0))
    # Allow threads but not processes. A filter cannot read the flags of clone3; on ENOSYS, libc falls back to clone.
    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD | _CLONE_NAMESPACE_FLAGS, _CLONE_THREAD))
    rules.add_rule(ERRNO(errno.ENOSYS), "clone3")
    # Limits are read-only: a runner could lower RLIMIT_CPU to receive SIGKILL, and be retried as if killed externally.
    rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
    # The other commands can lock files, or make the kernel signal another process.
    for command in fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC:
        rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    rules.add_rule(ERRNO(errno.ENOTTY), "ioctl")

    # The program is smaller than a page, so it fits in a pipe. conda's Python has no `os.memfd_create`.
    read_descriptor, write_descriptor = os.pipe()
    with open(write_descriptor, "wb") as writer:
        rules.export_bpf(writer)
    with open(read_descriptor, "rb") as reader:
        return reader.read()


def build_read_only_filter() -> pyseccomp.SyscallFilter:
    """Return the filter that is added without Landlock. It denies opening any file for writing.

    It prevents a runner from leaving data in /tmp, /dev/shm, /dev/mqueue or /proc, whatever their modes.
    """
    rules = pyseccomp.SyscallFilter(ALLOW)  # the allow-list is loaded on top of this filter
    for access_mode in os.O_WRONLY, os.O_RDWR:
        rules.add_rule(ERRNO(errno.EACCES), "openat", Arg(2, MASKED_EQ, access_mode, access_mode))
    return rules
