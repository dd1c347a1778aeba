"""Flattens the values of a case into a `CaseOutput`."""

import numbers
import sys
from typing import Any

import numpy as np
import torch

from judge.protocol.outputs import (
    MAX_DEPTH,
    MAX_DIMENSIONS,
    MAX_ELEMENTS,
    MAX_FIELDS,
    MAX_STRING_LENGTH,
    ArrayType,
    CaseOutput,
    Container,
    FieldRole,
    OutputField,
    ValueType,
    is_within_array_limits,
)

_MAX_EXACT_FLOAT = 2**53  # float64 holds every integer below this
_FLOAT64 = np.dtype("float64")
_COMPLEX128 = np.dtype("complex128")
# The built-in types come first, because a check against an abstract base class is slow.
_INTEGER_TYPES = (int, numbers.Integral, np.bool_)
_REAL_TYPES = (float, *_INTEGER_TYPES, numbers.Real)
_NUMBER_TYPES = (*_REAL_TYPES, numbers.Complex)
_TENSOR_TYPES = {
    dtype: ArrayType(Container.TENSOR, str(dtype).removeprefix("torch."))
    for dtype in vars(torch).values()
    if type(dtype) is torch.dtype
}


class OutputEncoder:
    """Collects one case's output. Values are copied as they are added, so later actions cannot alter them."""

    __slots__ = ("_array_types", "_chunks", "_exact_integers", "_fields", "_number_count", "action_index")

    def __init__(self) -> None:
        self.action_index = 0
        self._fields: list[OutputField] = []
        self._array_types: list[ArrayType | None] = []
        self._chunks: list[bytes] = []
        self._exact_integers: list[tuple[int, bytes]] = []
        self._number_count = 0

    def build_output(self, mutated: bool = False) -> CaseOutput:
        """Return everything that was added. A case that only constructs an object has the result None."""
        if not self._fields:
            self.add_marker(FieldRole.RESULT, "", ValueType.NONE)
        return CaseOutput(
            tuple(self._fields), tuple(self._array_types), b"".join(self._chunks), tuple(self._exact_integers), mutated
        )

    def add_marker(
        self, role: FieldRole, location: str, value_type: ValueType, shape: tuple[int, ...] = (), text: str = ""
    ) -> None:
        """Add a field that holds no numbers."""
        self._fields.append(OutputField(self.action_index, role, location, value_type, shape, text))
        self._array_types.append(None)

    def add_value(self, role: FieldRole, location: str, value: Any, depth: int = 0) -> None:
        """Add the fields of `value` and of everything that it contains."""
        if len(self._fields) >= MAX_FIELDS or depth > MAX_DEPTH or len(location) > MAX_STRING_LENGTH:
            self._add_oversized(role)
        elif isinstance(value, torch.Tensor):
            self._add_tensor(role, location, value)
        elif value is None:
            self.add_marker(role, location, ValueType.NONE)
        elif isinstance(value, str):
            self._add_string(role, location, value)
        elif isinstance(value, np.ndarray) and value.dtype.kind in "biufc":
            self._add_array(role, location, value, ArrayType(Container.NDARRAY, value.dtype.name))
        elif (shape := _find_numeric_shape(value)) is not None:
            self._add_python_numbers(role, location, value, shape)
        elif isinstance(value, list | tuple | dict):
            self._add_container(role, location, value, depth)
        else:
            self.add_marker(role, location, ValueType.UNSUPPORTED, text=ascii(type(value).__name__[:60])[1:-1])

    def _add_oversized(self, role: FieldRole) -> None:
        if len(self._fields) <= MAX_FIELDS:
            self.add_marker(role, "", ValueType.OVERSIZED)

    def _add_string(self, role: FieldRole, location: str, value: str) -> None:
        text = str.__repr__(value[:MAX_STRING_LENGTH])  # escapes lone surrogates, which the reply cannot encode
        if len(text) > MAX_STRING_LENGTH:
            self._add_oversized(role)
        else:
            self.add_marker(role, location, ValueType.STRING, text=text)

    def _add_container(self, role: FieldRole, location: str, value: Any, depth: int) -> None:
        if len(value) > MAX_FIELDS:
            self._add_oversized(role)
            return
        if isinstance(value, dict):
            self.add_marker(role, location, ValueType.MAPPING, (len(value),))
            items = sorted(((_format_key(key), item) for key, item in value.items()), key=lambda pair: pair[0])
        else:
            self.add_marker(role, location, ValueType.SEQUENCE, (len(value),))
            items = [(str(index), item) for index, item in enumerate(value)]
        for key, item in items:
            self.add_value(role, f"{location}[{key}]", item, depth + 1)

    def _add_tensor(self, role: FieldRole, location: str, tensor: torch.Tensor) -> None:
        array_type = _TENSOR_TYPES[dtype := tensor.dtype]
        if tensor.numel() > MAX_ELEMENTS:
            self._add_oversized(role)
            return
        if dtype is not torch.float64 and array_type.is_inexact:  # NumPy lacks bfloat16 and complex32
            tensor = tensor.to(torch.complex128 if tensor.is_complex() else torch.float64)
        self._add_array(role, location, tensor.numpy(force=True), array_type)

    def _add_python_numbers(self, role: FieldRole, location: str, value: Any, shape: tuple[int, ...]) -> None:
        if not is_within_array_limits(shape):
            self._add_oversized(role)
            return
        elements = [value]
        for _ in shape:
            elements = [item for sequence in elements for item in sequence]
        if not all(isinstance(element, _REAL_TYPES) for element in elements):
            array = np.array(elements, _COMPLEX128).reshape(shape)
            self._add_array(role, location, array, ArrayType(Container.PYTHON, "complex"))
            return
        integers = {
            index: int(element) for index, element in enumerate(elements) if isinstance(element, _INTEGER_TYPES)
        }
        is_mixed = len(integers) < len(elements)
        for index, integer in integers.items():
            if is_mixed or abs(integer) >= _MAX_EXACT_FLOAT:
                self._add_exact_integer(index, integer)
                elements[index] = max(-sys.float_info.max, min(integer, sys.float_info.max))
        array_type = ArrayType(Container.PYTHON, "float" if is_mixed else "int")
        self._add_array(role, location, np.array(elements, _FLOAT64).reshape(shape), array_type)

    def _add_array(self, role: FieldRole, location: str, array: np.ndarray, array_type: ArrayType) -> None:
        if not is_within_array_limits(array.shape):
            self._add_oversized(role)
            return
        kind = array.dtype.kind
        converted_array = array.astype(_COMPLEX128 if kind == "c" else _FLOAT64, copy=False)
        if kind in "iu":
            for index in np.flatnonzero(np.abs(converted_array) >= _MAX_EXACT_FLOAT).tolist():
                self._add_exact_integer(index, int(array.flat[index]))
        value_type = ValueType.COMPLEX_ARRAY if kind == "c" else ValueType.REAL_ARRAY
        self._fields.append(OutputField(self.action_index, role, location, value_type, array.shape))
        self._array_types.append(array_type)
        self._chunks.append(converted_array.tobytes())
        self._number_count += converted_array.nbytes // _FLOAT64.itemsize

    def _add_exact_integer(self, index: int, value: int) -> None:
        content = value.to_bytes(value.bit_length() // 8 + 1, signed=True)
        self._exact_integers.append((self._number_count + index, content))


def _find_numeric_shape(value: Any, depth: int = 0) -> tuple[int, ...] | None:
    """Return the shape of a number or of evenly nested sequences of numbers, or None for anything else."""
    if isinstance(value, _NUMBER_TYPES):
        return ()
    if not isinstance(value, list | tuple) or depth >= MAX_DIMENSIONS:
        return None
    item_shape = _find_numeric_shape(value[0], depth + 1) if value else ()
    if item_shape is None or any(_find_numeric_shape(item, depth + 1) != item_shape for item in value[1:]):
        return None
    return (len(value), *item_shape)


def _format_key(key: Any) -> str:
    """Return the `repr` of a dict key, without the NumPy scalar types that Python's own lookup ignores."""
    if isinstance(key, tuple):
        return f"({', '.join(map(_format_key, key))}{',' if len(key) == 1 else ''})"
    return repr(key.item() if isinstance(key, np.generic) else key).encode(errors="backslashreplace").decode()
