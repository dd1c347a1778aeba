"""Decides whether feedback on one problem would reveal the answer to another."""

import ast
import functools

from judge.problem.problem_set import ProblemMetadata
from judge.problem.reference import read_reference_source


@functools.cache
def contains_problem(problem: ProblemMetadata, assigned_problem: ProblemMetadata) -> bool:
    """Return whether the reference of `problem` has a definition that `assigned_problem` asks for.

    That is one with the same body, or one whose name includes the required name, as `apply_dropout` does `dropout`.
    """
    if problem == assigned_problem:
        return True
    definitions, assigned_definitions = _parse_definitions(problem), _parse_definitions(assigned_problem)
    return any(
        any(f"_{name}_" in f"_{other_name}_" for other_name in definitions)
        or assigned_definitions.get(name) in definitions.values()
        for name in assigned_problem.config.defines
    )


@functools.cache
def overlaps_problem(problem: ProblemMetadata, assigned_problem: ProblemMetadata) -> bool:
    """Return whether `problem` builds on `assigned_problem`, or their references share a definition's name or body.

    This over-approximates, because one reference may reimplement part of another.
    """
    dependencies = (problem.id, *problem.config.inherits, *problem.config.prerequisites)
    if (
        assigned_problem.id in dependencies
        or problem.id in assigned_problem.config.inherits
        or contains_problem(problem, assigned_problem)
    ):
        return True
    definitions, assigned_definitions = _parse_definitions(problem), _parse_definitions(assigned_problem)
    return bool(
        definitions.keys() & assigned_definitions.keys() or {*definitions.values()} & {*assigned_definitions.values()}
    )


@functools.cache
def _parse_definitions(problem: ProblemMetadata) -> dict[str, str]:
    """Return the AST dump of each function and class body in the reference and its imports, without docstrings."""
    nodes = ast.parse(read_reference_source(problem.reference_path)).body
    return {
        node.name: "".join(map(ast.dump, node.body[1:] if ast.get_docstring(node) else node.body))
        for node in nodes
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
    }
