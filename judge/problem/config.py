"""The schema and parser of `problem.toml`."""

import sys
import tomllib
from pathlib import Path
from typing import Annotated, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from judge.errors import ProblemError, UnsupportedFormatError, suggest_nearest

CONFIG_FORMAT = 1

Difficulty = Literal["easy", "medium", "hard"]


class ProblemConfig(Struct, frozen=True):
    """The contents of `problem.toml`. `docs/author.md` documents each key."""

    format: Literal[1]
    title: Annotated[str, Meta(min_length=1)]
    defines: Annotated[tuple[str, ...], Meta(min_length=1)]  # the functions and classes that a solution must define
    track: str = "Other"
    order: int = 0  # the sort key for teaching order, across all tracks
    difficulty: Difficulty = "medium"
    prerequisites: tuple[str, ...] = ()
    updates: tuple[str, ...] = ()  # parameters that a solution must modify in place
    forbidden: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()  # importable in addition to torch, numpy and the standard library
    # The upper bounds exclude `inf`, which would accept any output.
    tolerance: Annotated[float, Meta(gt=0, le=sys.float_info.max)] = 1e-9  # relative tolerance
    floor: Annotated[float, Meta(ge=0, le=sys.float_info.max)] = 1e-11  # absolute tolerance
    seconds: Annotated[int, Meta(ge=1, le=600)] = 5
    megabytes: Annotated[int, Meta(ge=64, le=65536)] = 512
    square: tuple[str, ...] = ()  # arguments that, by the statement, always have two dimensions of equal size
    inherits: dict[str, tuple[str, ...]] = {}  # problem id -> ids of the pitfalls inherited from it
    equivalent: dict[str, Annotated[str, Meta(min_length=1)]] = {}  # a mutant's changed line -> why it is correct


def parse_config(text: str, path: Path) -> ProblemConfig:
    """Parse and validate the `text` of the `problem.toml` at `path`.

    Raises:
        UnsupportedFormatError: The file has a later format. This check comes first, since keys may have changed.
        ProblemError: The file is malformed.
    """
    try:
        table = tomllib.loads(text)
        if isinstance(actual_format := table.get("format"), int) and actual_format > CONFIG_FORMAT:
            raise UnsupportedFormatError(str(path), actual_format, CONFIG_FORMAT)
        valid_keys = ProblemConfig.__struct_fields__
        if unknown_keys := [key for key in table if key not in valid_keys]:
            raise ProblemError(
                f"{path}: unknown key {unknown_keys[0]!r}.{suggest_nearest(unknown_keys[0], valid_keys)}"
            )
        difficulty = str(table.get("difficulty", "medium")).strip().lower()
        if difficulty not in get_args(Difficulty):
            raise ProblemError(
                f"{path}: `difficulty` must be one of {', '.join(get_args(Difficulty))}; got {table['difficulty']!r}."
            )
        return msgspec.convert(table | {"difficulty": difficulty}, ProblemConfig)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise ProblemError(f"{path}: {error}") from None
