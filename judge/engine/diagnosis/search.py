"""Names the mistakes that account for a submission's outputs.

A diagnosis rests on an execution: either the reference with those mistakes reproduces the outputs, or the submission
with those mistakes repaired gives the expected ones.
"""

import dataclasses
import functools
from collections.abc import Callable
from dataclasses import dataclass

from judge.engine.case_result import CaseResult, CaseResults
from judge.engine.diagnosis.dimensions import find_unsupported_dimensions
from judge.engine.diagnosis.float32 import repair_float32
from judge.engine.diagnosis.numpy_inputs import repair_numpy_inputs
from judge.engine.diagnosis.output_mistakes import generate_hypotheses
from judge.engine.diagnosis.pitfall_index import PitfallIndex
from judge.engine.diagnosis.pitfall_search import find_pitfalls
from judge.engine.diagnosis.rerun import Experiment, Repair
from judge.engine.diagnosis.signatures import find_signature_differences, find_uncallable_signature, repair_signatures
from judge.engine.diagnosis.type_mistakes import find_type_mistakes
from judge.engine.threads import use_single_thread
from judge.protocol.outputs import CaseOutput, FieldRole, ValueType
from judge.protocol.signatures import Signatures
from judge.results.general_mistakes import GeneralMistake
from judge.results.model import Mistake

_NOT_IMPLEMENTED = Mistake.from_general(
    GeneralMistake.NOT_IMPLEMENTED, "Nothing is computed yet. Write the function's body, and `return` its result."
)


@dataclass(frozen=True)
class Diagnosis:
    """The named mistakes. They earn credit only if `is_complete`, which means that they account for every output."""

    results: CaseResults  # those to grade, which differ from the first run's if a repair costs no points
    mistakes: tuple[Mistake, ...]
    is_complete: bool
    notes: tuple[str, ...] = ()


def diagnose(
    index: PitfallIndex | None, results: CaseResults, experiment: Experiment | None = None, signatures: Signatures = ()
) -> Diagnosis:
    """Diagnose a failing submission. Pitfalls need `index`, and the diagnoses by repair need `experiment`."""
    if all(_is_unimplemented(result) for result in results.all if not result.expected.output.raised):
        return Diagnosis(results, (_NOT_IMPLEMENTED,), is_complete=False)
    with use_single_thread():
        diagnosis = _explain_outputs(index, results)
        if experiment and not diagnosis.is_complete:
            return _explain_by_repair(index, diagnosis, experiment, signatures)
    return diagnosis


def _explain_outputs(index: PitfallIndex | None, results: CaseResults) -> Diagnosis:
    """Reproduce the outputs from the reference, without running the submission."""
    evidence = results
    if any(result.actual.mutated for result in results.all):
        # Autograd raises when an input that requires a gradient is modified in place. That is the same mistake.
        evidence = CaseResults(
            *(
                [result for result in part if not (result.actual.raised == "RuntimeError" and result.has_gradients)]
                for part in results
            )
        )
    for hypothesis in generate_hypotheses(evidence):
        usable_index = index if hypothesis.allows_pitfalls else None
        candidate = find_pitfalls(usable_index, hypothesis.results, hypothesis.extra_tolerance)
        if candidate is not None:
            pitfalls = [index.pitfall_by_variant[variant] for variant in candidate] if index else []
            mistakes = (
                *(Mistake(pitfall.id, pitfall.explanation, pitfall.deduction, pitfall.hint) for pitfall in pitfalls),
                *hypothesis.mistakes,
                *find_type_mistakes(hypothesis.results, candidate),
            )
            return Diagnosis(results, mistakes, is_complete=True)
    return Diagnosis(results, tuple(find_type_mistakes(evidence)), is_complete=False)


def _explain_by_repair(
    index: PitfallIndex | None, initial_diagnosis: Diagnosis, experiment: Experiment, signatures: Signatures
) -> Diagnosis:
    """Apply each repair in turn, and keep those that are confirmed, complete the diagnosis or make more cases pass."""
    differences = find_signature_differences(experiment.public.problem, signatures)
    applied_repair, latest_diagnosis = Repair(experiment, initial_diagnosis.results), initial_diagnosis
    repairs: tuple[Callable[[Experiment, CaseResults], Repair | None], ...] = (
        functools.partial(repair_signatures, differences=differences),
        repair_numpy_inputs,
        functools.partial(repair_float32, index=index),
    )
    for run_repair in repairs:
        if not latest_diagnosis.is_complete and (
            repair := run_repair(applied_repair.experiment, applied_repair.results)
        ):
            diagnosis = _explain_outputs(index, repair.results)
            has_improved = _count_matches(repair.results) > _count_matches(applied_repair.results)
            if diagnosis.is_complete or has_improved or repair.is_confirmed:
                latest_diagnosis = diagnosis
                applied_repair = dataclasses.replace(repair, mistakes=applied_repair.mistakes + repair.mistakes)
    mistakes = {mistake.id: mistake for mistake in latest_diagnosis.mistakes + applied_repair.mistakes}
    if GeneralMistake.NUMPY_ON_TENSORS in mistakes:  # code that is given arrays returns arrays
        mistakes.pop(GeneralMistake.NOT_A_TENSOR, None)
    is_complete = latest_diagnosis.is_complete
    if not is_complete and (uncallable := find_uncallable_signature(applied_repair.results, differences)):
        mistakes[GeneralMistake.WRONG_SIGNATURE], is_complete = uncallable
    elif not is_complete and (mistake := find_unsupported_dimensions(applied_repair.results)):
        mistakes[mistake.id], is_complete = mistake, True
    graded_results = (
        applied_repair.results if applied_repair.notes and not applied_repair.mistakes else initial_diagnosis.results
    )
    return Diagnosis(graded_results, tuple(mistakes.values()), is_complete, applied_repair.notes)


def _count_matches(results: CaseResults) -> int:
    return sum(result.values_match for result in results.all)


def _is_unimplemented(result: CaseResult) -> bool:
    if result.values_match or result.actual.raised:
        return not result.values_match and result.actual.raised == "NotImplementedError"
    # A solution that works in place returns None even when it is correct.
    return _returns_only_none(result.actual) and not _returns_only_none(result.expected.output)


def _returns_only_none(output: CaseOutput) -> bool:
    return all(field.value_type is ValueType.NONE for field in output.fields if field.role is FieldRole.RESULT)
