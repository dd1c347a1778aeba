"""`judge verify` as pytest tests. In a test file inside a set, write `from judge.authoring.testing import *`."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from judge.authoring.verify import verify_problem
from judge.config import Variable
from judge.engine.judge import Judge
from judge.problem.problem_set import ProblemSet

__all__ = ["problem_set_judge", "pytest_generate_tests", "test_problem_passes_verification"]


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """Parametrize the verification test with each problem of the set that contains the test file."""
    if metafunc.function is test_problem_passes_verification:
        metafunc.parametrize("problem_id", _find_enclosing_set(metafunc.definition.path).ids)


@pytest.fixture(scope="module")
def problem_set_judge(request: pytest.FixtureRequest) -> Iterator[Judge]:
    """Yield a judge of the set that contains the test file."""
    with Judge(_find_enclosing_set(request.path)) as judge:
        yield judge


def test_problem_passes_verification(problem_set_judge: Judge, problem_id: str) -> None:
    """Fail with every error that `judge verify` reports for the problem."""
    if errors := verify_problem(problem_set_judge, problem_id).errors:
        pytest.fail("\n".join(f"- {error}" for error in errors), pytrace=False)


def _find_enclosing_set(path: Path) -> ProblemSet:
    """Return the nearest set above `path`, or else the one that JUDGE_SET names.

    There is no fallback to the built-in set: its passing tests would hide that the author's set was not found.
    """
    roots = (directory for directory in path.parents if any(directory.glob("problems/*/problem.toml")))
    return ProblemSet(next(roots, Variable.SET.read() or path.parent))
