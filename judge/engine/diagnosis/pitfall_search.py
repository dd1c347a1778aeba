"""Finds the smallest set of a problem's pitfalls that reproduces a submission's outputs."""

import numpy as np

from judge.engine.case_result import CaseResult, CaseResults
from judge.engine.diagnosis.pitfall_index import MAX_CANDIDATE_SIZE, PitfallIndex
from judge.engine.suite import Candidate, get_offset_dimension

MIN_EVIDENCE = 5
"""The number of cases on which a diagnosis must differ from the reference."""


def find_pitfalls(index: PitfallIndex | None, results: CaseResults, extra_tolerance: float = 0) -> Candidate | None:
    """Return the best candidate that reproduces every output, or None. The empty candidate is the reference.

    Among candidates of one size, the best is defined on most cases, and then has the smallest deduction.
    """
    # A wrong case rules out a candidate sooner than a correct one, and a public one has its outputs cached.
    ordered_results = sorted(results.all, key=lambda result: result.values_match)
    if all(_matches_candidate((), result, extra_tolerance) for result in ordered_results):
        return ()
    expected_exceptions = {result.expected.output.raised for result in results.public}
    evidence = sum(
        not result.values_match and result.actual.raised in expected_exceptions for result in ordered_results
    )
    if not index or evidence < MIN_EVIDENCE:
        return None
    for size in range(1, MAX_CANDIDATE_SIZE + 1):
        candidates = index.list_unindexed(size) + index.find_matches(size, results.public, extra_tolerance)
        counts = {
            candidate: _count_explained_cases(candidate, ordered_results, extra_tolerance) for candidate in candidates
        }
        if best_count := max(counts.values(), default=0):
            return min(
                (candidate for candidate, count in counts.items() if count == best_count),
                key=lambda candidate: sum(index.pitfall_by_variant[variant].deduction for variant in candidate),
            )
    return None


def _count_explained_cases(candidate: Candidate, results: list[CaseResult], extra_tolerance: float) -> int:
    """Return the number of cases on which `candidate` is defined, or 0 if it fails one or lacks evidence."""
    defined_results = []
    for result in results:
        matches = _matches_candidate(candidate, result, extra_tolerance)
        if matches is False:
            return 0
        if matches:
            defined_results.append(result)
    if sum(not _matches_candidate((), result, extra_tolerance) for result in defined_results) < MIN_EVIDENCE:
        return 0
    # Each member must affect an output. One that only excuses some cases, by being undefined on them, is a guess.
    for member in candidate if len(candidate) > 1 else ():
        others = tuple(variant for variant in candidate if variant is not member)
        if all(_matches_candidate(others, result, extra_tolerance) for result in defined_results):
            return 0
    return len(defined_results)


def _matches_candidate(candidate: Candidate, result: CaseResult, extra_tolerance: float) -> bool | None:
    """Return whether `candidate` gives the submission's output, or None if it is undefined on the case."""
    if not candidate and not extra_tolerance:
        return result.values_match
    expected = result.suite.get_candidate_output(candidate, result.case_index)
    if expected is None:
        return None
    if expected.matches(result.actual, get_offset_dimension(candidate), extra_tolerance):
        return True
    # ReLU turns minus infinity into 0, but the same division by zero, written another way, gives NaN or raises.
    is_undefined = result.crashed or not np.isfinite(np.frombuffer(result.actual.numbers)).all()
    if candidate and is_undefined and result.suite.has_intermediate_infinity(candidate, result.case_index):
        return None
    return False
