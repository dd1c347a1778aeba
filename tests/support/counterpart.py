"""Compares a reference with torch's own implementation of its task, which a submission may not call."""

from msgspec.structs import replace

from judge.engine.comparison import ExpectedOutput
from judge.execution.executor import execute_case


def assert_agrees(judge, problem_id, counterpart, gradients=()):
    """Assert equal values, types and `gradients` on every hidden case of one seed."""
    evaluator = judge.get_evaluator(problem_id)
    config, suite = evaluator.problem.config, evaluator.get_seeded_suite(0)
    assert suite.cases
    for group, original_case in zip(suite.groups, suite.cases, strict=True):
        case = tuple(
            replace(action, grad=tuple(name for name in gradients if name in (action.arguments or ())))
            for action in original_case
        )
        reference_output, reference_error = execute_case(evaluator.problem.reference.namespace, case)
        actual, counterpart_error = execute_case({config.defines[0]: counterpart}, case)
        assert (reference_error, counterpart_error) == (None, None)
        expected = ExpectedOutput(reference_output, config.tolerance, config.floor)
        assert expected.matches(actual), group.name
        assert not expected.find_type_mismatches(actual), group.name
