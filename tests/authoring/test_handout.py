import json

import pytest

from judge import Judge, UsageError
from judge.authoring.handout import export_handout
from judge.authoring.scaffold import create_problem
from judge.errors import ProblemError
from judge.problem.loader import ProblemLoader
from judge.problem.model import Handout
from judge.problem.problem_set import ProblemSet

TITLE = 'Rows "\\ \x7f 😀'


@pytest.fixture
def set_root(tmp_path):
    create_problem(tmp_path / "set", "rows")
    (tmp_path / "set/problems/rows/problem.toml").write_text(
        'format = 1\ntitle = "Rows \\"\\\\ \\u007f 😀"\ndefines = ["rows"]  # Private\n'
        '[equivalent]\n"return centered * scale" = "A reason."\n',
        encoding="utf-8",
    )
    return tmp_path / "set"


@pytest.fixture
def handout_root(set_root, tmp_path):
    export_handout(ProblemSet(set_root), ["rows"], tmp_path / "handout")
    return tmp_path / "handout"


def test_handout_contains_no_private_text(handout_root):
    files = {path.name: path.read_text("utf-8") for path in handout_root.rglob("*") if path.is_file()}
    assert files.keys() == {"problem.toml", "statement.md", "starter.py", "examples.json"}
    for secret in "row_means", "centered * scale", "draw.", "wrong-axis", "scale-ignored", "Private":
        assert secret not in "".join(files.values())


def test_handout_loads_as_its_own_type(handout_root):
    loader = ProblemLoader(ProblemSet(handout_root))
    handout = loader.load("rows")
    assert isinstance(handout, Handout)
    assert (handout.config.title, len(handout.examples)) == (TITLE, 3)
    with pytest.raises(UsageError, match="handout"):
        loader.load_full_problem("rows")


@pytest.mark.slow
def test_every_built_in_problem_gives_same_result_from_handout(judge, tmp_path):
    export_handout(judge.problem_set, judge.problem_set.ids, tmp_path / "all")
    handout_judge = Judge(tmp_path / "all", judge.sandbox)
    for problem_id in judge.problem_set.ids:
        source = judge.get_evaluator(problem_id).problem.reference.source
        result = handout_judge.run(source, problem_id)
        assert result.verdict == "accepted"
        assert result == judge.run(source, problem_id)


def test_handout_supports_run_but_no_command_that_needs_hidden_files(cli, set_root, handout_root):
    wrong_path = set_root / "submissions/rows/wrong_answer/wrong-axis.py"
    process = cli("--set", handout_root, "run", wrong_path, "--json")
    assert (process.returncode, json.loads(process.stdout)["verdict"]) == (1, "wrong_answer")
    for arguments in (
        ("submit", wrong_path),
        ("verify",),
        ("solution", "rows", "--give-up"),
        ("export", "handout", "--out", "x"),
    ):
        process = cli("--set", handout_root, *arguments)
        assert (process.returncode, "is a handout" in process.stderr) == (2, True), arguments


def test_second_export_replaces_problems_and_keeps_other_files(set_root, handout_root):
    (handout_root / "notes.txt").write_text("notes")
    create_problem(set_root, "other")
    export_handout(ProblemSet(set_root), ["other"], handout_root)
    assert ProblemSet(handout_root).ids == ["other"]
    assert (handout_root / "notes.txt").read_text() == "notes"


@pytest.mark.parametrize("output_name", ["set", "set/reference", "set/reference/rows.py", "handout"])
def test_export_never_overwrites_other_files(set_root, handout_root, tmp_path, output_name):
    (handout_root / "problems/rows/my_solution.py").touch()
    initial_paths = sorted(tmp_path.rglob("*"))
    with pytest.raises(UsageError, match="--out"):
        export_handout(ProblemSet(set_root), ["rows"], tmp_path / output_name)
    assert sorted(tmp_path.rglob("*")) == initial_paths


@pytest.mark.parametrize(
    ("old_text", "new_text"), [('"examples":[', '"examples":'), ('"shape":[2,3]', '"shape":[2,4]'), ('"x":0', '"x":9')]
)
def test_corrupt_examples_raise_problem_error(handout_root, old_text, new_text):
    path = handout_root / "problems/rows/examples.json"
    path.write_text(path.read_text().replace(old_text, new_text))
    with pytest.raises(ProblemError, match=r"examples\.json"):
        ProblemLoader(ProblemSet(handout_root)).load("rows")
