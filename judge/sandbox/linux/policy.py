"""The confinement settings that the judge passes to the zygote."""

from enum import StrEnum

from msgspec import Struct


class LandlockFallback(StrEnum):
    """What keeps files private on a kernel without Landlock."""

    CONTAINER = "container"  # the container holds nothing private
    FILE_MODES = "file_modes"  # the runner switches to a user that owns nothing


class ConfinementPolicy(Struct, frozen=True):
    """What a runner must not read, and which kernel features confine it. All paths are resolved."""

    private_paths: tuple[str, ...] = ()  # the problem set, uploads and grades
    user_directories: tuple[str, ...] = ()  # the home and working directories, which may also hold a package cache
    max_landlock_abi: int | None = None  # use no feature of a later ABI
    fallback: LandlockFallback | None = None  # None requires Landlock
