"""Every set of pitfalls that could be named, indexed by its output on a public example.

The examples are the same on every seed, so the index is built once, and it leaves few sets to try on hidden cases.
"""

import functools
import itertools
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from judge.engine.case_result import CaseResult
from judge.engine.comparison import ExpectedOutput, subtract_offsets
from judge.engine.suite import Candidate, Suite, get_offset_dimension
from judge.problem.model import Problem
from judge.problem.pitfalls import Variant, VariantKind
from judge.protocol.outputs import CaseOutput, OutputField

MAX_CANDIDATE_SIZE = 3

_BucketKey = tuple[int, tuple[OutputField, ...]]  # an example's index, and the fields of the output on it


@dataclass(frozen=True)
class _IndexBucket:
    """The candidates whose outputs on one example have equal fields. Each array has one row for each candidate."""

    offset_dimension: int | None
    candidates: list[Candidate]
    values: np.ndarray
    bounds: np.ndarray
    scales: np.ndarray


@dataclass(frozen=True)
class _SizeIndex:
    """The candidates of one size."""

    buckets: dict[_BucketKey, list[_IndexBucket]]
    unindexed: list[Candidate]  # defined on no public example


class PitfallIndex:
    """Looks up the candidates that are consistent with a submission's outputs on the public examples."""

    def __init__(self, public: Suite) -> None:
        self._public = public
        pitfalls = public.problem.pitfalls if isinstance(public.problem, Problem) else ()
        self.pitfall_by_variant = {variant: pitfall for pitfall in pitfalls for variant in pitfall.variants}
        self._indexes: dict[int, _SizeIndex] = {}
        self._lock = threading.Lock()

    def list_candidates(self, size: int) -> list[Candidate]:
        """Return the sets of `size` variants of different pitfalls, of which no two replace the same step."""
        return [
            variants
            for variants in itertools.combinations(self.pitfall_by_variant, size)
            if len({self.pitfall_by_variant[variant].id for variant in variants}) == size
            and len({_get_exclusion_key(variant) for variant in variants}) == size
        ]

    def list_unindexed(self, size: int) -> list[Candidate]:
        """Return the candidates of `size` that no public example can rule out."""
        return self._get_index(size).unindexed

    def find_matches(
        self, size: int, public: Sequence[CaseResult], absolute_tolerance: float = 0, relative_tolerance: float = 0
    ) -> list[Candidate]:
        """Return the candidates of `size` that match on their indexed example, given the extra tolerances."""
        buckets = self._get_index(size).buckets
        matches: list[Candidate] = []
        for result in public:
            for bucket in buckets.get((result.case_index, result.actual.fields), ()):
                errors = np.abs(bucket.values - _get_comparable_values(result.actual, bucket.offset_dimension))
                bounds = bucket.bounds
                if absolute_tolerance or relative_tolerance:
                    bounds = bounds + absolute_tolerance + relative_tolerance * bucket.scales
                matches += itertools.compress(bucket.candidates, (errors <= bounds).all(axis=1))
        return matches

    def warm_up(self) -> None:
        """Build the whole index now, so that the first wrong answer does not wait for it."""
        with np.errstate(all="ignore"):
            for size in range(1, MAX_CANDIDATE_SIZE + 1):
                self._get_index(size)

    def _get_index(self, size: int) -> _SizeIndex:
        if size not in self._indexes:
            with self._lock:
                if size not in self._indexes:
                    self._indexes[size] = self._build_index(size)
        return self._indexes[size]

    @functools.cached_property
    def _example_order(self) -> list[int]:
        """The indices of the public examples, starting with the one on which most variants are wrong."""

        def count_wrong_variants(index: int) -> int:
            outputs = (self._public.get_candidate_output((variant,), index) for variant in self.pitfall_by_variant)
            return sum(not self._public.expected[index].matches(output.output) for output in outputs if output)

        return sorted(range(len(self._public.cases)), key=count_wrong_variants, reverse=True)

    def _find_first_output(self, candidate: Candidate) -> tuple[int, ExpectedOutput] | None:
        for index in self._example_order:
            # A candidate is rarely defined where one of its members is not, so those examples are skipped.
            if all(self._public.get_candidate_output((variant,), index) for variant in candidate):
                output = self._public.get_candidate_output(candidate, index)
                if output and output.is_finite:
                    return index, output
        return None

    def _build_index(self, size: int) -> _SizeIndex:
        groups: dict[tuple[_BucketKey, int | None], dict[Candidate, ExpectedOutput]] = defaultdict(dict)
        unindexed = []
        for candidate in self.list_candidates(size):
            if first_output := self._find_first_output(candidate):
                index, expected = first_output
                groups[(index, expected.output.fields), get_offset_dimension(candidate)][candidate] = expected
            elif size < MAX_CANDIDATE_SIZE:  # there are hundreds of such triples, each to try on every hidden case
                unindexed.append(candidate)
        buckets: dict[_BucketKey, list[_IndexBucket]] = {}
        for (key, dimension), outputs in groups.items():
            bucket = _IndexBucket(
                dimension,
                list(outputs),
                np.stack([_get_comparable_values(expected.output, dimension) for expected in outputs.values()]),
                np.stack([expected.array_bound for expected in outputs.values()]),
                np.stack([np.maximum(expected.scale, 1) for expected in outputs.values()]),
            )
            buckets.setdefault(key, []).append(bucket)
        return _SizeIndex(buckets, unindexed)


def _get_exclusion_key(variant: Variant) -> object:
    """Return a key that two variants share if they cannot be combined. Any number can wrap one step."""
    return variant if variant.kind is VariantKind.WRAPS else (variant.step, variant.kind)


def _get_comparable_values(output: CaseOutput, offset_dimension: int | None) -> np.ndarray:
    values = np.frombuffer(output.numbers)
    return values if offset_dimension is None else subtract_offsets(values, output.fields[0].shape, offset_dimension)
