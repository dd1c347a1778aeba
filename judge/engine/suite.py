"""Cases that are ready to run: drawn, serialized, and paired with the reference's outputs."""

import copy
import functools
import math
import pickle
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
import numpy as np
import torch
from torch.overrides import TorchFunctionMode

from judge.engine.comparison import BatchComparator, ExpectedOutput
from judge.engine.sensitivity import measure_sensitivity
from judge.engine.threads import use_single_thread
from judge.errors import ProblemError
from judge.execution.executor import execute_case
from judge.problem.cases import Group
from judge.problem.draw import SeededDraw
from judge.problem.model import Handout, Problem
from judge.problem.pitfalls import Variant
from judge.protocol import outputs
from judge.protocol.cases import SerializedCase
from judge.protocol.messages import MAX_REPLY_BYTES, RunnerRequest
from judge.protocol.outputs import CaseOutput, ValueType

Candidate = tuple[Variant, ...]
"""Pitfall variants that are applied together. The empty candidate is the reference."""

_MAX_OUTPUT_BYTES = MAX_REPLY_BYTES * 7 // 8  # leaves room in a reply for prints and tracebacks


class Suite:
    """A sequence of cases. `groups`, `cases` and `expected` are parallel."""

    def __init__(
        self,
        problem: Problem | Handout,
        cases: Sequence[tuple[Group, SerializedCase]],
        reference_outputs: Sequence[CaseOutput] | None = None,
    ) -> None:
        """Run the reference on `cases`, unless `reference_outputs` holds its outputs already."""
        self.problem = problem
        if reference_outputs is None:
            with use_single_thread():
                reference_outputs = [run_reference(self.full_problem, group, case) for group, case in cases]
            _check_total_size(self.full_problem, reference_outputs)
        self.groups = [group for group, _ in cases]
        self.cases = tuple(case for _, case in cases)
        self._get_namespace = functools.lru_cache(maxsize=32)(
            lambda variants: require_full_problem(problem).reference.apply_variants(variants)
        )
        self.expected = [self._build_expected((), index, output) for index, output in enumerate(reference_outputs)]
        self.comparator = BatchComparator(self.expected, problem.config.tolerance, problem.config.floor)
        self._candidate_outputs: dict[tuple[Candidate, int], ExpectedOutput | None] = {}
        self._infinities: dict[tuple[Candidate, int], bool] = {}

    @classmethod
    def from_public_examples(cls, problem: Problem | Handout) -> Suite:
        """Return the worked examples, which count towards the first group of values, and one case of each group."""
        if isinstance(problem, Handout):
            cases = [(example.group, example.case) for example in problem.examples]
            return cls(problem, cases, [example.output for example in problem.examples])
        first_group = next(group for group in problem.groups if not group.refusal)
        drawn_cases = [(group, problem.draw_case(group, SeededDraw(None, group.name, 0))) for group in problem.groups]
        return cls(problem, [*((first_group, case) for case in problem.collect_worked_examples()), *drawn_cases])

    @classmethod
    def from_seed(cls, problem: Problem | Handout, seed: int) -> Suite:
        """Return every group's cases for `seed`."""
        problem = require_full_problem(problem)
        cases = [
            (group, problem.draw_case(group, SeededDraw(seed, f"{problem.id}/{group.name}", index)))
            for group in problem.groups
            for index in range(group.cases)
        ]
        return cls(problem, cases)

    @property
    def full_problem(self) -> Problem:
        """The problem with its reference. For a handout, this raises `UsageError`."""
        return require_full_problem(self.problem)

    @functools.cached_property
    def request(self) -> bytes:
        """The encoded request for these cases' outputs alone, to a runner that already has its job."""
        return pickle.dumps(RunnerRequest(None, self.cases, shown=False))

    def rewrite_cases(self, rewrite: Callable[[SerializedCase], SerializedCase]) -> Suite:
        """Return a copy that sends the rewritten cases to a runner. Compare the outputs with the original suite."""
        suite = copy.copy(self)
        suite.cases = tuple(map(rewrite, self.cases))
        vars(suite).pop("request", None)
        return suite

    def get_candidate_output(self, candidate: Candidate, index: int) -> ExpectedOutput | None:
        """Return the output of a solution with `candidate`'s mistakes on a case, or None where it is undefined."""
        if not candidate:
            return self.expected[index]
        key = candidate, index
        if key not in self._candidate_outputs:
            self._candidate_outputs[key] = self._run_candidate(candidate, index)
        return self._candidate_outputs[key]

    def has_intermediate_infinity(self, candidate: Candidate, index: int) -> bool:
        """Return whether `candidate` computes an infinity on a case where the reference computes none."""
        if any(variant.overflows for variant in candidate):
            return False
        return self._computes_infinity(candidate, index) and not self._computes_infinity((), index)

    def _computes_infinity(self, candidate: Candidate, index: int) -> bool:
        if (candidate, index) not in self._infinities:
            execute_case(self._get_namespace(candidate), self.cases[index], monitor := _InfinityMonitor())
            self._infinities[candidate, index] = monitor.has_seen_infinity
        return self._infinities[candidate, index]

    def _build_expected(self, candidate: Candidate, index: int, output: CaseOutput) -> ExpectedOutput:
        config, case, get_namespace = self.problem.config, self.cases[index], self._get_namespace
        if isinstance(self.problem, Handout):
            return ExpectedOutput(output, config.tolerance, config.floor)
        return ExpectedOutput(
            output,
            config.tolerance,
            config.floor,
            lambda output, noise: measure_sensitivity(get_namespace(candidate), case, output, noise),
        )

    def _run_candidate(self, candidate: Candidate, index: int) -> ExpectedOutput | None:
        output, error = execute_case(self._get_namespace(candidate), self.cases[index])
        if isinstance(error, KeyboardInterrupt):
            raise error
        if error and not any(output.raised == expected.output.raised for expected in self.expected):
            return None
        candidate_output = self._build_expected(candidate, index, output)
        if not candidate_output.is_finite and not any(variant.overflows for variant in candidate):
            # Whether a division by zero ends as inf, NaN or an exception depends on how it is written.
            reference_values, values = self.expected[index].values, candidate_output.values
            if reference_values.shape != values.shape or (np.isfinite(reference_values) & ~np.isfinite(values)).any():
                return None
        dimension = get_offset_dimension(candidate)
        return candidate_output if dimension is None or _can_determine_offsets(output, dimension) else None


