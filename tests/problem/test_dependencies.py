import subprocess
import sys

import pytest

from judge.problem.dependencies import find_dependencies
from judge.problem.problem_set import ProblemSet

CONFIG = 'format = 1\ntitle = "Title"\ndefines = ["solve"]\n'


@pytest.fixture
def list_dependencies(tmp_path):
    """Return a function that adds files to a set of three problems, and lists the dependencies of `first-one`."""

    def write_and_list(extra_files):
        files = {}
        for name in "first-one", "second-one", "third-one":
            files[f"problems/{name}/problem.toml"] = CONFIG
            files[f"problems/{name}/cases.py"] = files[f"reference/{name.replace('-', '_')}.py"] = ""
        for name, text in (files | extra_files).items():
            (tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "set" / name).write_text(text)
        problem_set = ProblemSet(tmp_path / "set")
        paths = find_dependencies(problem_set, "first-one")
        return {path.relative_to(problem_set.root, walk_up=True).as_posix() for path in paths}

    return write_and_list


def test_includes_own_and_shared_files_only(list_dependencies):
    included_paths = [
        "problems/first-one/data/x.npy",
        "problems/shared.py",
        "problems/common/a.py",
        "reference/helpers.py",
    ]
    excluded_paths = ["notes.py", "submissions/first-one/accepted/a.py", "problems/first-one/__pycache__/cases.pyc"]
    files = dict.fromkeys([*included_paths, *excluded_paths], "") | {
        "problems/first-one/cases.py": "step = 'second_one'"
    }
    problem_files = {"problems/first-one/problem.toml", "problems/first-one/cases.py", "reference/first_one.py"}
    assert list_dependencies(files) == {*included_paths, *problem_files}


@pytest.mark.parametrize(
    "source",
    [
        "from ..second_one.cases import a",
        "from .. import (\n    shared,\n    second_one as other,\n)",
        "def generate():\n    from ..second_one import cases",
        "lazy from ..second_one.cases import a",
        "import problems.second_one.cases",
        "from reference import second_one",
        "import importlib\nimportlib.import_module('..second_one.cases', __package__)",
        "from pathlib import Path\nPath(__file__).parents[1] / 'second-one/table.csv'",
    ],
)
def test_follows_each_import_style_to_another_problem(list_dependencies, source):
    paths = list_dependencies({"problems/first-one/cases.py": source})
    assert {"problems/second-one/cases.py", "reference/second_one.py"} <= paths
    assert "problems/third-one/cases.py" not in paths


@pytest.mark.parametrize(
    "files",
    [
        {"reference/first_one.py": "from second_one import a", "reference/second_one.py": "from third_one import b"},
        {"problems/shared.py": "from .third_one.cases import a"},
        {"problems/first-one/problem.toml": CONFIG + "[inherits]\nthird_one = []"},
        {"problems/first-one/cases.py": "from importlib import import_module\nimport_module(compute_name())"},
    ],
)
def test_follows_indirect_dependencies(list_dependencies, files):
    assert {"problems/third-one/cases.py", "reference/third_one.py"} <= list_dependencies(files)


def test_includes_named_files_outside_the_set_directories(list_dependencies, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path / "library")
    files = {
        "problems/first-one/cases.py": "import course_tools, pytest, local\nopen(ROOT / 'data' / 'x.csv')",
        "../library/course_tools.py": f"open({str(tmp_path / 'table.csv')!r})",
        **dict.fromkeys(["../table.csv", "data/x.csv", "local.py"], ""),
    }
    paths = list_dependencies(files)
    assert paths == {*files, "problems/first-one/problem.toml", "reference/first_one.py"}


def test_tolerates_syntax_errors_and_symbolic_link_cycles(list_dependencies, tmp_path):
    list_dependencies({})
    (tmp_path / "set/problems/first-one/loop").symlink_to("..")
    paths = list_dependencies({"problems/draft.py": "def ("})
    assert "problems/draft.py" in paths
    assert not any("loop" in path for path in paths)


def test_does_not_import_torch():
    script = (
        "import sys; from judge.problem.dependencies import ProblemSet, find_dependencies;"
        "assert find_dependencies(ProblemSet(), 'dense-block'); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
