"""Computes a score from a result's own fields, so that other deductions need no new run."""

from collections.abc import Mapping

from judge.results.general_mistakes import GeneralMistake
from judge.results.model import Result

GENERAL_MISTAKES = {mistake.value: mistake for mistake in GeneralMistake}
"""The mistakes that every problem diagnoses, by id."""

FLOAT32_MISTAKE_IDS = GeneralMistake.FLOAT32_PRECISION.value, GeneralMistake.WRONG_DTYPE.value
"""The deductions that an assignment's `accept_float32` waives."""

SCORE_DECIMALS = 4  # in a record


def is_float32_mistake(mistake_id: str) -> bool:
    """Return whether the id is `float32-precision`, or that of a pitfall which is a special case of it."""
    return mistake_id.startswith("float32-")


def compute_score(result: Result, deductions: Mapping[str, float] | None = None) -> float:
    """Return the larger of the weighted fraction of groups passed, and 1 minus the named mistakes' deductions.

    An entry of `deductions` replaces the mistake's own deduction, and applies in full even if most groups passed.
    """
    deductions = dict(deductions or {})
    if (float32_deduction := deductions.get(GeneralMistake.FLOAT32_PRECISION)) is not None:
        for pitfall_id in filter(is_float32_mistake, result.pitfalls):
            deductions.setdefault(pitfall_id, float32_deduction)
    if result.verdict == "accepted":
        return 1.0
    if result.verdict not in ("wrong_answer", "runtime_error", "time_limit") or not result.groups:
        return 0.0
    # A function that always raises would otherwise earn the groups that expect an exception.
    passes_value_group = any(group.passed and not group.refusal for group in result.groups)
    passed_weight = sum(group.weight for group in result.groups if group.passed and passes_value_group)
    score = passed_weight / sum(group.weight for group in result.groups)
    if result.explained:
        score = max(score, 1 - sum(deductions.get(mistake.id, mistake.deduction) for mistake in result.mistakes))
    ceiling = 1 - sum(deductions.get(pitfall_id, 0) for pitfall_id in result.pitfalls)
    return round(max(0.0, min(score, ceiling)), 12)  # 1 - 0.3 - 0.3 is 0.39999999999999997
