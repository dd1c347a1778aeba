"""Finds the smallest input on which a submission visibly fails: first its structure, then its numbers."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import msgspec
import numpy as np

from judge.engine.case_result import CaseResult, compare_outputs
from judge.engine.counterexample.recipe import HypothesisDraw, LayoutDraw, Recipe, RecipeDraw, count_elements
from judge.engine.counterexample.shrink import HYPOTHESIS_LOCK, IntegerChooser, shrink_choices
from judge.engine.evaluator import Evaluator
from judge.engine.examples import build_example
from judge.engine.runner_client import DEFAULT_LOAD_OPTIONS, LoadOptions, RunnerClient, run_with_retries
from judge.engine.suite import Suite, run_reference
from judge.errors import ProblemError
from judge.problem.cases import Group
from judge.problem.model import Problem
from judge.protocol.cases import SerializedCase
from judge.protocol.outputs import CaseOutput
from judge.results.model import Example, Result
from judge.sandbox.base import RunnerTerminatedError, Sandbox, TerminationReason
from judge.submission.model import Submission


class SearchTimeouts(NamedTuple):
    """Seconds from the start of a search."""

    structure: float  # for shrinking the structure of a known failure
    numbers: float  # for simplifying its numbers too
    first_failure: float  # for finding any failure


TIMEOUTS = SearchTimeouts(structure=0.45, numbers=0.7, first_failure=3.0)
_CPU_SECONDS = 2  # for the submission, which may never terminate on an input of zeros
_SALT_COUNT = 6  # sets of numbers that are tried for each structure
_HYPOTHESIS_ROUNDS = 3
_HYPOTHESIS_EXAMPLES = 60
_RESTART_COUNT = 5  # of the search for simple numbers
_MAX_SIMPLE_RANK = 8  # how many of the simplest numbers are tried in place of each one
_ERROR_THRESHOLDS = 0.05, 1e-3, 1e-5  # relative errors: obvious, in the first digits, in the last digits shown
_UNEXPECTED_CRASH_RANK = 2


def find_counterexample(
    sandbox: Sandbox,
    evaluator: Evaluator,
    submission: Submission,
    result: Result,
    load_options: LoadOptions = DEFAULT_LOAD_OPTIONS,
) -> Example | None:
    """Search the groups that `result` failed. No input derives from the hidden seed."""
    problem = evaluator.public.full_problem
    failed_names = {group.name for group in result.groups if not group.passed and not group.timed_out}
    groups = [group for group in problem.groups if group.name in failed_names]
    search = _CounterexampleSearch(problem, groups, TIMEOUTS.first_failure, result.verdict == "runtime_error")
    return search.find_example(sandbox, submission, load_options) if groups else None


def find_separating_input(sandbox: Sandbox, problem: Problem, submission: Submission) -> Example | None:
    """Search for a failure of a submission that passes every case, ties and zeros included: the cases may lack them."""
    search = _CounterexampleSearch(problem, problem.groups, TIMEOUTS.numbers, allows_ties=True)
    return search.find_example(sandbox, submission, DEFAULT_LOAD_OPTIONS)


class _CaseSize(NamedTuple):
    element_count: int
    choice_sum: int


@dataclass(frozen=True)
class _RecipeRun:
    """A recipe, and the submission's result on its case."""

    recipe: Recipe
    size: _CaseSize
    result: CaseResult
    error_rank: int  # 0 for an obvious error, up to `len(_ERROR_THRESHOLDS)` for one that is hard to see

    @property
    def cost(self) -> tuple[int, _CaseSize, int]:
        return self.error_rank, self.size, sum(map(sum, self.recipe.ranks))


class _SearchTimeoutError(Exception):
    pass


