"""Diagnoses float32 arithmetic, by running the submission again with it promoted to float64."""

import dataclasses
import itertools
import re

import numpy as np
from msgspec.structs import replace

from judge.engine.case_result import CaseResult, CaseResults
from judge.engine.diagnosis.pitfall_index import MAX_CANDIDATE_SIZE, PitfallIndex
from judge.engine.diagnosis.rerun import Experiment, Repair
from judge.engine.suite import Candidate
from judge.protocol.cases import Float32Promotion
from judge.protocol.outputs import CaseOutput, Container, FieldRole
from judge.results.general_mistakes import GeneralMistake
from judge.results.model import Mistake

_NEAR_TOLERANCE = 1e-3  # relative; float32 is this close on most cases, however ill-conditioned the others are
_DTYPE_STRING = re.compile(r"""(?<=["'])(?:float32|[<=]?f4)(?=["'])""")  # NumPy resolves these in C, beyond promotion
_EXPLANATION = (
    "Part of the computation is in float32, but the inputs are float64 and the result needs their precision. Look for "
    "`.float()`, and for `torch.zeros`, `torch.tensor` or an `nn` module without `dtype=torch.float64`."
)
_SCALAR_NOTE = (
    "A scalar constant is computed in float32, as in `torch.tensor(d).sqrt()`, which limits the result to about seven "
    "digits. This costs no points. A Python number, such as `math.sqrt(d)`, keeps full precision."
)


def repair_float32(experiment: Experiment, results: CaseResults, index: PitfallIndex | None) -> Repair | None:
    """Rerun in float64, unless the errors are too large for float32 to be their cause."""
    if not _could_be_float32(results, index):
        return None
    cells = tuple(replace(cell, text=_DTYPE_STRING.sub("float64", cell.text)) for cell in experiment.submission.cells)
    promoted_experiment = dataclasses.replace(experiment, submission=replace(experiment.submission, cells=cells))
    promoted_results = promoted_experiment.run(Float32Promotion.ALL)
    if not promoted_results or _have_same_outputs(results, promoted_results):
        return None
    # This run is also the control: a submission that gives other outputs on every run shows nothing about float32.
    scalars_promoted = experiment.run(Float32Promotion.SCALAR_CONSTANTS)
    pairs = list(zip(results.all, promoted_results.all, strict=True))
    if not any(_is_near(result.actual, repaired) for result, repaired in pairs if not result.values_match) and not (
        scalars_promoted and _have_same_outputs(results, scalars_promoted)
    ):
        return None
    if (
        scalars_promoted
        and _returns_tensors(results)
        and all(_differs_only_in_precision(result.actual, repaired) for result, repaired in pairs)
        and _have_same_outputs(scalars_promoted, promoted_results, relative_tolerance=1e-12)
    ):
        return Repair(experiment, scalars_promoted, notes=(_SCALAR_NOTE,))
    if all(_is_final_cast(result.actual, repaired.actual) for result, repaired in pairs):
        # Restoring the dtypes leaves the wrong dtype as the one mistake.
        return Repair(experiment, _restore_array_types(promoted_results, results))
    return Repair(experiment, promoted_results, (Mistake.from_general(GeneralMistake.FLOAT32_PRECISION, _EXPLANATION),))


def _could_be_float32(results: CaseResults, index: PitfallIndex | None) -> bool:
    """Return whether a case raises as mixed dtypes do, or most outputs are near the reference's or a pitfall's."""
    if any(_is_dtype_error(result) for result in results.all):
        return True
    if not any(result.actual.numbers for result in results.mismatches):
        return False
    public = [result for result in results.public if not result.values_match]
    sizes = range(1, MAX_CANDIDATE_SIZE)
    matches = (match for size in sizes if index for match in index.find_matches(size, public, 0, _NEAR_TOLERANCE))
    return any(_is_mostly_near(candidate, results.all) for candidate in itertools.chain([()], matches))


def _is_dtype_error(result: CaseResult) -> bool:
    return result.crashed and result.actual.raised == "RuntimeError"


def _is_mostly_near(candidate: Candidate, results: list[CaseResult]) -> bool:
    balance = 0
    for position, result in enumerate(results):
        if not candidate and result.values_match:
            balance += 1
        elif expected := result.suite.get_candidate_output(candidate, result.case_index):
            balance += 1 if _is_near_values(np.frombuffer(result.actual.numbers), expected.values) else -1
        if abs(balance) > len(results) - position:
            break
    return balance > 0


def _is_near(output: CaseOutput, repaired: CaseResult) -> bool:
    values, repaired_values = np.frombuffer(output.numbers), np.frombuffer(repaired.actual.numbers)
    return output.numbers != repaired.actual.numbers and _is_near_values(values, repaired_values)


def _is_near_values(values: np.ndarray, others: np.ndarray, relative_tolerance: float = _NEAR_TOLERANCE) -> bool:
    if not len(values) or values.shape != others.shape:
        return False
    is_finite = np.isfinite(others)
    scale = np.abs(others).max(initial=0, where=is_finite)
    return bool(np.abs(values - others).max(initial=0, where=is_finite) <= relative_tolerance * scale)


def _have_same_outputs(first: CaseResults, second: CaseResults, relative_tolerance: float = 0) -> bool:
    return all(
        one.actual == other.actual
        or (relative_tolerance and one.values_match and other.values_match)
        or (
            one.actual.fields == other.actual.fields
            and _is_near_values(
                np.frombuffer(one.actual.numbers), np.frombuffer(other.actual.numbers), relative_tolerance
            )
        )
        for one, other in zip(first.all, second.all, strict=True)
    )


def _returns_tensors(results: CaseResults) -> bool:
    """Return whether the task computes tensors. If it computes Python numbers, a scalar is data and not a constant."""
    return any(
        array_type and array_type.container is Container.TENSOR
        for result in results.public
        for array_type in result.expected.output.array_types
    )


def _differs_only_in_precision(output: CaseOutput, repaired: CaseResult) -> bool:
    """Return whether the two outputs have the same types, the same integers and the same non-finite values."""
    if (output.fields, output.array_types) != (repaired.actual.fields, repaired.actual.array_types):
        return False
    values, repaired_values = np.frombuffer(output.numbers), np.frombuffer(repaired.actual.numbers)
    return np.array_equal(np.isfinite(values), np.isfinite(repaired_values)) and all(
        array_type.is_inexact or np.array_equal(values[span], repaired_values[span])
        for _, array_type, span in output.iterate_arrays()
    )


def _is_final_cast(output: CaseOutput, repaired: CaseOutput) -> bool:
    """Return whether `output` is `repaired` with nothing changed but a cast of whole arrays to float32."""
    if output.fields != repaired.fields:
        return False
    values, repaired_values = np.frombuffer(output.numbers), np.frombuffer(repaired.numbers)
    return all(
        np.array_equal(
            values[span],
            repaired_values[span].astype(np.float32 if array_type.dtype == "float32" else np.float64),
            equal_nan=True,
        )
        for field, array_type, span in output.iterate_arrays()
        if field.role is not FieldRole.GRADIENT  # a cast rounds the gradient that flows back through it
    )


def _restore_array_types(promoted_results: CaseResults, original: CaseResults) -> CaseResults:
    return CaseResults(
        *(
            [
                repaired._replace(actual=replace(repaired.actual, array_types=result.actual.array_types))
                for repaired, result in zip(repaired_part, original_part, strict=True)
            ]
            for repaired_part, original_part in zip(promoted_results, original, strict=True)
        )
    )
