"""Converts the expected outputs in a format 1 handout, which stored display text, to typed outputs."""

import math
import re
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace

from judge.protocol.outputs import ArrayType, CaseOutput, Container, FieldRole, OutputField, Shape, ValueType

_MAX_TEXT_LENGTH = 200
_MAX_FIELDS = 2_000
_PATH = re.compile(
    r"(?:call (?P<number>\d+): )?(?:result|gradient of (?P<gradient>\w+)|(?P<updated>\w+) afterwards)(?P<keys>\[.*)?",
    re.DOTALL,
)


class OutputV1(Struct, array_like=True):
    """An output as format 1 stores it. A part is a path, a text and a shape, and holds numbers if it has no text."""

    parts: Annotated[tuple[tuple[str, str, Shape], ...], Meta(max_length=_MAX_FIELDS + 2)]
    kinds: tuple[str, ...]
    numbers: bytes


def convert_output(stored: OutputV1) -> CaseOutput:
    """Return `stored` as a typed output. Raise `ValueError` if it is inconsistent."""
    values, start = np.frombuffer(stored.numbers), 0
    fields, array_types = [], []
    for (path, text, shape), kind in zip(stored.parts, stored.kinds, strict=True):
        end = start if text else start + math.prod(shape)
        fields.append(_convert_field(path, text, shape))
        array_types.append(None if text else _convert_kind(kind, values[start:end]))
        start = end
    return CaseOutput(tuple(fields), tuple(array_types), stored.numbers)


def truncate_output(output: CaseOutput) -> CaseOutput:
    """Return as much of a submission's `output` as format 1 stored of the expected one."""
    fields = tuple(replace(field, text=field.text[:_MAX_TEXT_LENGTH]) for field in output.fields[:_MAX_FIELDS])
    byte_count = np.dtype("float64").itemsize * sum(field.number_count for field in fields)
    return CaseOutput(fields, output.array_types[:_MAX_FIELDS], output.numbers[:byte_count], (), output.mutated)


def _convert_field(path: str, text: str, shape: tuple[int, ...]) -> OutputField:
    if not (match := _PATH.fullmatch(path)):
        raise ValueError(f"unknown output path {path!r}")
    role = (
        FieldRole.GRADIENT
        if match["gradient"]
        else FieldRole.UPDATED_ARGUMENT
        if match["updated"]
        else FieldRole.RESULT
    )
    location = (match["gradient"] or match["updated"] or "") + (match["keys"] or "")
    field = OutputField(int(match["number"] or 1) - 1, role, location, ValueType.REAL_ARRAY, shape)
    match text.split(" "):
        case [""]:
            return field
        case ["None"]:
            return replace(field, value_type=ValueType.NONE)
        case ["raises", name]:
            return replace(field, value_type=ValueType.EXCEPTION, text=name)
        case ["a", "sequence" | "dict" as kind, "of", length]:
            value_type = ValueType.MAPPING if kind == "dict" else ValueType.SEQUENCE
            return replace(field, value_type=value_type, shape=(int(length),))
        case ["part", "of", "the", "autograd", "graph"]:
            return replace(field, value_type=ValueType.REQUIRES_GRAD)
        case _:
            return replace(field, value_type=ValueType.STRING, text=text)


def _convert_kind(kind: str, values: np.ndarray) -> ArrayType:
    if kind == "python":
        return ArrayType(Container.PYTHON, "int" if np.array_equal(values, values.round()) else "float")
    return ArrayType(Container.NDARRAY, "float64") if kind == "numpy" else ArrayType(Container.TENSOR, kind)
