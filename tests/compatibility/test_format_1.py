"""Data that release 0.1.0 stored opens, whole, through the documented interfaces."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from judge import Judge, Result
from tests.support.live_site import LiveSite, SiteClient

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "fixtures" / "format_1"
RECORDS = [json.loads(line) for line in (FIXTURE_DIRECTORY / "records.jsonl").read_text().splitlines()]
GRADE_COMMAND = "grade submissions.zip --assignment homework.toml --roster gradebook-export.csv --out graded"


@pytest.fixture
def stored_data(tmp_path):
    return shutil.copytree(FIXTURE_DIRECTORY, tmp_path / "format_1")


def read_totals(csv_text):
    return {row["student"]: (row["status"], row["total"]) for row in csv.DictReader(csv_text.splitlines())}


def assert_contains(actual, expected):
    """Assert that `actual` holds every value of `expected`. A later release may add dictionary keys."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(actual[key], value)
    elif isinstance(expected, list):
        for actual_item, expected_item in zip(actual, expected, strict=True):
            assert_contains(actual_item, expected_item)
    else:
        assert actual == expected


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: record["verdict"])
def test_record_keeps_every_field(record):
    assert_contains(Result.from_dict(record).to_dict(), record)


def test_history_keeps_attempts_and_sources(cli, stored_data, monkeypatch):
    monkeypatch.setenv("JUDGE_HOME", str(stored_data / "home"))
    assert "missing-epsilon" in cli("progress", "composite-layer").stdout
    assert "return 1 / 0" in cli("progress", "composite-layer", "--source", 3).stdout
    assert cli("solution", "softmax").returncode == 0
    assert cli("solution", "gelu").returncode == 2


@pytest.mark.usefixtures("judge")
def test_output_directory_regrades_to_the_same_totals(cli, stored_data):
    directory = stored_data / "class"
    expected_totals = read_totals((directory / "graded/grades.csv").read_text(encoding="utf-8-sig"))
    expected_seed = (directory / "homework.seed").read_bytes()
    first_run_grades = (directory / "graded/history/1/grades.csv").read_bytes()

    process = cli(*GRADE_COMMAND.split(), cwd=directory)

    assert process.returncode == 0, process.stderr
    assert read_totals((directory / "graded/grades.csv").read_text(encoding="utf-8-sig")) == expected_totals
    assert (directory / "homework.seed").read_bytes() == expected_seed
    assert (directory / "graded/history/1/grades.csv").read_bytes() == first_run_grades


@pytest.mark.usefixtures("judge")
def test_private_set_and_its_handout_judge_the_example_submissions(stored_data):
    expected_pitfalls = {
        "huber-loss/wrong_answer/summed.py": ["summed"],
        "copied-layer/wrong_answer/inputs-unchecked.py": ["inputs-unchecked"],
        "copied-optimizer/wrong_answer/velocity-not-kept.py": ["velocity-not-kept"],
    }
    submissions = stored_data / "problem-set/submissions"
    with Judge(stored_data / "problem-set") as private_judge, Judge(stored_data / "handout") as handout_judge:
        for name, pitfalls in expected_pitfalls.items():
            problem_id = name.partition("/")[0]
            correct_path = next(submissions.glob(f"{problem_id}/accepted/*.py"))
            assert private_judge.submit(correct_path, problem_id).verdict == "accepted"
            assert private_judge.submit(submissions / name, problem_id).pitfalls == pitfalls
            assert handout_judge.run(correct_path, problem_id).verdict == "accepted"
            assert handout_judge.run(submissions / name, problem_id).verdict == "wrong_answer"


@pytest.mark.usefixtures("judge")
def test_multi_user_database_keeps_grades(stored_data):
    with LiveSite(stored_data / "home", "--plain-http") as site:
        instructor = site.create_users({"new-instructor": "instructor"})["new-instructor"]
        actual_totals = read_totals(instructor.get("/assignments/1/grades.csv").text)
    assert actual_totals == read_totals((stored_data / "site-grades.csv").read_text(encoding="utf-8-sig"))


@pytest.mark.usefixtures("judge")
def test_single_user_database_keeps_drafts_and_submissions(stored_data):
    with LiveSite(stored_data / "home", JUDGE_TOKEN="fixture-token") as site:
        owner = SiteClient(site, "fixture-token")
        assert owner.get("/api/v1/submissions/1").json()["pitfalls"] == ["missing-epsilon"]
        owner.get(site.login_link.removeprefix(site.url))
        assert "# single-user draft" in owner.get("/problems/softmax/").text
