"""Hypotheses that the values are computed correctly and then reshaped, transposed, rounded or narrowed.

Each hypothesis undoes its mistake in the outputs. It is named only if the reference, with or without pitfalls, then
reproduces all of them.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from msgspec.structs import replace

from judge.engine.case_result import CaseResult, CaseResults
from judge.engine.diagnosis.pitfall_search import MIN_EVIDENCE
from judge.protocol.outputs import CaseOutput, FieldRole, OutputField, ValueType
from judge.results.general_mistakes import GeneralMistake
from judge.results.model import Mistake

_MAX_DECIMALS = 11
_MIN_FINE_DECIMALS = 3  # coarser rounding hides too much to tell pitfalls apart, and costs more
_COARSE_ROUNDING_DEDUCTION = 0.3
_TRANSPOSE_DEDUCTION = 0.2
_HALF_PRECISION_DTYPES = {"float16": torch.float16, "bfloat16": torch.bfloat16}
_DIMENSION_NAMES = ("", "D", "N, D", "B, N, D", "N, C, H, W")


@dataclass(frozen=True)
class OutputHypothesis:
    """The results as they would be without `mistakes`, up to `extra_tolerance`."""

    results: CaseResults
    mistakes: tuple[Mistake, ...] = ()
    extra_tolerance: float = 0
    allows_pitfalls: bool = True


def generate_hypotheses(results: CaseResults) -> Iterator[OutputHypothesis]:
    """Yield the hypotheses that the outputs suggest, simplest first. The first is that they need no correction."""
    bases = [OutputHypothesis(results)]
    yield bases[0]
    for hypothesis in _undo_reshape(results), _undo_transpose(results), _undo_half_precision(results):
        if hypothesis:
            bases.append(hypothesis)
            yield hypothesis
    yield from filter(None, map(_allow_rounding, bases))


def _undo_reshape(results: CaseResults) -> OutputHypothesis | None:
    shapes = [_find_reshaped_field(result) for result in results.all]
    if not any(shapes):
        return None
    corrected_results = _correct_outputs(
        results,
        lambda result: (
            replace(result.actual, fields=result.expected.output.fields)
            if _find_reshaped_field(result)
            else result.actual
        ),
    )
    public_shapes = next(filter(None, shapes[: len(results.public)]), None)
    if public_shapes:
        description = f"the shape is {public_shapes[0]} for {public_shapes[1]}"
    else:
        description = _describe_hidden_reshape(*next(filter(None, shapes)))
    explanation = (
        f"The values are right, but {description}. Look for a missing or extra `keepdim`, `squeeze`, `unsqueeze` or "
        "`reshape`, or an operand that broadcasts to more dimensions."
    )
    return OutputHypothesis(corrected_results, (Mistake.from_general(GeneralMistake.WRONG_SHAPE, explanation),))


def _find_reshaped_field(result: CaseResult) -> tuple[tuple[int, ...], tuple[int, ...]] | None:
    """Return the first actual and expected shapes that differ, if the fields differ only by reshaping arrays."""
    actual_fields, expected_fields = result.actual.fields, result.expected.output.fields
    if result.has_expected_fields or len(actual_fields) != len(expected_fields):
        return None
    pairs = [pair for pair in zip(actual_fields, expected_fields, strict=True) if pair[0] != pair[1]]
    is_reshape = all(
        actual.is_array
        and actual.number_count == expected.number_count
        and replace(actual, shape=expected.shape) == expected
        for actual, expected in pairs
    )
    return (pairs[0][0].shape, pairs[0][1].shape) if is_reshape else None


def _describe_hidden_reshape(actual: tuple[int, ...], expected: tuple[int, ...]) -> str:
    """Describe the shapes of a hidden case with one of a few fixed labels, which reveal none of its sizes."""
    if 0 < len(expected) < len(_DIMENSION_NAMES):
        names = _DIMENSION_NAMES[len(expected)]
        expected_text = f"({names},)" if len(expected) == 1 else f"({names})"
        if actual == (1, *expected):
            return f"the shape is (1, {names}) for {expected_text}"
        if actual == (*expected, 1):
            return f"the shape is ({names}, 1) for {expected_text}"
    if len(actual) < len(expected) and 1 in expected:
        return "a dimension of size 1 is missing from some outputs"
    return "some outputs have the wrong shape"


def _undo_transpose(results: CaseResults) -> OutputHypothesis | None:
    def is_transposed(result: CaseResult) -> bool:
        return not result.has_expected_fields and _transpose_result(result).fields == result.expected.output.fields

    results = results.exclude_gradient_cases()  # their weighting follows the order of the elements
    if not any(map(is_transposed, results.mismatches)):
        return None
    explanation = "The values are right, but the last two dimensions of the result are transposed."
    mistake = Mistake.from_general(GeneralMistake.WRONG_SHAPE, explanation, _TRANSPOSE_DEDUCTION)
    return OutputHypothesis(_correct_outputs(results, _transpose_result), (mistake,))


def _transpose_result(result: CaseResult) -> CaseOutput:
    output = result.actual
    values = np.frombuffer(output.numbers).copy()
    transposed_fields: dict[OutputField, OutputField] = {}
    for field, _, span in output.iterate_arrays():
        if field.role is FieldRole.RESULT and field.value_type is ValueType.REAL_ARRAY and len(field.shape) > 1:
            array = values[span].reshape(field.shape).mT
            values[span] = array.flatten()
            transposed_fields[field] = replace(field, shape=array.shape)
    fields = tuple(transposed_fields.get(field, field) for field in output.fields)
    return replace(output, fields=fields, numbers=values.tobytes())


def _undo_half_precision(results: CaseResults) -> OutputHypothesis | None:
    """Restore the numbers that equal the expected ones after a cast. The wrong dtype is named separately."""

    def restore_values(result: CaseResult) -> CaseOutput:
        values, expected_values = np.frombuffer(result.actual.numbers).copy(), result.expected.values
        for _, array_type, span in result.actual.iterate_arrays() if result.has_expected_fields else ():
            if dtype := _HALF_PRECISION_DTYPES.get(array_type.dtype):
                narrowed_values = torch.tensor(expected_values[span]).to(dtype).double().numpy()
                values[span] = np.where(values[span] == narrowed_values, expected_values[span], values[span])
        return replace(result.actual, numbers=values.tobytes())

    array_types = {array_type for result in results.mismatches for array_type in result.actual.array_types}
    if not any(array_type and array_type.dtype in _HALF_PRECISION_DTYPES for array_type in array_types):
        return None
    return OutputHypothesis(_correct_outputs(results.exclude_gradient_cases(), restore_values), allows_pitfalls=False)


def _allow_rounding(base: OutputHypothesis) -> OutputHypothesis | None:
    results = base.results.exclude_gradient_cases()  # the gradient of rounding is zero
    mismatches = [result for result in results.mismatches if result.actual.numbers]
    decimals = _count_decimals(np.frombuffer(b"".join(result.actual.numbers for result in mismatches)))
    if not decimals or len(mismatches) < min(MIN_EVIDENCE, len(results.public) // 2):
        return None
    is_fine = decimals >= _MIN_FINE_DECIMALS
    explanation = (
        f"The result is rounded to {decimals} decimal place{'s' if decimals > 1 else ''}. Return it in full "
        "precision: round only what you print."
    )
    deduction = 0 if is_fine else _COARSE_ROUNDING_DEDUCTION
    mistake = Mistake.from_general(GeneralMistake.ROUNDED_OUTPUT, explanation, deduction)
    return OutputHypothesis(results, (*base.mistakes, mistake), 0.5 * 10.0**-decimals, is_fine)


def _count_decimals(values: np.ndarray) -> int | None:
    """Return the fewest decimal places that represent every finite value, or None if they are not rounded."""
    values = values[np.isfinite(values)]
    ulp_tolerance = 4 * math.ulp(1.0) * np.abs(values)
    for decimals in range(_MAX_DECIMALS, -1, -1):
        if (np.abs(values.round(decimals) - values) > ulp_tolerance).any():
            return decimals + 1 if decimals < _MAX_DECIMALS else None
    return 0


def _correct_outputs(results: CaseResults, correct: Callable[[CaseResult], CaseOutput]) -> CaseResults:
    return CaseResults(*([result.replace_output(correct(result)) for result in part] for part in results))
