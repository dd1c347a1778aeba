"""The output of one case, in the form that a runner returns.

A value is flattened into fields, one for each array, string and container in it. Nothing is truncated: a value past a
limit becomes an `OVERSIZED` field, which no reference may produce, so it can never compare equal.
"""

import math
from collections.abc import Iterator
from enum import IntEnum, auto
from typing import Annotated

from msgspec import Meta, Struct

MAX_ELEMENTS = 100_000  # in one array
MAX_DIMENSIONS = 16
MAX_FIELDS = 20_000  # in one case
MAX_DEPTH = 32  # of nested containers
MAX_STRING_LENGTH = 1_000_000  # of the `repr` of a returned string, and of the keys that lead to a value
MAX_TEXT_LENGTH = 1_000  # of a name or a message
FLOAT64_BYTES = 8

Text = Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)]
LongText = Annotated[str, Meta(max_length=MAX_STRING_LENGTH)]
Index = Annotated[int, Meta(ge=0, le=2**31)]
Shape = Annotated[tuple[Annotated[int, Meta(ge=0, le=MAX_ELEMENTS)], ...], Meta(max_length=MAX_DIMENSIONS)]


class FieldRole(IntEnum):
    """Which effect of an action a field belongs to."""

    RESULT = auto()
    UPDATED_ARGUMENT = auto()
    GRADIENT = auto()


class ValueType(IntEnum):
    """What a field holds."""

    REAL_ARRAY = auto()  # a number, a tensor, a NumPy array, or evenly nested sequences of numbers
    COMPLEX_ARRAY = auto()  # each element takes two numbers: its real and its imaginary part
    NONE = auto()
    STRING = auto()  # `text` is its repr
    SEQUENCE = auto()  # `shape` is its length; its items are the fields that follow
    MAPPING = auto()  # likewise
    EXCEPTION = auto()  # `text` is the name of the nearest built-in exception type
    REQUIRES_GRAD = auto()  # an updated argument that became part of the autograd graph
    UNSUPPORTED = auto()  # `text` is the name of its type
    OVERSIZED = auto()
    TIMED_OUT = auto()


class Container(IntEnum):
    """The library whose type holds an array's numbers."""

    TENSOR = auto()
    NDARRAY = auto()
    PYTHON = auto()


class OutputField(Struct, frozen=True, array_like=True, gc=False):
    """The structure of one piece of an output. Two outputs with equal fields differ at most in numbers and dtypes."""

    action_index: Index
    role: FieldRole
    location: LongText  # the argument's name, if any, followed by subscripts
    value_type: ValueType
    shape: Shape = ()
    text: LongText = ""

    @property
    def number_count(self) -> int:
        """The number of entries of `CaseOutput.numbers` that belong to this field."""
        if self.value_type is ValueType.REAL_ARRAY:
            return math.prod(self.shape)
        return 2 * math.prod(self.shape) if self.value_type is ValueType.COMPLEX_ARRAY else 0

    @property
    def is_array(self) -> bool:
        """Whether the field holds numbers."""
        return self.value_type <= ValueType.COMPLEX_ARRAY


class ArrayType(Struct, frozen=True, array_like=True, gc=False):
    """The container and dtype of an array. The dtype of Python numbers is "int", "float" or "complex"."""

    container: Container
    dtype: Annotated[str, Meta(max_length=32)]

    @property
    def is_inexact(self) -> bool:
        """Whether the elements are floating-point numbers."""
        return self.dtype.startswith(("float", "bfloat", "complex"))


class CaseOutput(Struct, frozen=True, array_like=True, gc=False):
    """Everything that is compared of one case."""

    fields: Annotated[tuple[OutputField, ...], Meta(min_length=1, max_length=MAX_FIELDS + 2)]
    array_types: tuple[ArrayType | None, ...]  # one for each field
    numbers: bytes  # the elements of every array as float64, concatenated
    # Integers that `numbers` and `array_types` do not identify: those beyond 2**53, and those in a list with floats.
    # Each is an index into `numbers` and a signed big-endian value.
    exact_integers: tuple[tuple[Index, bytes], ...] = ()
    mutated: bool = False  # an input was modified

    @property
    def raised(self) -> str:
        """The name of the exception that ended the case, or an empty string."""
        return self.fields[-1].text if self.fields[-1].value_type is ValueType.EXCEPTION else ""

    @property
    def timed_out(self) -> bool:
        """Whether the case did not finish within the time limit."""
        return self.fields[-1].value_type is ValueType.TIMED_OUT

    def iterate_arrays(self) -> Iterator[tuple[OutputField, ArrayType, slice]]:
        """Yield each array field with its type and its slice of the numbers."""
        start = 0
        for field, array_type in zip(self.fields, self.array_types, strict=True):
            if array_type:
                yield field, array_type, slice(start, start := start + field.number_count)

    def decode_exact_integers(self) -> dict[int, int]:
        """Return `exact_integers` as a mapping from index to value."""
        return {index: int.from_bytes(content, signed=True) for index, content in self.exact_integers}

    def is_consistent(self) -> bool:
        """Return whether the attributes agree with each other, which the schema alone does not ensure."""
        number_count = sum(field.number_count for field in self.fields)
        return (
            [field.is_array for field in self.fields] == [array_type is not None for array_type in self.array_types]
            and len(self.numbers) == FLOAT64_BYTES * number_count
            and all(is_within_array_limits(field.shape) for field in self.fields)
            and all(index < number_count for index, _ in self.exact_integers)
        )


def is_within_array_limits(shape: tuple[int, ...]) -> bool:
    """Return whether an array of `shape` may be returned. Empty dimensions do not excuse the others."""
    return len(shape) <= MAX_DIMENSIONS and math.prod(filter(None, shape)) <= MAX_ELEMENTS


def build_marker_output(value_type: ValueType, text: str = "") -> CaseOutput:
    """Return the output of a case that produced nothing but an exception or a timeout."""
    return CaseOutput((OutputField(0, FieldRole.RESULT, "", value_type, (), text),), (None,), b"")


TIMED_OUT_OUTPUT = build_marker_output(ValueType.TIMED_OUT)
