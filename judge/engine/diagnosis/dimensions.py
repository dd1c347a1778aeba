"""Diagnoses a solution that is correct only for some numbers of dimensions of an argument."""

from collections import defaultdict

from judge.engine.case_result import CaseResult, CaseResults
from judge.engine.diagnosis.pitfall_search import MIN_EVIDENCE
from judge.protocol.cases import SerializedTensor
from judge.results.general_mistakes import GeneralMistake
from judge.results.model import Mistake


def find_unsupported_dimensions(results: CaseResults) -> Mistake | None:
    """Return the mistake if one argument's number of dimensions separates the correct cases from the wrong ones.

    The deduction is the fraction of the cases that have an unsupported number.
    """
    value_results = [result for result in results.all if not result.group.refusal]
    wrong = results.mismatches
    if len(value_results) - len(wrong) < MIN_EVIDENCE or any(result.group.refusal for result in wrong):
        return None
    for name, by_ndim in _partition_by_ndim(value_results).items():
        supported = [ndim for ndim, part in by_ndim.items() if all(result.values_match for result in part)]
        unsupported = [ndim for ndim in by_ndim if ndim not in supported]
        supported_count = sum(len(by_ndim[ndim]) for ndim in supported)
        unsupported_count = sum(len(by_ndim[ndim]) for ndim in unsupported)
        wrong_counts = {ndim: sum(not result.values_match for result in by_ndim[ndim]) for ndim in unsupported}
        # Sizes of 1 let wrong code pass by coincidence, so a majority of failures is enough.
        if (
            supported_count >= MIN_EVIDENCE
            and sum(wrong_counts.values()) == len(wrong)
            and all(2 * count > len(by_ndim[ndim]) for ndim, count in wrong_counts.items())
        ):
            explanation = (
                f"The result is right when `{name}` has {_join_counts(supported)}, but not when it has "
                f"{_join_counts(unsupported)}. Index dimensions from the end, as in `{name}.shape[-1]`, and do not "
                "unpack the shape."
            )
            deduction = unsupported_count / (supported_count + unsupported_count)
            return Mistake.from_general(GeneralMistake.UNSUPPORTED_DIMENSIONS, explanation, deduction)
    return None


def _partition_by_ndim(results: list[CaseResult]) -> dict[str, dict[int, list[CaseResult]]]:
    """Group the results by each tensor argument's largest number of dimensions in the case."""
    partitions: dict[str, dict[int, list[CaseResult]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        ndims: dict[str, int] = {}
        for action in result.case:
            for name, value in (action.arguments or {}).items():
                if isinstance(value, SerializedTensor):
                    ndims[name] = max(ndims.get(name, 0), len(value.shape))
        for name, ndim in ndims.items():
            partitions[name][ndim].append(result)
    return partitions


def _join_counts(counts: list[int]) -> str:
    *leading, last = map(str, sorted(counts))
    text = f"{', '.join(leading)} or {last}" if leading else last
    return f"{text} dimension{'' if text == '1' else 's'}"
