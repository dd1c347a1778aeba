"""Reads TOML as people type it, with errors that name the key. Every error is a `ValueError`."""

import contextlib
import re
import tomllib
from collections.abc import Callable, Collection, Iterator
from typing import Any

import msgspec

from judge.errors import suggest_nearest

_MAX_DOTS_PER_LINE = 100  # tomllib's memory grows with the square of a dotted key's length
_VALIDATION_ERROR = re.compile(r"Expected `(?P<expected>.*)`, got `(?P<actual>\w+)`(?: - at `\$\.?(?P<path>.*)`)?")
_TYPE_DESCRIPTIONS = {
    "array": "a list in square brackets",
    "object": "a table, with one `name = value` on each line",
    "str": "text in quotes",
    "int": "an integer",
    "float": "a number",
    "bool": "true or false",
}


def parse_toml(text: str) -> dict[str, Any]:
    """Parse `text`. A syntax error quotes its line, and says what usually causes one."""
    lines = text.split("\n")
    if any(line.count(".") > _MAX_DOTS_PER_LINE for line in lines):
        raise ValueError(f"a line has more than {_MAX_DOTS_PER_LINE} dots. Spread a long list over several lines")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = lines[error.lineno - 1].strip() or text.rstrip().rpartition("\n")[2].strip()
        raise ValueError(
            f"{error}, in `{line[:100]}`. This is TOML: put straight double quotes around names, dates, "
            "percentages and numbers with a decimal comma, and # before a comment"
        ) from None


@contextlib.contextmanager
def prefix_errors(key: str) -> Iterator[None]:
    """Prefix the message of a `ValueError` raised in the block with `key`."""
    try:
        yield
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{key}: {error}") from None


def normalize_key(key: str) -> str:
    """Return a setting's key in lower case, with underscores for hyphens and spaces."""
    return re.sub(r"[- ]", "_", key.strip().lower())


def convert_value[T](value: Any, expected_type: type[T]) -> T:
    """Convert `value` with `msgspec.convert`, describing a type error in terms of TOML's syntax."""
    try:
        return msgspec.convert(value, expected_type)
    except msgspec.ValidationError as error:
        if not (match := _VALIDATION_ERROR.fullmatch(str(error))):
            raise ValueError(str(error)) from None
        expected_name = "str" if "str" in match["expected"] else match["expected"].partition(" ")[0]
        expected, actual = (_TYPE_DESCRIPTIONS.get(name, name) for name in (expected_name, match["actual"]))
        prefix = f"{match['path']}: " if match["path"] else ""
        raise ValueError(f"{prefix}expected {expected}; got {actual.partition(',')[0]}") from None


def convert_settings[T: msgspec.Struct](table: Any, struct_type: type[T], top_level_keys: Collection[str] = ()) -> T:
    """Convert `table` to `struct_type`, ignoring the case and the separators of its keys.

    One of `top_level_keys` in the table was probably typed below a table header by mistake, and the error says so.
    """
    settings = parse_table(table, normalize_key, lambda value: value)
    valid_keys = struct_type.__struct_fields__
    if unknown_keys := [key for key in settings if key not in valid_keys]:
        key = unknown_keys[0]
        advice = " Move it above the first [table]." if key in top_level_keys else suggest_nearest(key, valid_keys)
        raise ValueError(f"unknown key {key!r}.{advice}")
    return convert_value(settings, struct_type)


def parse_table[T](
    table: Any, parse_key: Callable[[str], str], parse_value: Callable[[Any], T], top_level_keys: Collection[str] = ()
) -> dict[str, T]:
    """Parse each key and value of a table whose keys the user chooses. See `convert_settings` for `top_level_keys`."""
    entries: dict[str, T] = {}
    for key, value in convert_value(table, dict[str, Any]).items():
        with prefix_errors(key):
            try:
                parsed_key, parsed_value = parse_key(key), parse_value(value)
            except ValueError:
                if normalize_key(key) in top_level_keys:
                    raise ValueError("move this line above the first [table]") from None
                raise
            if parsed_key in entries:
                raise ValueError("this key is given twice")
            entries[parsed_key] = parsed_value
    return entries
