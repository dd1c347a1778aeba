"""Diagnoses a signature that differs from the statement's, by calling the function as its author intended."""

import ast
import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from judge.engine.case_result import CaseResult, CaseResults
from judge.engine.diagnosis.pitfall_search import MIN_EVIDENCE
from judge.engine.diagnosis.rerun import Experiment, Repair
from judge.execution.signatures import OPAQUE_DEFAULT, describe_signatures
from judge.problem.model import Handout, Problem
from judge.protocol.cases import Action, SerializedCase
from judge.protocol.signatures import Parameter, Signature, Signatures
from judge.results.general_mistakes import GeneralMistake
from judge.results.model import Mistake

_PLAIN_LITERAL = re.compile(r"[\w .,+()'-]+")  # a learner's default is quoted in Markdown only if it is this simple


@dataclass(frozen=True)
class SignatureDifference:
    """A submission's signature beside the reference's."""

    actual: Signature
    expected: Signature
    parameters: dict[str, Parameter]  # the submission's parameter for each expected name, in the submission's order

    @property
    def extra_names(self) -> list[str]:
        """The submission's required parameters that the reference does not have."""
        matched = self.parameters.values()
        return [
            parameter.name
            for parameter in self.actual.parameters
            if parameter.default is None and parameter not in matched
        ]

    @property
    def expected_text(self) -> str:
        """The expected signature, as Python."""
        parameters = (
            parameter.name if parameter.default is None else f"{parameter.name}={parameter.default}"
            for parameter in self.expected.parameters
        )
        return f"{self.expected.name}({', '.join(parameters)})"


def find_signature_differences(problem: Problem | Handout, signatures: Signatures) -> dict[str, SignatureDifference]:
    """Return the functions whose signatures differ from the reference's, by name. A handout has no reference."""
    if isinstance(problem, Handout):
        return {}
    actual_by_name = {signature.name: signature for signature in signatures}
    return {
        expected.name: SignatureDifference(actual, expected, _match_parameters(actual, expected))
        for expected in describe_signatures(problem.reference.namespace, problem.config.defines)
        if (actual := actual_by_name.get(expected.name, expected)) != expected and not actual.is_variadic
    }


def repair_signatures(
    experiment: Experiment, results: CaseResults, differences: dict[str, SignatureDifference]
) -> Repair | None:
    """Rerun with every default passed explicitly, and the arguments in the order of the submission's parameters."""
    mistakes = {
        mistake.id: mistake
        for result in reversed(results.mismatches)
        for action, difference in _iterate_affected_actions(result.case, differences)
        for mistake in _describe_differences(action, difference, result)
    }
    if not mistakes:
        return None

    def rewrite_case(case: SerializedCase) -> SerializedCase:
        rewritten = {
            id(action): _rewrite_action(action, difference)
            for action, difference in _iterate_affected_actions(case, differences)
        }
        return tuple(rewritten.get(id(action), action) for action in case)

    experiment = experiment.add_rewrite(rewrite_case)
    repaired_results = experiment.run()
    # A default of None that selects the expected value, for example, changes no output.
    if not repaired_results or [result.actual for result in repaired_results.all] == [
        result.actual for result in results.all
    ]:
        return None
    return Repair(experiment, repaired_results, tuple(mistakes.values()), is_confirmed=True)


def find_uncallable_signature(
    results: CaseResults, differences: dict[str, SignatureDifference]
) -> tuple[Mistake, bool] | None:
    """Return the mistake if cases raise `TypeError` because a parameter is missing, or an extra one is required.

    The second item is whether every other case is correct. The deduction is then the fraction that cannot be called.
    """
    wrong = results.mismatches
    causes = [cause for result in wrong if (cause := _find_binding_error(result, differences))]
    if not causes:
        return None
    is_complete = (
        len(causes) == len(wrong)
        and sum(not result.group.refusal for result in results.all if result.values_match) >= MIN_EVIDENCE
    )
    explanation = f"The parameters are not the statement's. The signature is `{causes[0].expected_text}`."
    deduction = len(causes) / len(results.all) if is_complete else 0
    return Mistake.from_general(GeneralMistake.WRONG_SIGNATURE, explanation, deduction), is_complete