class _CounterexampleSearch:
    def __init__(
        self,
        problem: Problem,
        groups: Sequence[Group],
        first_failure_timeout: float,
        prefers_crash: bool = False,
        allows_ties: bool = False,
    ) -> None:
        self._problem, self._groups = problem, groups
        self._prefers_crash, self._allows_ties = prefers_crash, allows_ties
        self._best: _RecipeRun | None = None
        self._failures_by_structure: dict[Recipe, _RecipeRun | None] = {}
        self._first_failure_timeout, self._timeout = first_failure_timeout, TIMEOUTS.structure
        self._start_time = time.monotonic()

    @np.errstate(all="ignore")
    def find_example(self, sandbox: Sandbox, submission: Submission, load_options: LoadOptions) -> Example | None:
        config = self._problem.config
        with contextlib.suppress(RunnerTerminatedError):
            search_config = msgspec.structs.replace(config, seconds=_CPU_SECONDS)
            run_with_retries(sandbox, submission, search_config, self._run_phases, load_options)
        if not self._best:
            return None
        # Confirm it in a new runner, as the learner would: the failure may have come from state kept between calls.
        suite = Suite(self._problem, [(self._best.recipe.group, self._best.result.case)])
        try:
            reply = run_with_retries(
                sandbox, submission, config, lambda client: client.run_public_cases(suite), load_options
            )
        except RunnerTerminatedError:
            return None
        if reply.load_error or (result := compare_outputs(suite, reply.outputs)[0]).passed:
            return None
        return build_example(result, reply.traces[0], submission)

    def _run_phases(self, client: RunnerClient) -> None:
        self._client = client
        with contextlib.suppress(_SearchTimeoutError):
            self._try_hidden_layouts()
            self._shrink_structure()
        self._timeout = TIMEOUTS.numbers
        if not (best := self._best):
            return
        with contextlib.suppress(_SearchTimeoutError):
            self._simplify_numbers(best)
            # Changing one number at a time can reach a local minimum, so restart from other numbers.
            for restart in range(1, _RESTART_COUNT if any(best.recipe.ranks) else 1):
                salts = range(restart * _SALT_COUNT, (restart + 1) * _SALT_COUNT)
                recipes = [replace(best.recipe, ranks=(), salt=salt) for salt in salts]
                if failure := self._find_clearest_failure(recipes, best.error_rank):
                    self._simplify_numbers(failure)

    def _try_hidden_layouts(self) -> None:
        """Try the shapes and options of the hidden cases, smallest first: a random search could miss the one."""
        sizes: dict[Recipe, _CaseSize] = {}
        for group in self._groups:
            for index in range(group.cases):
                draw = LayoutDraw(self._problem.id, group, index)
                if case := self._draw_case(group, draw):
                    sizes.setdefault(Recipe(group, tuple(draw.choices)), _measure_case(case, draw))
        for recipe in sorted(sizes, key=sizes.__getitem__):
            if (failure := self._try_structure(recipe)) and not failure.error_rank:
                return

    def _shrink_structure(self) -> None:
        def improves_on_baseline(choose_integer: IntegerChooser) -> bool:
            self._check_timeout()
            group = self._groups[choose_integer(0, len(self._groups) - 1)]
            draw = HypothesisDraw(group, choose_integer)
            case = self._draw_case(group, draw)
            if not case or (baseline and _measure_case(case, draw) >= baseline.size):
                return False
            failure = self._try_structure(Recipe(group, tuple(draw.choices)))
            return failure is not None and (not baseline or failure.error_rank <= baseline.error_rank)

        wait_start = time.monotonic()
        with HYPOTHESIS_LOCK:
            self._start_time += time.monotonic() - wait_start
            for _ in range(_HYPOTHESIS_ROUNDS):
                baseline = self._best
                if not shrink_choices(improves_on_baseline, _HYPOTHESIS_EXAMPLES * (1 if baseline else 4)):
                    return

    def _try_structure(self, recipe: Recipe) -> _RecipeRun | None:
        if recipe not in self._failures_by_structure:
            max_error_rank = self._best.error_rank if self._best else len(_ERROR_THRESHOLDS)
            recipes = [replace(recipe, salt=salt) for salt in range(_SALT_COUNT)]
            if failure := self._find_clearest_failure(recipes, max_error_rank):
                self._record_failure(failure)
            self._failures_by_structure[recipe] = failure
        return self._failures_by_structure[recipe]

    def _record_failure(self, failure: _RecipeRun) -> None:
        self._best = min(self._best or failure, failure, key=lambda run: run.cost)

    def _simplify_numbers(self, best: _RecipeRun) -> None:
        def adopt_failure(recipes: list[Recipe]) -> bool:
            nonlocal best
            if recipes and (failure := self._find_clearest_failure(recipes, best.error_rank)):
                best = failure
                self._record_failure(failure)
                return True
            return False

        adopt_failure([replace(best.recipe, action_count=count) for count in range(1, len(best.result.case))])
        previous = None
        while previous != best.recipe:
            previous = best.recipe
            for tensor_index, span in _bisect_spans([len(ranks) for ranks in previous.ranks]):
                if len(best.recipe.ranks) != len(previous.ranks):  # a number has changed what the generator draws
                    break
                highest_rank = max(best.recipe.ranks[tensor_index][span.start : span.stop], default=0)
                if highest_rank and not adopt_failure([_limit_ranks(best.recipe, tensor_index, span, 0)]):
                    limit = min(highest_rank, _MAX_SIMPLE_RANK if len(span) == 1 else 2)
                    adopt_failure([_limit_ranks(best.recipe, tensor_index, span, rank) for rank in range(1, limit)])

    def _find_clearest_failure(self, recipes: list[Recipe], max_error_rank: int) -> _RecipeRun | None:
        """Return the first failure with the largest relative error. Ignore those ranked above `max_error_rank`."""
        failures = [run for run in self._run_recipes(recipes) if not run.result.passed]
        failures = sorted((run for run in failures if run.error_rank <= max_error_rank), key=lambda run: run.error_rank)
        return next((failure for failure in failures if self._allows_ties or self._is_stable(failure)), None)

    def _is_stable(self, failure: _RecipeRun) -> bool:
        """Return whether the failure survives a perturbation. The statement may be silent on exact ties and zeros."""
        return any(
            not run.result.passed
            and _have_same_finite_mask(run.result.actual, failure.result.actual)
            and _are_close(run.result.expected.output, failure.result.expected.output)
            for run in self._run_recipes([failure.recipe], is_perturbed=True)
        )

    def _rank_error(self, result: CaseResult) -> int:
        if result.crashed:
            return 0 if self._prefers_crash else _UNEXPECTED_CRASH_RANK
        minimum_rank = 1 if self._prefers_crash else 0
        if not result.has_expected_fields:
            return minimum_rank
        mismatches = result.expected.find_mismatches(result.actual)
        actual, expected = np.frombuffer(result.actual.numbers)[mismatches], result.expected.values[mismatches]
        scale = np.maximum(np.maximum(np.abs(actual), np.abs(expected)), _ERROR_THRESHOLDS[0])
        relative_error = np.nan_to_num(np.abs(actual - expected) / scale, nan=1).max(initial=0)
        rank = sum(int(relative_error < threshold) for threshold in _ERROR_THRESHOLDS)
        if result.actual.mutated or result.expected.find_type_mismatches(result.actual):
            rank = min(rank, 1)
        return max(rank, minimum_rank)

    def _run_recipes(self, recipes: list[Recipe], is_perturbed: bool = False) -> list[_RecipeRun]:
        self._check_timeout()
        drawn, cases, reference_outputs = [], [], []
        for recipe in recipes:
            draw = RecipeDraw(recipe, is_perturbed)
            if case := self._draw_case(recipe.group, draw)[: recipe.action_count]:
                with contextlib.suppress(ProblemError):  # the reference has no output, so the input is invalid
                    reference_outputs.append(run_reference(self._problem, recipe.group, case))
                    cases.append((recipe.group, case))
                    drawn.append((replace(recipe, ranks=tuple(draw.ranks)), _measure_case(case, draw)))
        suite = Suite(self._problem, cases, reference_outputs)
        if (reply := self._client.run_public_cases(suite)).load_error:
            raise RunnerTerminatedError(TerminationReason.CRASHED)
        return [
            _RecipeRun(recipe, size, result, 0 if result.passed else self._rank_error(result))
            for (recipe, size), result in zip(drawn, compare_outputs(suite, reply.outputs), strict=True)
        ]

    def _draw_case(self, group: Group, draw: RecipeDraw) -> SerializedCase:
        try:
            return self._problem.draw_case(group, draw)
        except ProblemError:
            return ()

    def _check_timeout(self) -> None:
        if time.monotonic() - self._start_time > (self._timeout if self._best else self._first_failure_timeout):
            raise _SearchTimeoutError


