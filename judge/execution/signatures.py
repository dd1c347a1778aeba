"""Describes the signatures of a solution's functions and classes."""

import inspect
from collections.abc import Iterable, Iterator, Mapping
from types import FunctionType
from typing import Any

from judge.protocol.signatures import MAX_NAME_LENGTH, MAX_PARAMETERS, MAX_SIGNATURES, Parameter, Signature

_SCALAR_TYPES = (bool, int, float, str, type(None))
OPAQUE_DEFAULT = "..."  # the placeholder for a default that is not a literal


def describe_signatures(namespace: Mapping[str, Any], names: Iterable[str]) -> tuple[Signature, ...]:
    """Return the signatures of the Python functions and classes called `names`, and of the classes' methods."""
    signatures = [
        _describe_function(qualified_name, function, bound_count)
        for name in names
        for qualified_name, function, bound_count in _iterate_functions(name, namespace.get(name))
    ]
    return tuple(signatures[:MAX_SIGNATURES])


def _iterate_functions(name: str, value: Any) -> Iterator[tuple[str, FunctionType, int]]:
    """Yield each function with its qualified name and the number of parameters that Python binds by itself."""
    if isinstance(value, FunctionType):
        wrapped = getattr(value, "__wrapped__", None)
        yield name, wrapped if isinstance(wrapped, FunctionType) else value, 0
    elif isinstance(value, type):
        for method_name, method in vars(value).items():
            if isinstance(method, FunctionType):
                yield name if method_name == "__init__" else f"{name}.{method_name}", method, 1


def _describe_function(name: str, function: FunctionType, bound_count: int) -> Signature:
    # This runs for every submission, and inspect.signature is several times slower in a fresh fork.
    code = function.__code__
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    defaults = dict(zip(reversed(names[: code.co_argcount]), reversed(function.__defaults__ or ()), strict=False))
    defaults |= function.__kwdefaults__ or {}
    parameters = tuple(
        Parameter(
            parameter[:MAX_NAME_LENGTH],
            _format_default(defaults[parameter]) if parameter in defaults else None,
            index >= code.co_argcount,
        )
        for index, parameter in enumerate(names[bound_count:MAX_PARAMETERS], bound_count)
    )
    is_variadic = bool(code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS))
    return Signature(ascii(name)[1:-1][:MAX_NAME_LENGTH], parameters, is_variadic)


def _format_default(value: Any) -> str:
    items = value if type(value) is tuple else (value,)
    if not all(type(item) in _SCALAR_TYPES for item in items):
        return OPAQUE_DEFAULT
    try:
        text = repr(value)
    except ValueError:  # an integer past the interpreter's limit on digits
        return OPAQUE_DEFAULT
    return text if len(text) <= MAX_NAME_LENGTH else OPAQUE_DEFAULT
