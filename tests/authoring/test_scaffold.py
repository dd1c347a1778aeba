import pytest

from judge import UsageError
from judge.authoring import scaffold
from judge.authoring.scaffold import create_problem
from judge.problem.loader import ProblemLoader
from judge.problem.problem_set import ProblemSet
from judge.problem.reference import read_reference_source


@pytest.fixture
def source_root(tmp_path, monkeypatch):
    """Substitute a built-in set in which `first` imports `shared.py`, which imports `nested.py`."""
    root = tmp_path / "built-in"
    for problem_id in "first", "second":
        create_problem(root, problem_id)
    additions = {
        "shared.py": "from .nested import SIZE\n",
        "nested.py": "SIZE = 3\n",
        "unused.py": "",
        "first/cases.py": "from ..shared import SIZE\n",
        "first/problem.toml": "'prerequisites' = [\n  'second',  # a ] in a comment\n]\n",
    }
    for name, text in additions.items():
        with (root / "problems" / name).open("a") as file:
            file.write(text)
    monkeypatch.setattr(scaffold, "get_built_in_root", lambda: root)
    return root


def test_new_problem_passes_verification(cli):
    assert cli("new", "my-first").returncode == 0
    process = cli("--set", ".", "verify")
    assert (process.returncode, process.stdout.partition(":")[0]) == (0, "my-first")


@pytest.mark.parametrize("problem_id", ["3d", "class", "sum", "torch", "apply-scale"])
def test_id_need_not_be_a_usable_function_name(draft_set, problem_id):
    draft_set.create_problem(problem_id)
    accepted_path = draft_set.root / "submissions" / problem_id / "accepted/loops.py"
    assert draft_set.create_judge().submit(accepted_path, problem_id).verdict == "accepted"


@pytest.mark.parametrize("problem_id", ["", "../up", "a/b", "Two Words", "-x", "é", "a" * 300])
def test_invalid_id_writes_nothing(tmp_path, problem_id):
    with pytest.raises(UsageError, match="not a valid problem id"):
        create_problem(tmp_path / "set", problem_id)
    assert not (tmp_path / "set").exists()


def test_existing_file_is_not_overwritten(tmp_path):
    (tmp_path / "reference").mkdir()
    (tmp_path / "reference/mine.py").write_text("original")
    with pytest.raises(UsageError, match="already exists"):
        create_problem(tmp_path, "mine")
    assert [path.read_text() for path in tmp_path.rglob("*.*")] == ["original"]


def test_copy_includes_imported_problems_and_passes_verification(draft_set):
    draft_set.create_problem("mine", "transition-layer")
    assert {"mine", "composite-layer"} <= set(ProblemSet(draft_set.root).ids)
    assert draft_set.verify_problem("mine") == ""


@pytest.mark.usefixtures("source_root")
def test_copy_includes_imported_shared_modules_and_drops_missing_prerequisites(tmp_path):
    create_problem(tmp_path / "set", "mine", "first")
    assert {path.name for path in (tmp_path / "set/problems").iterdir()} == {"mine", "shared.py", "nested.py"}
    problem = ProblemLoader(ProblemSet(tmp_path / "set")).load("mine")
    assert problem.config.prerequisites == ()
    assert "# forbidden" in problem.metadata.config_path.read_text()


@pytest.mark.usefixtures("source_root")
def test_second_copy_keeps_and_reports_edited_shared_module(tmp_path):
    create_problem(tmp_path / "set", "one", "first")
    edited_path = tmp_path / "set/problems/nested.py"
    edited_path.write_text("SIZE = 4\n")
    assert create_problem(tmp_path / "set", "two", "first").kept_paths == [edited_path]
    assert edited_path.read_text() == "SIZE = 4\n"


@pytest.mark.usefixtures("source_root")
def test_id_cannot_shadow_shared_module(tmp_path):
    with pytest.raises(UsageError, match=r"shared\.py"):
        create_problem(tmp_path / "set", "shared", "first")


def test_copy_within_a_set_writes_only_the_new_problem(source_root):
    result = create_problem(source_root, "third", "first")
    assert all("third" in str(path.relative_to(source_root)) for path in result.written_paths)
    assert ProblemLoader(ProblemSet(source_root)).load("third").config.prerequisites == ("second",)


@pytest.mark.slow
def test_every_built_in_problem_loads_as_a_copy(tmp_path):
    for source in ProblemSet():
        create_problem(tmp_path / source.id, "mine", source.id)
        problem_set = ProblemSet(tmp_path / source.id)
        copy = ProblemLoader(problem_set).load("mine")
        assert copy.reference.source == read_reference_source(source.reference_path)
        assert set(copy.config.prerequisites) <= set(problem_set.ids)


def test_misspelled_source_id_suggests_nearest(tmp_path):
    with pytest.raises(UsageError, match="'dense-layer'"):
        create_problem(tmp_path, "mine", "dense-layr")
