"""Diagnoses code that treats its tensor inputs as NumPy arrays, by passing it arrays."""

import dataclasses

from msgspec.structs import replace

from judge.engine.case_result import CaseResults
from judge.engine.diagnosis.rerun import Experiment, Repair
from judge.protocol.cases import SerializedCase
from judge.results.general_mistakes import GeneralMistake
from judge.results.model import Mistake

_EXPLANATION = (
    "The inputs are torch tensors, but the code treats them as NumPy arrays. Use torch's own operations, such as "
    "`x.mean(dim, keepdim=True)` and `torch.sqrt(x)`, and return a tensor."
)


def repair_numpy_inputs(experiment: Experiment, results: CaseResults) -> Repair | None:
    """Rerun a crashing submission on NumPy arrays. The cases that compare gradients add to the deduction."""
    if not any(result.crashed for result in results.exclude_gradient_cases().all):
        return None
    experiment = dataclasses.replace(experiment.add_rewrite(_pass_ndarrays), includes_gradients=False)
    repaired_results = experiment.run()
    gradient_fraction = sum(result.has_gradients for result in results.all) / len(results.all)
    kind = GeneralMistake.NUMPY_ON_TENSORS
    mistake = Mistake.from_general(kind, _EXPLANATION, kind.deduction + gradient_fraction)
    return repaired_results and Repair(experiment, repaired_results, (mistake,))


def _pass_ndarrays(case: SerializedCase) -> SerializedCase:
    return tuple(replace(action, grad=(), passes_ndarrays=True) for action in case)