def _find_binding_error(result: CaseResult, differences: dict[str, SignatureDifference]) -> SignatureDifference | None:
    if result.actual.raised == "TypeError":
        for action, difference in _iterate_affected_actions(result.case, differences):
            if difference.extra_names or not difference.parameters.keys() >= (action.arguments or {}).keys():
                return difference
    return None


def _match_parameters(actual: Signature, expected: Signature) -> dict[str, Parameter]:
    """Pair the parameters that have the same name, and then the remaining ones in order."""
    expected_names = [parameter.name for parameter in expected.parameters]
    actual_names = {parameter.name for parameter in actual.parameters}
    unmatched_names = iter([name for name in expected_names if name not in actual_names])
    return {
        name: parameter
        for parameter in actual.parameters
        if (name := parameter.name if parameter.name in expected_names else next(unmatched_names, ""))
    }


def _iterate_affected_actions(
    case: SerializedCase, differences: dict[str, SignatureDifference]
) -> Iterator[tuple[Action, SignatureDifference]]:
    for action in case:
        name = f"{case[action.on.action].target}.{action.target}" if action.on else action.target
        if action.arguments is not None and name in differences:
            yield action, differences[name]


def _describe_differences(action: Action, difference: SignatureDifference, result: CaseResult) -> Iterator[Mistake]:
    """Yield the differences that can affect `action`."""
    passed_names = list(action.arguments or ())
    signature = f"The signature is `{difference.expected_text}`."
    positions = {name: difference.actual.parameters.index(actual) for name, actual in difference.parameters.items()}
    is_reordered = any(
        positions.get(name, index) != index for index, name in enumerate(passed_names[: action.positional])
    )
    is_renamed = result.actual.raised == "TypeError" and any(
        name in positions and difference.parameters[name].name != name for name in passed_names[action.positional :]
    )
    if is_reordered or is_renamed or difference.extra_names:
        explanation = f"The parameters are not the statement's. {signature}"
        yield Mistake.from_general(GeneralMistake.WRONG_SIGNATURE, explanation)
    for expected in () if difference.extra_names else difference.expected.parameters:  # else the pairing is uncertain
        actual = difference.parameters.get(expected.name)
        if not actual or expected.name in passed_names or expected.default in (None, OPAQUE_DEFAULT):
            continue
        if actual.default is None:
            explanation = f"`{expected.name}` has no default, so a call without it raises `TypeError`. {signature}"
            yield Mistake.from_general(GeneralMistake.MISSING_DEFAULT, explanation)
        elif not _is_same_literal(actual.default, str(expected.default)):
            is_quotable = actual.default != OPAQUE_DEFAULT and _PLAIN_LITERAL.fullmatch(actual.default)
            actual_text = f"`{actual.default}`" if is_quotable else "another value"
            explanation = f"The default of `{expected.name}` is {actual_text}, expected `{expected.default}`."
            yield Mistake.from_general(GeneralMistake.CHANGED_DEFAULT, explanation)


def _is_same_literal(actual: str, expected: str) -> bool:
    with contextlib.suppress(ValueError):
        return float(actual) == float(expected)
    return actual == expected


def _rewrite_action(action: Action, difference: SignatureDifference) -> Action:
    values: dict[str, Any] = {}
    for parameter in difference.expected.parameters:
        if parameter.default not in (None, OPAQUE_DEFAULT):
            with contextlib.suppress(ValueError):  # "inf" is not a literal
                values[parameter.name] = ast.literal_eval(str(parameter.default))
    values |= action.arguments or {}
    if not difference.parameters.keys() >= (action.arguments or {}).keys():
        return action
    values |= dict.fromkeys(difference.extra_names)  # None serves if the function does not use them
    expected_names = {parameter: name for name, parameter in difference.parameters.items()}
    names = [expected_names.get(parameter, parameter.name) for parameter in difference.actual.parameters]
    positional_count = next(
        (
            index
            for index, parameter in enumerate(difference.actual.parameters)
            if parameter.is_keyword_only or names[index] not in values
        ),
        len(names),
    )
    arguments = {name: values[name] for name in names if name in values}
    return replace(action, arguments=arguments, positional=positional_count)
