import pytest

from judge.problem.problem_set import ProblemSet


@pytest.fixture
def problem_set(tmp_path):
    """Return a set with the tracks a (a1, a2) and b (b1, b2), in which a2 has the prerequisite b1."""
    (tmp_path / "reference").mkdir()
    for order, (problem_id, prerequisites) in enumerate([("a1", []), ("a2", ["b1"]), ("b1", []), ("b2", [])]):
        directory = tmp_path / "problems" / problem_id
        directory.mkdir(parents=True)
        (directory / "statement.md").write_text("# Title\n\n## Hints\n\n1. First.\n2. Second.\n")
        (directory / "problem.toml").write_text(
            f"format = 1\ntitle = 'T'\ndefines = ['f']\ntrack = '{problem_id[0]}'\n"
            f"order = {order}\nprerequisites = {prerequisites}"
        )
        (tmp_path / f"reference/{problem_id}.py").write_text("def f():\n    return 1\n")
    return ProblemSet(tmp_path)
