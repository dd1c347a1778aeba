"""Describes the errors that no diagnosis explains.

Values are quoted from public examples only. Every other sentence is a fixed label, so hidden cases may select it.
"""

import builtins
import hashlib
import math

import numpy as np
from msgspec.structs import replace

from judge.engine.case_result import CaseResult, CaseResults
from judge.engine.diagnosis.pitfall_search import MIN_EVIDENCE
from judge.protocol.outputs import FieldRole

_MAX_STRUCTURE_OBSERVATIONS = 4
_BUILT_IN_EXCEPTIONS = {
    name for name, value in vars(builtins).items() if isinstance(value, type) and issubclass(value, BaseException)
}
_ERROR_SIZE_LABELS = (
    (1e-2, "The largest error is in the first two significant digits."),
    (1e-5, "The values agree to between two and five significant digits."),
    (0, "The values agree to at least five significant digits, but not to as many as the problem requires."),
)


class _CaseErrors:
    """The numbers of one case that are out of tolerance."""

    def __init__(self, result: CaseResult, mask: np.ndarray) -> None:
        self.result, self.mask = result, mask
        self.actual, self.expected = np.frombuffer(result.actual.numbers)[mask], result.expected.values[mask]


def describe_errors(results: CaseResults) -> tuple[str, ...]:
    """Return sentences on the structure, the pattern and the size of the errors."""
    mismatches = results.mismatches
    structure_errors = dict.fromkeys(
        _describe_structure(result) for result in mismatches if not result.has_expected_fields
    )
    observations = list(structure_errors)[:_MAX_STRUCTURE_OBSERVATIONS]
    comparable = [result for result in mismatches if result.has_expected_fields]
    errors = [_CaseErrors(result, result.expected.find_mismatches(result.actual)) for result in comparable]
    finite = [case for case in errors if np.isfinite(case.actual - case.expected).all()]
    if len(finite) < len(comparable):
        observations.append("Some outputs hold NaN or infinity where they should not, or lack an expected one.")
    if finite:
        public = [case for case in finite if case.result.suite is results.public[0].suite]
        observations += [_describe_pattern(finite), _quote_largest_error(public) if public else _label_size(finite)]
    return tuple(observations)


def compute_fingerprint(public: list[CaseResult], groups_passed: list[bool]) -> str:
    """Return a digest of the outputs on the public examples, to six digits, and of which groups passed."""
    digest = hashlib.blake2b(bytes(groups_passed), digest_size=8)
    for result in public:
        values = np.nan_to_num(np.frombuffer(result.actual.numbers))
        scale = np.abs(values).max(initial=0) or 1
        digest.update(f"{result.actual.fields}{scale:.5e}".encode() + ((values / scale).round(6) + 0).tobytes())
    return digest.hexdigest()


def _describe_structure(result: CaseResult) -> str:
    actual, expected = result.actual, result.expected.output
    # Any other name is untrusted text from the runner, and could encode a hidden input.
    exception_name = actual.raised if actual.raised in _BUILT_IN_EXCEPTIONS else "an exception"
    if expected.raised and actual.raised != expected.raised:
        outcome = f"raise {exception_name}" if actual.raised else "raise nothing"
        return f"Some inputs should raise {expected.raised}, but {outcome}."
    if expected.raised and actual.fields[-1] != expected.fields[-1]:
        return f"In some cases, the wrong call raises {expected.raised}."
    if result.crashed:
        return f"Some cases raise {exception_name}."
    if len(actual.fields) == len(expected.fields):
        pairs = [pair for pair in zip(actual.fields, expected.fields, strict=True) if pair[0] != pair[1]]
        if all(field.is_array and replace(field, shape=other.shape) == other for field, other in pairs):
            return "Some outputs have the wrong shape."
        if all(replace(field, text=other.text) == other for field, other in pairs):
            return "Some returned strings are wrong."
    return "Some results are not of the type or structure that the statement asks for."


def _describe_pattern(cases: list[_CaseErrors]) -> str:
    results, masks = [case.result for case in cases], [case.mask for case in cases]
    roles = {
        field.role
        for result, mask in zip(results, masks, strict=True)
        for field, _, span in result.actual.iterate_arrays()
        if mask[span].any()
    }
    if roles == {FieldRole.GRADIENT}:
        return "The outputs are right, but their gradients are not."
    if roles == {FieldRole.UPDATED_ARGUMENT}:
        return "The returned value is right, but the argument that should be updated in place is not."
    if _is_scaled(results):
        return "Each wrong output is the expected one times a constant factor."
    grids = [
        mask.reshape(shape)
        for result, mask in zip(results, masks, strict=True)
        if len(result.actual.fields) == 1 and mask.size == math.prod(shape := result.actual.fields[0].shape)
    ]
    interiors = [grid[..., 1:-1, 1:-1] for grid in grids if grid.ndim == 4 and min(grid.shape[2:]) > 2]
    if len(interiors) >= MIN_EVIDENCE and not any(interior.any() for interior in interiors):
        return "The errors lie only at the border of each feature map."
    channel_masks = [grid.swapaxes(0, 1).reshape(grid.shape[1], -1).any(1) for grid in grids if grid.ndim > 1]
    channel_masks = [mask for mask in channel_masks if mask.size > 1]
    if len(channel_masks) >= MIN_EVIDENCE and all(mask.sum() == 1 for mask in channel_masks):
        return "In each output the errors lie in only one channel, or column."
    return "Some outputs have the right shape but the wrong values."


def _is_scaled(results: list[CaseResult]) -> bool:
    evidence = 0
    for result in results:
        actual, expected = np.frombuffer(result.actual.numbers), result.expected.values
        factor = actual @ expected / (expected @ expected)
        # Within the array bound of a factor of 1, the error lies in the small elements alone.
        if not factor or (np.abs(actual - expected) <= result.expected.array_bound).all():
            return False
        if not (np.abs(actual / factor - expected) <= result.expected.array_bound).all():
            return False
        evidence += int(np.count_nonzero(expected) > 1)
    return evidence >= MIN_EVIDENCE


def _find_largest_error(cases: list[_CaseErrors]) -> tuple[float, float, float]:
    """Return the largest error as a fraction of its array's scale, with its expected and actual numbers."""
    candidates = []
    for case in cases:
        expected, actual = case.expected, case.actual
        scale = np.maximum(case.result.expected.scale[case.mask], np.maximum(np.abs(expected), np.abs(actual)))
        errors = np.abs(actual - expected) / scale
        index = errors.argmax()
        candidates.append((float(errors[index]), float(expected[index]), float(actual[index])))
    return max(candidates)


def _quote_largest_error(public: list[_CaseErrors]) -> str:
    _, expected, actual = _find_largest_error(public)
    if expected == actual:
        return "Some integers are wrong in their last digits, as happens when they pass through floating point."
    digit_count = next(count for count in range(1, 18) if f"{expected:.{count}g}" != f"{actual:.{count}g}")
    precision = min(17, max(digit_count + 1, 4))
    agreeing_count = math.floor(-math.log10(abs(actual - expected) / max(abs(actual), abs(expected))))
    agreement = f" They agree to about {agreeing_count} significant digits." if agreeing_count > 1 else ""
    return (
        f"The largest error on a public example is {abs(actual - expected):.2g}: expected {expected:#.{precision}g}, "
        f"got {actual:#.{precision}g}.{agreement}"
    )


def _label_size(cases: list[_CaseErrors]) -> str:
    relative_error, _, _ = _find_largest_error(cases)
    return next(label for threshold, label in _ERROR_SIZE_LABELS if relative_error >= threshold)