class _InfinityMonitor(TorchFunctionMode):
    has_seen_infinity = False

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        self.has_seen_infinity |= isinstance(result, torch.Tensor) and bool(result.isinf().any())
        return result


def require_full_problem(problem: Problem | Handout) -> Problem:
    """Return `problem`, or raise `UsageError` if it is a handout."""
    if isinstance(problem, Handout):
        problem.metadata.require_full_problem()
    assert isinstance(problem, Problem)
    return problem


def run_reference(problem: Problem, group: Group, case: SerializedCase) -> CaseOutput:
    """Return the reference's output on `case`. Raise `ProblemError` if it cannot serve as an expected output."""
    output, error = execute_case(problem.reference.namespace, case)
    if isinstance(error, KeyboardInterrupt):
        raise error
    if defect := _describe_defect(output, error, group):
        raise ProblemError(
            f"{problem.metadata.reference_path}: on a case of the group {group.name}, the reference {defect}"
        )
    return output


def get_offset_dimension(candidate: Candidate) -> int | None:
    """Return the dimension along which `candidate` adds unknown constants, if it does."""
    return next((variant.axis for variant in candidate if variant.axis is not None), None)


def _describe_defect(output: CaseOutput, error: BaseException | None, group: Group) -> str:
    if error and not group.refusal:
        return f"raises {output.raised}: {error}"
    if group.refusal and not error:
        return "raises no exception. Move that case to a group without `refusal`."
    if output.mutated:
        return "modifies an input. If that is the task, list the parameter under `updates`."
    for field in output.fields:
        if field.value_type is ValueType.UNSUPPORTED:
            return f"returns an object of type {field.text}, which cannot be compared."
        if field.value_type is ValueType.OVERSIZED:
            return (
                f"returns a value that is too large to compare. The limits are {outputs.MAX_ELEMENTS:,} elements and "
                f"{outputs.MAX_DIMENSIONS} dimensions in an array, {outputs.MAX_STRING_LENGTH:,} characters in a "
                f"string, {outputs.MAX_DEPTH} levels of nesting, and {outputs.MAX_FIELDS:,} values in a case."
            )
    return ""


def _check_total_size(problem: Problem, reference_outputs: Sequence[CaseOutput]) -> None:
    if (size := len(msgspec.msgpack.encode(reference_outputs))) > _MAX_OUTPUT_BYTES:
        raise ProblemError(
            f"{problem.metadata.reference_path}: the outputs of the cases total {size / 2**20:.0f} MB, which is too "
            f"large for a runner to return. The limit is {_MAX_OUTPUT_BYTES // 2**20} MB. Draw fewer or smaller cases."
        )


def _can_determine_offsets(output: CaseOutput, dimension: int) -> bool:
    """Return whether `output` is one array with several elements for each offset. With one, any output would fit."""
    field, *other_fields = output.fields
    shape = field.shape
    return (
        field.value_type is ValueType.REAL_ARRAY
        and not other_fields
        and -len(shape) <= dimension < len(shape)
        and math.prod(shape) > shape[dimension]
    )
