"""Checks that apply to every built-in problem."""

import ast

import pytest

from judge.authoring.verify import verify_problem
from judge.problem.problem_set import ProblemSet, get_built_in_root

PROBLEMS = ProblemSet(get_built_in_root()).list_problems()


@pytest.mark.parametrize("problem_id", [problem.id for problem in PROBLEMS])
def test_problem_passes_verification(judge, problem_id):
    assert verify_problem(judge, problem_id).errors == []


def test_each_problem_is_ordered_after_its_prerequisites():
    order = {problem.id: problem.config.order for problem in PROBLEMS}
    assert len(set(order.values())) == len(order)
    misordered = [
        (problem.id, prerequisite)
        for problem in PROBLEMS
        for prerequisite in problem.config.prerequisites
        if order[prerequisite] > order[problem.id]
    ]
    assert misordered == []


def test_problem_is_detected_from_its_reference(judge):
    sources = [judge.get_evaluator(problem.id).problem.reference.source for problem in PROBLEMS]
    assert [judge.run(source).problem for source in sources] == [problem.id for problem in PROBLEMS]


def test_every_statement_specifies_the_precision():
    assert [problem.id for problem in PROBLEMS if "**Precision.**" not in problem.statement] == []


def test_relative_imports_name_only_shared_modules():
    """Importing a sibling problem would copy it in `judge new --from`, and regrade this one whenever it changes."""
    problems_directory = get_built_in_root() / "problems"
    imported_modules = {
        node.module
        for path in problems_directory.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.level
    }
    assert imported_modules == {path.stem for path in problems_directory.glob("*.py")}
