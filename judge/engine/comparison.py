"""Compares an output with the expected one: the structure first, then every number.

A floating-point element must be within two bounds. The *array bound* is a fraction of its array's largest value. The
*element bound* is the same fraction of the terms that make up this element, so that a small value beside large ones
still counts. Call the methods with NumPy's floating-point warnings off.
"""

import functools
import math
from collections.abc import Callable, Sequence

import numpy as np

from judge.protocol.outputs import ArrayType, CaseOutput, Container

# A problem with a larger `tolerance` or `floor` accepts approximations, whose errors do not follow the terms.
_MAX_ROUNDING_TOLERANCE = 1e-8
_MAX_ROUNDING_FLOOR = 1e-11
# Of `floor`, in the element bound. Another correct formula, such as a sigmoid from tanh, has an absolute error of a few
# units in the last place of its largest intermediate value.
_ELEMENT_FLOOR_FRACTION = 0.01
_SENSITIVITY_MARGIN = 10  # a few random samples can underestimate the sensitivity


class ExpectedOutput:
    """The output of the reference, or of the reference with pitfalls applied, and the error that a match may have."""

    def __init__(
        self,
        output: CaseOutput,
        tolerance: float,
        floor: float,
        measure_sensitivity: Callable[[CaseOutput, float], np.ndarray | None] | None = None,
    ) -> None:
        """Without `measure_sensitivity`, as in a handout, only the array bound applies."""
        self.output = output
        self.values = np.frombuffer(output.numbers)
        self._tolerance, self._floor = tolerance, floor
        is_rounding_only = tolerance <= _MAX_ROUNDING_TOLERANCE and floor <= _MAX_ROUNDING_FLOOR
        self._measure_sensitivity = measure_sensitivity if is_rounding_only else None

    @functools.cached_property
    def is_finite(self) -> bool:
        """Whether no number is infinite or NaN."""
        return bool(np.isfinite(self.values).all())

    @functools.cached_property
    def is_inexact(self) -> np.ndarray:
        """A mask of the floating-point numbers. The others are integers, and must be exact."""
        mask = np.zeros(len(self.values), bool)
        for _, array_type, span in self.output.iterate_arrays():
            mask[span] = array_type.is_inexact
        mask[[index for index, _ in self.output.exact_integers]] = False
        return mask

    @functools.cached_property
    def scale(self) -> np.ndarray:
        """For each floating-point number, the largest finite magnitude in its array; 0 for an integer."""
        scale = np.zeros(len(self.values))
        for _, _, span in self.output.iterate_arrays():
            scale[span] = self._magnitudes[span].max(initial=0)
        return scale * self.is_inexact

    @functools.cached_property
    def array_bound(self) -> np.ndarray:
        """The largest error that any match may have in each number."""
        return self.scale * self._tolerance + self._floor

    def matches(self, actual: CaseOutput, offset_dimension: int | None = None, extra_tolerance: float = 0) -> bool:
        """Return whether the structure and the numbers agree, whatever their dtypes.

        With `offset_dimension`, the numbers may differ by a constant for each index along it. `extra_tolerance`
        is added to the array bound of floating-point numbers.
        """
        if actual.fields != self.output.fields:
            return False
        if actual.numbers == self.output.numbers and not self.output.exact_integers:
            return True
        errors = self.compute_errors(actual, offset_dimension)
        if offset_dimension is not None or extra_tolerance:
            return bool((errors <= self.array_bound + extra_tolerance * self.is_inexact).all())
        if not np.count_nonzero(errors > self._minimum_bound):
            return True
        return not (np.count_nonzero(errors > self.array_bound) or np.count_nonzero(errors > self._element_bound))

    def find_mismatches(self, actual: CaseOutput, tolerance_fraction: float = 1) -> np.ndarray:
        """Return a mask of the numbers of `actual`, an output with equal fields, that are out of tolerance."""
        errors = self.compute_errors(actual) / tolerance_fraction
        mismatches = errors > self.array_bound
        if ((errors > self._minimum_bound) & ~mismatches).any():
            mismatches |= errors > self._element_bound
        return mismatches

    def compute_errors(self, actual: CaseOutput, offset_dimension: int | None = None) -> np.ndarray:
        """Return the absolute error of each number of an output with equal fields. A wrong NaN counts as infinite."""
        values = np.frombuffer(actual.numbers)
        differences = values - self.values
        if offset_dimension is not None:
            differences = subtract_offsets(differences, actual.fields[0].shape, offset_dimension)
        errors = np.fmin(np.abs(differences), np.inf)
        if not self.is_finite:
            errors[(values == self.values) | (np.isnan(values) & np.isnan(self.values))] = 0
        if self.output.exact_integers:
            actual_integers = actual.decode_exact_integers()
            for index, integer in self.output.decode_exact_integers().items():
                if not errors[index] and actual_integers.get(index, float(values[index])) != integer:
                    errors[index] = np.inf  # float64 rounds both to the same number
        return errors

    def find_type_mismatches(self, actual: CaseOutput) -> list[tuple[ArrayType, ArrayType]]:
        """Return the actual and the expected type of each wrongly typed array of an output with equal fields."""
        if actual.array_types == self.output.array_types:
            return []
        return [
            (actual_type, expected_type)
            for field, actual_type, expected_type in zip(
                actual.fields, actual.array_types, self.output.array_types, strict=True
            )
            if actual_type and expected_type and not _is_compatible(actual_type, expected_type, field.shape)
        ]

    @functools.cached_property
    def _magnitudes(self) -> np.ndarray:
        return np.abs(self.values if self.is_finite else np.nan_to_num(self.values, posinf=0, neginf=0))

    @functools.cached_property
    def _minimum_bound(self) -> np.ndarray:
        """A lower limit of the element bound. It decides nearly every comparison without running the reference."""
        if not self._measure_sensitivity:
            return self.array_bound
        bound = self._magnitudes * self._tolerance + self._floor * _ELEMENT_FLOOR_FRACTION * np.maximum(self.scale, 1)
        # An integer, a scalar and an array of zeros are not small beside anything.
        is_exempt = self.scale <= self._floor
        for field, _, span in self.output.iterate_arrays():
            is_exempt[span] |= field.number_count == 1
        return np.where(is_exempt, self.array_bound, np.minimum(bound, self.array_bound))

    @functools.cached_property
    def _element_bound(self) -> np.ndarray:
        sensitivity = self._measure_sensitivity(self.output, self._tolerance) if self._measure_sensitivity else None
        return self.array_bound if sensitivity is None else self._minimum_bound + _SENSITIVITY_MARGIN * sensitivity


