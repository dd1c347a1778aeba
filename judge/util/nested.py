"""Traversal of nested lists, tuples and dicts."""

from collections.abc import Callable, Iterator
from typing import Any


def iterate_children(value: Any) -> Iterator[tuple[Any, Any]]:
    """Yield the `(key, item)` pairs of a dict, list or tuple, and nothing for any other value."""
    if isinstance(value, dict):
        yield from value.items()
    elif isinstance(value, list | tuple):
        yield from enumerate(value)


def iterate_leaves(value: Any, keys: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """Yield each value that is not a container, with the keys that lead to it. Dict keys are sorted by `repr`."""
    if isinstance(value, dict | list | tuple):
        for key in sorted(value, key=repr) if isinstance(value, dict) else range(len(value)):
            yield from iterate_leaves(value[key], (*keys, key))
    else:
        yield keys, value


def map_nested(function: Callable[[Any], Any], value: Any, memo: dict[int, Any] | None = None) -> Any:
    """Return a copy of `value` with `function` applied to each leaf.

    An object that occurs twice is converted once, so that the copy shares what `value` shares. Pass the same `memo`
    to extend that across calls, and keep the converted values alive meanwhile: it is keyed by `id`.
    """
    memo = {} if memo is None else memo
    if id(value) not in memo:
        if isinstance(value, dict):
            memo[id(value)] = {key: map_nested(function, item, memo) for key, item in value.items()}
        elif isinstance(value, list | tuple):
            items = [map_nested(function, item, memo) for item in value]
            memo[id(value)] = items if isinstance(value, list) else tuple(items)
        else:
            memo[id(value)] = function(value)
    return memo[id(value)]


def format_subscripts(keys: tuple[Any, ...]) -> str:
    """Return `keys` as Python subscripts, such as `['layers'][0]`."""
    return "".join(f"[{key!r}]" for key in keys)
