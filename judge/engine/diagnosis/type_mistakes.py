"""Names the mistakes that are visible without the values: a wrong container or dtype, and a modified input."""

import torch

from judge.engine.case_result import CaseResults
from judge.engine.suite import Candidate
from judge.protocol.outputs import ArrayType, Container
from judge.results.general_mistakes import GeneralMistake
from judge.results.model import Mistake

# A runner can send any text as a dtype, and could encode a hidden input in it. Only these are repeated.
_DTYPE_NAMES = {str(dtype).removeprefix("torch.") for dtype in vars(torch).values() if type(dtype) is torch.dtype}
_CONTAINER_NAMES = {
    Container.TENSOR: "a tensor",
    Container.NDARRAY: "a NumPy array",
    Container.PYTHON: "a Python list or number",
}
_MUTATION_EXPLANATION = (
    "An input was modified in place. Look for `+=`, `inplace=True`, an assignment to a slice, or a method whose name "
    "ends in an underscore."
)


def find_type_mistakes(results: CaseResults, candidate: Candidate = ()) -> list[Mistake]:
    """Return one mistake of each kind, comparing with the types that `candidate` produces."""
    mistakes: dict[str, Mistake] = {}
    for result in results.all:
        expected = result.suite.get_candidate_output(candidate, result.case_index)
        if expected and expected.output.fields == result.actual.fields:
            for actual_type, expected_type in expected.find_type_mismatches(result.actual):
                mistake = _describe_type_mismatch(actual_type, expected_type)
                mistakes.setdefault(mistake.id, mistake)
    if any(result.actual.mutated for result in results.all):
        return [*mistakes.values(), Mistake.from_general(GeneralMistake.MUTATES_INPUT, _MUTATION_EXPLANATION)]
    return list(mistakes.values())


def _describe_type_mismatch(actual: ArrayType, expected: ArrayType) -> Mistake:
    if actual.container is not expected.container:
        is_tensor_expected = expected.container is Container.TENSOR
        return Mistake.from_general(
            GeneralMistake.NOT_A_TENSOR if is_tensor_expected else GeneralMistake.WRONG_DTYPE,
            f"The result is {_CONTAINER_NAMES[actual.container]}, expected {_CONTAINER_NAMES[expected.container]}.",
        )
    actual_dtype = actual.dtype if actual.dtype in _DTYPE_NAMES else "unknown"
    if actual_dtype == "float32":
        advice = "Look for `.float()`, or for a tensor that is created without a `dtype`."
    else:
        advice = f"Remove the conversion, or create the tensor with `dtype=torch.{expected.dtype}`."
    explanation = f"The result has the dtype {actual_dtype}, expected {expected.dtype}. {advice}"
    return Mistake.from_general(GeneralMistake.WRONG_DTYPE, explanation)
