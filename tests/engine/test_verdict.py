"""Each file of tests/fixtures/scoring gets its verdict and score from the installed command."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from judge import Result
from judge.results.scoring import FLOAT32_MISTAKE_IDS, compute_score

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "fixtures" / "scoring"


@pytest.fixture(scope="module")
def results(judge, tmp_path_factory):
    """Return the result of every fixture by file name, from one run of `judge grade`."""
    directory = tmp_path_factory.mktemp("scoring")
    lines = [
        json.dumps({"id": path.stem, "problem": path.parent.name, "source": path.read_text()})
        for path in FIXTURE_DIRECTORY.glob("*/*.py")
    ]
    (directory / "outputs.jsonl").write_text("\n".join(lines))
    command = [Path(sys.executable).with_name("judge"), "grade", "outputs.jsonl", "--out", "graded"]
    subprocess.run(command, cwd=directory, check=True, capture_output=True)
    records = map(json.loads, (directory / "graded/results.jsonl").read_text().splitlines())
    return {record["student"]: Result.from_dict(record) for record in records}


@pytest.mark.parametrize(
    ("name", "pitfall", "quoted"),
    [
        ("all-float32", "float32-precision", ["float32"]),
        ("changed-default", "changed-default", ["1e-06", "1e-05"]),
        ("dropped-default", "missing-default", ["rms_norm(x, gamma, eps=1e-05)"]),
        ("extra-axis", "wrong-shape", ["(1, D) for (D,)"]),
        ("rounded", "rounded-output", ["4 decimal places"]),
        ("int32", "wrong-dtype", ["int32, expected int64"]),
    ],
)
def test_general_mistake_costs_a_tenth(results, name, pitfall, quoted):
    result = results[name]
    assert (result.verdict, result.pitfalls, result.score) == ("wrong_answer", [pitfall], 0.9)
    assert [text for text in quoted if text not in result.message] == []


@pytest.mark.parametrize("name", ["probability-floor", "first-16-rows", "no-float32", "guard-1e-12", "guard-1e-8"])
def test_wrong_answer_is_not_excused_as_float32(results, name):
    assert results[name].verdict == "wrong_answer"
    assert "float32-precision" not in results[name].pitfalls
    assert compute_score(results[name], dict.fromkeys(FLOAT32_MISTAKE_IDS, 0)) < 1


def test_float32_earns_full_points_when_it_is_waived(results):
    assert compute_score(results["all-float32"], dict.fromkeys(FLOAT32_MISTAKE_IDS, 0)) == 1


def test_float32_scalar_is_accepted_with_a_note(results):
    result = results["float32-scalar"]
    assert (result.verdict, result.score, result.pitfalls, len(result.notes)) == ("accepted", 1, [], 1)


def test_one_call_equivalent_is_forbidden_at_its_line(results):
    assert results["group-norm"].verdict == "forbidden"
    assert results["group-norm"].error.lines[-1].number == 6


def test_unexplained_error_is_quoted_in_digits_that_differ(results):
    result = results["guard-1e-8"]
    expected, actual = re.search(r"expected (\S+), got (\S+)\.", result.observations[-1]).groups()
    assert expected != actual
    assert float(actual) == pytest.approx(float(expected), rel=1e-4)
    assert result.is_unexplained_zero


def test_supported_dimensions_earn_credit(results):
    result = results["one-batch-axis"]
    assert result.pitfalls == ["unsupported-dimensions"]
    assert "`q` has 3 dimensions" in result.message
    assert 0.1 < result.score < 0.6


def test_timeout_keeps_the_groups_that_finish(results):
    result = results["hangs-on-four-axes"]
    timed_out_labels = [group.label for group in result.groups if group.timed_out]
    assert result.verdict == "time_limit"
    assert all(group.passed != group.timed_out for group in result.groups)
    assert timed_out_labels
    assert [label for label in timed_out_labels if label not in result.message] == []
    assert 0 < result.score < 1


def test_numpy_on_tensors_is_named_with_its_line(results):
    result = results["numpy-on-tensor"]
    assert (result.pitfalls, result.error.lines[-1].number) == (["numpy-on-tensors"], 5)
    assert 0.4 < result.score <= 0.8
