"""The Landlock ruleset, which decides the files that a runner may open."""

import os

lazy import landlockpy

from judge.sandbox.linux.policy import ConfinementPolicy
from judge.sandbox.linux.readable_paths import find_readable_paths


def get_landlock_abi() -> int:
    """Return the kernel's Landlock ABI version, or 0 if Landlock is unavailable."""
    try:
        return landlockpy.abi_version()
    except PermissionError:  # older container engines answer an unknown system call with EPERM
        return 0


def build_ruleset(policy: ConfinementPolicy) -> landlockpy.Ruleset | None:
    """Return the ruleset, or None if Landlock is unavailable and `policy` names a fallback."""
    abi = get_landlock_abi()
    if policy.max_landlock_abi is not None:
        abi = min(abi, policy.max_landlock_abi)
    if not abi:
        if policy.fallback:
            return None
        raise OSError("this kernel has no Landlock, which requires Linux 5.13 or later with the module enabled")
    access = landlockpy.AccessFS
    ruleset = landlockpy.Ruleset(handled_fs=landlockpy.fs_for_abi(abi), handled_net=landlockpy.net_for_abi(abi))
    for path in find_readable_paths(policy):
        ruleset.allow_path(path, access.READ_FILE | access.READ_DIR if os.path.isdir(path) else access.READ_FILE)
    ruleset.allow_path(os.devnull, access.READ_FILE | access.WRITE_FILE)
    return ruleset
