"""Checks of a problem's public files against its reference. Each yields one message for each error."""

import doctest
import inspect
from collections.abc import Iterator
from typing import Any

import torch

from judge.errors import suggest_nearest
from judge.problem.error_reporting import report_author_errors
from judge.problem.model import Problem
from judge.problem.problem_set import ProblemSet


def check_prerequisites(problem: Problem, problem_set: ProblemSet) -> Iterator[str]:
    """Check that each prerequisite is in the set."""
    for name in problem.config.prerequisites:
        if name not in problem_set.ids:
            yield f"The prerequisite {name!r} is not in this set.{suggest_nearest(name, problem_set.ids)}"


def check_statement(problem: Problem) -> Iterator[str]:
    """Check that the statement has hints, and a worked example that the reference reproduces."""
    if not problem.metadata.hints:
        yield "statement.md has no hints. Add a numbered list under `## Hints`."
    text = problem.metadata.statement.replace("```", "\n")  # doctest would read a closing fence as output
    namespace = {"torch": torch, **{name: problem.reference.namespace[name] for name in problem.config.defines}}
    test = doctest.DocTestParser().get_doctest(text, namespace, problem.id, None, 0)
    has_output = any(example.want for example in test.examples)
    calls_solution = any(name in example.source for example in test.examples for name in problem.config.defines)
    if not (has_output and calls_solution):
        yield "statement.md has no worked example. Add `>>>` lines that call the solution, with their output."
    flags = doctest.NORMALIZE_WHITESPACE | doctest.IGNORE_EXCEPTION_DETAIL
    failure_reports: list[str] = []
    if doctest.DocTestRunner(optionflags=flags, verbose=False).run(test, out=failure_reports.append).failed:
        detail = failure_reports[0].partition("Failed example:")[2].rstrip()
        yield f"The worked example in statement.md differs from the reference's output. Correct one of them:{detail}"


def check_starter(problem: Problem) -> Iterator[str]:
    """Check that the starter defines each required name, with the reference's signatures."""
    namespace: dict[str, Any] = {"__name__": __name__}
    path = problem.metadata.directory / "starter.py"
    with report_author_errors(path, problem.metadata.root):
        exec(compile(problem.metadata.starter, path, "exec"), namespace)
    for name in problem.config.defines:
        if (definition := namespace.get(name)) is None:
            yield f"starter.py does not define {name}. Add it."
            continue
        reference_definition = problem.reference.namespace[name]
        yield from _compare_signatures(name, definition, reference_definition)
        if isinstance(definition, type):
            for method_name, method in vars(definition).items():
                if inspect.isfunction(method) and not method_name.startswith("_"):
                    reference_method = getattr(reference_definition, method_name, None)
                    yield from _compare_signatures(f"{name}.{method_name}", method, reference_method)


def _compare_signatures(name: str, starter_function: Any, reference_function: Any) -> Iterator[str]:
    """Yield a message if the two signatures differ in anything but their annotations."""
    actual, expected = _format_signature(starter_function), _format_signature(reference_function)
    if actual != expected:
        yield f"starter.py has {name}{actual}, but the reference has {name}{expected}. Make the signatures equal."


def _format_signature(function: Any) -> str:
    if not callable(function):
        return " missing"
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([parameter.replace(annotation=parameter.empty) for parameter in parameters]))
