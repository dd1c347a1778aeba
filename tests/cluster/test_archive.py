import pytest

from judge.cluster import archive
from judge.cluster.archive import read_set_files
from judge.errors import UsageError
from judge.problem.problem_set import ProblemSet


@pytest.fixture
def problem_set(tmp_path):
    names = [
        "problems/shared.py",
        "problems/one/problem.toml",
        "reference/one.py",
        "problems/.hidden",
        "outside/data.csv",
    ]
    for name in *names, "problems/one/__pycache__/cases.pyc", "submissions/one/accepted/a.py":
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("# content")
    (tmp_path / "problems/one/linked").symlink_to(tmp_path / "outside")
    (tmp_path / "problems/one/cycle").symlink_to(tmp_path / "problems")
    return ProblemSet(tmp_path)


def test_shared_modules_and_link_targets_are_included(problem_set):
    expected = {"problems/shared.py", "problems/one/problem.toml", "problems/one/linked/data.csv", "reference/one.py"}
    assert read_set_files(problem_set).keys() == expected


def test_oversized_set_is_rejected(problem_set, monkeypatch):
    monkeypatch.setattr(archive, "MAX_SET_BYTES", 10)
    with pytest.raises(UsageError, match="too large"):
        read_set_files(problem_set)
