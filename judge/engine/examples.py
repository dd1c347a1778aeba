"""Converts the result of a case that may be shown into the record's display form."""

import functools
import math
import sys

import numpy as np
from msgspec.structs import replace

from judge.engine.case_result import CaseResult
from judge.engine.case_source import CaseSource, generate_case_source
from judge.engine.comparison import ExpectedOutput
from judge.engine.suite import Suite
from judge.engine.tracebacks import build_submission_error
from judge.protocol.messages import CaseTrace
from judge.protocol.outputs import CaseOutput, Container, FieldRole, OutputField, ValueType
from judge.results.model import Example, OutputValue
from judge.submission.model import Submission

MAX_SHOWN_NUMBERS = 1024
MAX_SHOWN_FIELDS = 64
MAX_SHOWN_TEXT_LENGTH = 200

_CONTAINER_KINDS = {Container.NDARRAY: "numpy", Container.PYTHON: "python"}
_PATH_FORMATS = {
    FieldRole.RESULT: "result{}",
    FieldRole.UPDATED_ARGUMENT: "{} afterwards",
    FieldRole.GRADIENT: "gradient of {}",
}
_TEXT_FORMATS = {
    ValueType.NONE: "None",
    ValueType.STRING: "{text}",
    ValueType.SEQUENCE: "a sequence of {length}",
    ValueType.MAPPING: "a dict of {length}",
    ValueType.EXCEPTION: "raises {text}",
    ValueType.REQUIRES_GRAD: "part of the autograd graph",
    ValueType.UNSUPPORTED: "an object of type {text}",
    ValueType.OVERSIZED: "a value that is too large to compare",
    ValueType.TIMED_OUT: "did not finish",
}


def build_example(result: CaseResult, trace: CaseTrace, submission: Submission) -> Example:
    """Return the example for a case that may be shown."""
    actual, expected = result.actual, result.expected
    mismatches = _find_mismatches_by_field(expected, actual)
    is_script = len(result.case) > 1
    expected_values = _build_values(expected.output, actual, mismatches, is_script)
    actual_values = _build_values(actual, expected.output, mismatches, is_script)
    source = _get_case_source(result.suite, result.case_index, actual.mutated)
    if actual.mutated:
        expected_values += (OutputValue("inputs afterwards", "unchanged", "", (), ()),)
        actual_values += (OutputValue("inputs afterwards", "changed", "", (), ()),)
    is_unexpected = trace.failure and actual.fields[-1] != expected.output.fields[-1]
    return Example(
        label=result.group.label,
        code=source.statements,
        passed=result.passed,
        expected=expected_values,
        got=actual_values,
        printed=trace.printed,
        error=build_submission_error(trace.failure, submission) if trace.failure and is_unexpected else None,
        outline=source.outline,
        has_gradients=result.has_gradients,
    )


def _find_mismatches_by_field(expected: ExpectedOutput, actual: CaseOutput) -> dict[OutputField, tuple[int, ...]]:
    """Compare the arrays one by one, so that one wrong shape does not hide the other errors."""
    actual_spans = {field: span for field, _, span in actual.iterate_arrays()}
    expected_spans = {field: span for field, _, span in expected.output.iterate_arrays()}
    if actual.fields != expected.output.fields:
        values, actual_values = expected.values.copy(), np.frombuffer(actual.numbers)
        for field in actual_spans.keys() & expected_spans.keys():
            values[expected_spans[field]] = actual_values[actual_spans[field]]
        actual = replace(expected.output, numbers=values.tobytes())
    mask = expected.find_mismatches(actual)
    return {field: tuple(np.flatnonzero(mask[span]).tolist()) for field, span in expected_spans.items()}


def _build_values(
    output: CaseOutput, other: CaseOutput, mismatches: dict[OutputField, tuple[int, ...]], is_script: bool
) -> tuple[OutputValue, ...]:
    """Return the fields of `output` to show beside `other`: a window that includes their first difference."""
    other_fields = {_get_position(field): field for field in other.fields}
    first_difference = next(
        (
            index
            for index, field in enumerate(output.fields)
            if mismatches.get(field) or other_fields.get(_get_position(field)) != field
        ),
        0,
    )
    start = first_difference if first_difference >= MAX_SHOWN_FIELDS else 0
    arrays = {field: (array_type, span) for field, array_type, span in output.iterate_arrays()}
    all_numbers, exact_integers = np.frombuffer(output.numbers), output.decode_exact_integers()
    values = []
    for field in output.fields[start : start + MAX_SHOWN_FIELDS]:
        path = _format_path(field, is_script)
        if field not in arrays:
            other_text = other_fields.get(_get_position(field), field).text
            values.append(OutputValue(path, _format_text(field, other_text), "", (), ()))
            continue
        array_type, span = arrays[field]
        numbers = tuple(
            _format_number(exact_integers.get(index, number))
            for index, number in enumerate(all_numbers[span][:MAX_SHOWN_NUMBERS].tolist(), span.start)
        )
        shape = (*field.shape, 2) if field.value_type is ValueType.COMPLEX_ARRAY else field.shape
        mismatch_indices = tuple(
            index for index in mismatches.get(field, ())[:MAX_SHOWN_NUMBERS] if index < MAX_SHOWN_NUMBERS
        )
        kind = _CONTAINER_KINDS.get(array_type.container, array_type.dtype)
        values.append(OutputValue(path, "", kind, shape, numbers, mismatch_indices))
    return tuple(values)


def _get_position(field: OutputField) -> tuple[int, FieldRole, str]:
    return field.action_index, field.role, field.location


def _format_path(field: OutputField, is_script: bool) -> str:
    path = _PATH_FORMATS[field.role].format(field.location[:MAX_SHOWN_TEXT_LENGTH])
    return f"call {field.action_index + 1}: {path}" if is_script else path


def _format_text(field: OutputField, other_text: str) -> str:
    """Return the text of a field without numbers. A long string is cut around its first difference from the other."""
    text = field.text
    if len(text) > MAX_SHOWN_TEXT_LENGTH:
        pairs = enumerate(zip(text, other_text, strict=False))
        difference = next((index for index, (one, other) in pairs if one != other), 0)
        start = max(0, difference - MAX_SHOWN_TEXT_LENGTH // 2)
        end = start + MAX_SHOWN_TEXT_LENGTH
        text = f"{'...' if start else ''}{text[start:end]}{'...' if end < len(text) else ''}"
    return _TEXT_FORMATS[field.value_type].format(text=text, length=math.prod(field.shape))


def _format_number(number: float) -> int | float | str:
    if isinstance(number, int):
        return number if number.bit_length() <= sys.float_info.max_exp - 1 else "inf" if number > 0 else "-inf"
    return number if math.isfinite(number) else str(number)


@functools.lru_cache(maxsize=1024)
def _get_case_source(suite: Suite, index: int, prints_inputs: bool) -> CaseSource:
    return generate_case_source(suite.cases[index], suite.expected[index].output, prints_inputs)
