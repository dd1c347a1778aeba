"""A handout's `examples.json`: public examples with their expected outputs, as values and no code."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, NoReturn

import msgspec
import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace

from judge.errors import ProblemError, UnsupportedFormatError
from judge.problem.cases import Group
from judge.problem.draw import Draw
from judge.problem.problem_set import read_text
from judge.problem.stored_outputs_v1 import OutputV1, convert_output
from judge.protocol.cases import Action, ActionReference, SerializedCase, SerializedTensor
from judge.protocol.outputs import CaseOutput, Shape

EXAMPLES_FORMAT = 2


class StoredExample(NamedTuple):
    """A public example, and the reference's output on it."""

    group: Group
    case: SerializedCase
    output: CaseOutput
    is_truncated: bool = False  # format 1 stored only the start of a long output


class _StoredFloat(Struct, tag="float"):
    text: str  # JSON has no infinity


class _StoredTensor(Struct, tag="tensor"):
    dtype: Literal["float64", "float32", "int64", "int32", "uint8", "bool"]
    shape: Shape
    data: bytes


class _StoredActionResult(Struct, tag="result"):
    action: int


class _StoredContainer(Struct, tag="container"):
    kind: Literal["list", "tuple", "dict"]
    items: list[int]  # indices of earlier values; a dict alternates keys and values


_StoredValue = bool | int | str | _StoredFloat | _StoredTensor | _StoredActionResult | _StoredContainer | None


class _StoredGroup(Struct):
    name: str
    label: str
    weight: Annotated[float, Meta(gt=0)]
    refusal: bool


class _StoredCase[Output](Struct):
    """Each argument is an index into `values`, so that an object which is passed twice stays one object."""

    group: str
    values: list[_StoredValue]
    actions: Annotated[list[Action], Meta(min_length=1)]
    outcome: Output


class _ExamplesHeader(Struct):
    format: int


class _ExamplesFile[Output](_ExamplesHeader):
    groups: list[_StoredGroup]
    examples: Annotated[list[_StoredCase[Output]], Meta(min_length=1)]


def encode_examples(groups: Sequence[Group], examples: Sequence[StoredExample]) -> bytes:
    """Return the contents of `examples.json`."""
    stored_groups = [_StoredGroup(group.name, group.label, group.weight, group.refusal) for group in groups]
    return msgspec.json.encode(_ExamplesFile(EXAMPLES_FORMAT, stored_groups, list(map(_encode_case, examples)))) + b"\n"


def load_examples(path: Path) -> tuple[tuple[Group, ...], tuple[StoredExample, ...]]:
    """Return the groups and examples in `path`. Raise `ProblemError` if it is corrupt."""
    text = read_text(path)
    try:
        if (version := msgspec.json.decode(text, type=_ExamplesHeader).format) > EXAMPLES_FORMAT:
            raise UnsupportedFormatError(str(path), version, EXAMPLES_FORMAT)
        file_type: Any = _ExamplesFile[OutputV1] if version == 1 else _ExamplesFile[CaseOutput]
        file = msgspec.json.decode(text, type=file_type)
        groups = {
            group.name: Group(group.name, group.label, _reject_generation, 0, group.weight, group.refusal)
            for group in file.groups
        }
        examples = tuple(
            StoredExample(groups[stored.group], _decode_case(stored), _decode_output(stored.outcome), version == 1)
            for stored in file.examples
        )
    except (msgspec.DecodeError, LookupError, TypeError, ValueError, RecursionError) as error:
        raise ProblemError(f"{path} is corrupt ({error}). Download the handout again.") from None
    return tuple(groups.values()), examples


def _encode_case(example: StoredExample) -> _StoredCase[CaseOutput]:
    values: list[_StoredValue] = []
    indices: dict[int, int] = {}

    def add_value(value: Any) -> int:
        if id(value) not in indices:
            stored = value
            if isinstance(value, float):
                stored = _StoredFloat(repr(value))
            elif isinstance(value, SerializedTensor):
                stored = _StoredTensor(value.dtype, value.shape, value.data)  # type: ignore[arg-type]
            elif isinstance(value, ActionReference):
                stored = _StoredActionResult(value.action)
            elif isinstance(value, dict):
                stored = _StoredContainer("dict", [add_value(item) for pair in value.items() for item in pair])
            elif isinstance(value, list | tuple):
                stored = _StoredContainer("list" if isinstance(value, list) else "tuple", list(map(add_value, value)))
            indices[id(value)] = len(values)
            values.append(stored)
        return indices[id(value)]

    actions = [_convert_arguments(action, add_value) for action in example.case]
    return _StoredCase(example.group.name, values, actions, example.output)


def _decode_case(stored_case: _StoredCase[Any]) -> SerializedCase:
    values: list[Any] = []
    for stored in stored_case.values:
        match stored:
            case _StoredFloat(text):
                values.append(float(text))
            case _StoredTensor(dtype, shape, data):
                values.append(SerializedTensor(dtype, np.frombuffer(data, dtype).reshape(shape).shape, data))
            case _StoredActionResult(action):
                values.append(ActionReference(action))
            case _StoredContainer("dict", items):
                values.append({values[key]: values[item] for key, item in zip(items[::2], items[1::2], strict=True)})
            case _StoredContainer(kind, items):
                values.append((list if kind == "list" else tuple)(values[item] for item in items))
            case _:
                values.append(stored)
    return tuple(_convert_arguments(action, values.__getitem__) for action in stored_case.actions)


def _convert_arguments(action: Action, convert: Callable[[Any], Any]) -> Action:
    arguments = action.arguments and {name: convert(value) for name, value in action.arguments.items()}
    return replace(action, arguments=arguments)


def _decode_output(stored: CaseOutput | OutputV1) -> CaseOutput:
    output = convert_output(stored) if isinstance(stored, OutputV1) else stored
    if not output.is_consistent():
        raise ValueError("an expected output does not match its shape")
    return output


def _reject_generation(draw: Draw) -> NoReturn:
    raise ProblemError("a handout has no case generator.")
