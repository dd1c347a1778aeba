import json
import os
import resource

import pytest

from judge.problem.problem_set import ProblemSet


def test_list_filters_by_track_and_difficulty(invoke):
    rows = json.loads(invoke("list", "--json", "--track", "DENSE_LAYERS", "--difficulty", "Easy").stdout)
    assert {(row["track"], row["difficulty"], row["solved"]) for row in rows} == {("Dense layers", "easy", False)}


def test_list_never_truncates_an_id_at_80_columns(cli):
    lines = cli("list", env=os.environ | {"COLUMNS": "80"}).stdout.splitlines()
    assert {line.split()[0] for line in lines} >= set(ProblemSet().ids)


@pytest.mark.parametrize(
    ("command", "suggestion"),
    [
        ("show composit-layer", "'composite-layer'"),
        ("hint composit-layer", "'composite-layer'"),
        ("list --track densnet", "'densenet'"),
    ],
)
def test_misspelled_name_gets_a_suggestion(invoke, command, suggestion):
    completed = invoke(*command.split())
    assert (completed.exit_code, suggestion in completed.stderr) == (2, True)


def test_show_converts_formulas_to_unicode(invoke):
    statement = invoke("show", "composite-layer").stdout
    assert "√(σ²_c + ϵ)" in statement
    assert not set(statement) & set("$\\")


def test_start_never_overwrites_a_file(invoke, tmp_path):
    path = tmp_path / "dense_layer.py"
    assert (invoke("start", "dense-layer").exit_code, path.read_text()) == (0, ProblemSet()["dense-layer"].starter)
    path.write_text("edited")
    assert (invoke("start", "dense-layer").exit_code, path.read_text()) == (2, "edited")


@pytest.mark.parametrize("options", [[], ["--notebook"]])
def test_failed_write_leaves_no_partial_starter(cli, tmp_path, options):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    completed = cli("start", "dense-layer", *options, preexec_fn=limit_file_size, env=environment)
    assert (completed.returncode, "dense_layer." in completed.stderr) == (3, True)
    assert list(tmp_path.iterdir()) == []