def _measure_case(case: SerializedCase, draw: RecipeDraw) -> _CaseSize:
    return _CaseSize(count_elements(case), sum(map(abs, draw.choices)))


def _limit_ranks(recipe: Recipe, tensor_index: int, span: range, max_rank: int) -> Recipe:
    ranks = list(recipe.ranks)
    ranks[tensor_index] = tuple(
        min(rank, max_rank) if index in span else rank for index, rank in enumerate(ranks[tensor_index])
    )
    return replace(recipe, ranks=tuple(ranks))


def _bisect_spans(lengths: list[int]) -> Iterator[tuple[int, range]]:
    """Yield each whole tensor's index range, then their halves, and so on down to single elements."""
    spans = [(tensor_index, range(length)) for tensor_index, length in enumerate(lengths)]
    for tensor_index, span in spans:
        yield tensor_index, span
        if len(span) > 1:
            spans += [(tensor_index, span[: len(span) // 2]), (tensor_index, span[len(span) // 2 :])]


def _are_close(first: CaseOutput, second: CaseOutput) -> bool:
    return first.fields == second.fields and np.allclose(
        np.frombuffer(first.numbers), np.frombuffer(second.numbers), rtol=1e-3, atol=1e-3, equal_nan=True
    )


def _have_same_finite_mask(first: CaseOutput, second: CaseOutput) -> bool:
    """Compare only the indices of NaN and infinity, since a submission's own values may be random."""
    return first.fields == second.fields and np.array_equal(
        np.isfinite(np.frombuffer(first.numbers)), np.isfinite(np.frombuffer(second.numbers))
    )
