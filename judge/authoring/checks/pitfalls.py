"""Checks that the cases detect each pitfall, and that it is diagnosed as itself."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from judge.engine.case_result import CaseResult, CaseResults, compare_outputs
from judge.engine.diagnosis.pitfall_search import MIN_EVIDENCE
from judge.engine.diagnosis.search import diagnose
from judge.engine.evaluator import Evaluator
from judge.engine.suite import Candidate, Suite, get_offset_dimension
from judge.execution.executor import execute_case
from judge.problem.reference import UndefinedVariantError
from judge.protocol.outputs import ValueType, build_marker_output
from judge.results.scoring import GENERAL_MISTAKES

_UNDEFINED_OUTPUT = build_marker_output(ValueType.EXCEPTION, "BaseException")


def check_variants(evaluator: Evaluator, hidden: Suite) -> Iterator[str]:
    """Report each variant that the hidden cases miss, or that is diagnosed as something else."""
    for variant, pitfall in evaluator.pitfall_index.pitfall_by_variant.items():
        subject = f"{pitfall.id} ({variant.location})"
        results = CaseResults(
            _simulate_candidate(evaluator.public, (variant,)), _simulate_candidate(hidden, (variant,))
        )
        wrong_count = _count_wrong_outputs(results.hidden)
        if all(result.actual is _UNDEFINED_OUTPUT for result in results.hidden):
            yield f"{subject} is defined on no hidden case. {_explain_undefined(hidden, (variant,))}"
        elif not wrong_count:
            yield f"{subject} is not caught: its output is correct wherever it is defined. Add cases that it fails."
        elif wrong_count < MIN_EVIDENCE:
            yield f"{subject} fails fewer than the {MIN_EVIDENCE} hidden cases that a diagnosis needs. Add more."
        elif (diagnosed_ids := _get_diagnosed_ids(evaluator, results)) != {pitfall.id}:
            yield (
                f"{subject} cannot be told apart from {' + '.join(sorted(diagnosed_ids)) or 'an unknown mistake'}. "
                "Merge them, or add cases on which they differ."
            )


def check_variant_pairs(evaluator: Evaluator, hidden: Suite, counts: Counter[str]) -> Iterator[str]:
    """Report each pair of variants that gets no diagnosis, and add the other pairs' outcomes to `counts`."""
    index = evaluator.pitfall_index
    for pair in index.list_candidates(2):
        ids = {index.pitfall_by_variant[variant].id for variant in pair}
        results = CaseResults(_simulate_candidate(evaluator.public, pair), _simulate_candidate(hidden, pair))
        if _count_wrong_outputs(results.all) < MIN_EVIDENCE:
            counts["pairs with too few cases"] += 1
        elif not (diagnosed_ids := _get_diagnosed_ids(evaluator, results)) and not _has_masked_member(pair, results):
            locations = ", ".join(variant.location for variant in pair)
            yield f"{' + '.join(sorted(ids))} together get no diagnosis ({locations}). Add cases."
        else:
            counts["pairs named" if diagnosed_ids == ids else "pairs equal to another set"] += 1


def _has_masked_member(pair: Candidate, results: CaseResults) -> bool:
    """Return whether one variant alone gives the pair's outputs."""
    defined_results = [result for result in results.all if result.actual is not _UNDEFINED_OUTPUT]
    return any(
        all(
            (output := result.suite.get_candidate_output((variant,), result.case_index))
            and output.matches(result.actual)
            for result in defined_results
        )
        for variant in pair
    )


def _simulate_candidate(suite: Suite, candidate: Candidate) -> list[CaseResult]:
    """Return the results of a solution with `candidate`'s mistakes, which raises where they are undefined."""
    outputs = []
    for index in range(len(suite.cases)):
        expected = suite.get_candidate_output(candidate, index)
        output = expected.output if expected else _UNDEFINED_OUTPUT
        if expected and (dimension := get_offset_dimension(candidate)) is not None:
            offsets = np.indices(output.fields[0].shape)[dimension].reshape(-1) + 0.5
            output = replace(output, numbers=(expected.values + offsets).tobytes())
        outputs.append(output)
    return compare_outputs(suite, outputs)


def _count_wrong_outputs(results: list[CaseResult]) -> int:
    return sum(not result.values_match and result.actual is not _UNDEFINED_OUTPUT for result in results)


def _get_diagnosed_ids(evaluator: Evaluator, results: CaseResults) -> set[str]:
    ids = {mistake.id for mistake in diagnose(evaluator.pitfall_index, results).mistakes}
    return ids - GENERAL_MISTAKES.keys() or ids


def _explain_undefined(suite: Suite, candidate: Candidate) -> str:
    namespace = suite.full_problem.reference.apply_variants(candidate)
    for case in suite.cases:
        _, error = execute_case(namespace, case)
        if error and not isinstance(error, UndefinedVariantError):
            return f"It raises {error!r}. Fix it, or add cases on which it runs."
    return "Add cases on which its `where` is true and its output is finite."
