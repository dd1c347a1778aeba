"""Checks that the tolerance rejects float32, and that float32 is diagnosed when it is the cause and only then."""

from collections.abc import Iterator
from importlib import resources

import numpy as np
from msgspec.structs import replace

from judge.engine.evaluator import Evaluator
from judge.engine.suite import Suite
from judge.results.general_mistakes import GeneralMistake
from judge.results.model import Result
from judge.results.scoring import FLOAT32_MISTAKE_IDS, compute_score, is_float32_mistake
from judge.sandbox.base import Sandbox
from judge.submission.reader import read_submission

_FLOAT32_MARGIN = 3  # rounding to float32 must exceed the tolerance by this factor in some case
_ERROR_FACTOR = 30  # of the tolerance: an error that fails, but is as small as float32's under the default tolerance
_ROUND_TO_FLOAT32 = "lambda tensor: tensor.float().double()"


def check_tolerance(suite: Suite) -> Iterator[str]:
    """Report a tolerance that accepts outputs rounded to float32, the smallest error that a wrong solution makes."""
    rounded_values = {expected: expected.values.astype(np.float32).astype(np.float64) for expected in suite.expected}
    inexact = {
        expected: values for expected, values in rounded_values.items() if (np.abs(values - expected.values) > 0).any()
    }
    if inexact and not any(
        expected.find_mismatches(replace(expected.output, numbers=values.tobytes()), _FLOAT32_MARGIN).any()
        for expected, values in inexact.items()
    ):
        config = suite.problem.config
        yield (
            f"The tolerance is too loose ({config.tolerance:g}, floor {config.floor:g}): outputs computed in "
            "float32 pass, or nearly. Lower `tolerance` or `floor` in problem.toml, or draw larger outputs."
        )


def check_float32_diagnosis(sandbox: Sandbox, evaluator: Evaluator, hidden: Suite) -> Iterator[str]:
    """Submit the reference with float32 inputs and outputs, and then with a small error that is not float32's."""
    result = _submit_wrapped_reference(sandbox, evaluator, hidden, _ROUND_TO_FLOAT32, _ROUND_TO_FLOAT32)
    if result.verdict != "accepted" and not (result.explained and all(map(is_float32_mistake, result.pitfalls))):
        yield (
            f"The reference, with its tensors rounded to float32, is diagnosed as "
            f"{' + '.join(result.pitfalls) or 'nothing'}, not as float32-precision. Add well-conditioned cases."
        )
    add_error = f"lambda tensor: tensor * {1 + _ERROR_FACTOR * evaluator.problem.config.tolerance!r}"
    perturbed_result = _submit_wrapped_reference(sandbox, evaluator, hidden, "lambda tensor: tensor", add_error)
    if GeneralMistake.FLOAT32_PRECISION in perturbed_result.pitfalls:
        yield "A small float64 error is diagnosed as float32-precision. Remove the float32 code from the reference."
    elif perturbed_result.verdict != "accepted":
        combined_result = _submit_wrapped_reference(sandbox, evaluator, hidden, _ROUND_TO_FLOAT32, add_error)
        if compute_score(combined_result, dict.fromkeys(FLOAT32_MISTAKE_IDS, 0)) == 1:
            yield "With `accept_float32`, float32 hides a small error and earns full points. Lower `tolerance`."


def _submit_wrapped_reference(
    sandbox: Sandbox, evaluator: Evaluator, hidden: Suite, convert_input: str, convert_output: str
) -> Result:
    config = evaluator.problem.config
    wrapper = resources.files(__package__).joinpath("reference_wrapper.py.in").read_text(encoding="utf-8")
    arguments = f"{config.updates!r}, {convert_input}, {convert_output}"
    rebindings = "".join(f"{name} = _wrap_definition({name}, {arguments})\n" for name in config.defines)
    source = f"{hidden.full_problem.reference.source}\n{wrapper}\n{rebindings}"
    return evaluator.evaluate_submission(sandbox, read_submission(source), hidden)