class BatchComparator:
    """Compares the outputs of a whole suite, settling most correct ones in a few array operations."""

    def __init__(self, expected_outputs: Sequence[ExpectedOutput], tolerance: float, floor: float) -> None:
        self._expected_outputs = expected_outputs
        self._values = np.frombuffer(b"".join(expected.output.numbers for expected in expected_outputs))
        self._ends = np.cumsum([len(expected.values) for expected in expected_outputs], dtype=int)
        arrays = [array for expected in expected_outputs for array in expected.output.iterate_arrays()]
        tolerances = np.repeat(
            [tolerance if array_type.is_inexact else 0.0 for _, array_type, _ in arrays],
            np.array([span.stop - span.start for _, _, span in arrays], int),
        )
        # This is within both bounds of every element.
        magnitudes = np.abs(np.nan_to_num(self._values, posinf=0, neginf=0))
        self._bound = magnitudes * tolerances + floor * _ELEMENT_FLOOR_FRACTION

    def match_outputs(self, outputs: Sequence[CaseOutput]) -> list[bool]:
        """Return whether each of `outputs` matches its expected output."""
        pairs = list(zip(outputs, self._expected_outputs, strict=True))
        are_aligned = [
            actual.fields == expected.output.fields and not expected.output.exact_integers for actual, expected in pairs
        ]
        numbers = b"".join(
            actual.numbers if is_aligned else expected.output.numbers
            for is_aligned, (actual, expected) in zip(are_aligned, pairs, strict=True)
        )
        is_within_bound = np.abs(np.frombuffer(numbers) - self._values) <= self._bound
        unsettled = set(np.searchsorted(self._ends, np.flatnonzero(~is_within_bound), side="right").tolist())
        return [
            (are_aligned[index] and index not in unsettled) or expected.matches(actual)
            for index, (actual, expected) in enumerate(pairs)
        ]


def are_well_formed(outputs: Sequence[CaseOutput], expected_outputs: Sequence[ExpectedOutput]) -> bool:
    """Return whether each of a runner's `outputs` is internally consistent, and so safe to compare."""
    return all(
        (
            actual.fields == expected.output.fields
            and actual.array_types == expected.output.array_types
            and len(actual.numbers) == len(expected.output.numbers)
            and not actual.exact_integers
        )
        or actual.is_consistent()
        for actual, expected in zip(outputs, expected_outputs, strict=False)
    )


def subtract_offsets(values: np.ndarray, shape: tuple[int, ...], dimension: int) -> np.ndarray:
    """Subtract from each element of a flattened array the first element that has the same index along `dimension`."""
    dimension %= len(shape)
    blocks = values.reshape(math.prod(shape[:dimension]), shape[dimension], -1)
    return (blocks - blocks[:1, :, :1]).reshape(-1)


def _is_compatible(actual: ArrayType, expected: ArrayType, shape: tuple[int, ...]) -> bool:
    if expected.container is Container.TENSOR:
        return actual == expected
    is_python_scalar = expected.container is Container.PYTHON and not shape  # any scalar can represent a number
    return is_python_scalar or actual.container is expected.container
