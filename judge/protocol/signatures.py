"""A function's parameters, as a runner reports them."""

from typing import Annotated

from msgspec import Meta, Struct

MAX_PARAMETERS = 64
MAX_SIGNATURES = 64
MAX_NAME_LENGTH = 100

Name = Annotated[str, Meta(max_length=MAX_NAME_LENGTH)]


class Parameter(Struct, frozen=True, array_like=True, gc=False):
    """A named parameter. `default` is the `repr` of its default value, or None if it is required."""

    name: Name
    default: Name | None
    is_keyword_only: bool = False


class Signature(Struct, frozen=True, array_like=True, gc=False):
    """The parameters of a function, a class or a `Class.method`, without `self`."""

    name: Name
    parameters: Annotated[tuple[Parameter, ...], Meta(max_length=MAX_PARAMETERS)]
    is_variadic: bool = False  # it also takes *args or **kwargs


Signatures = Annotated[tuple[Signature, ...], Meta(max_length=MAX_SIGNATURES)]
