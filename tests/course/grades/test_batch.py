"""When `BatchJudge` reuses a cached result. A stub pool counts the submissions, so no test here runs one."""

import shutil

import pytest

from judge.course.grades.batch import BatchJudge
from judge.course.grades.result_cache import ResultCache
from judge.problem.problem_set import ProblemSet
from judge.submission.reader import read_submission
from tests.support.attempts import (
    INVALID,
    JUDGE_ERROR,
    PROBLEM,
    PROBLEM_SET,
    build_attempt,
    build_result,
    compute_grade,
)


class StubPool:
    def __init__(self, result):
        self.result = result

    def map(self, sources, problem, *, seed):
        return (self.result for _ in sources)


@pytest.fixture
def run_batch(tmp_path):
    """Return a function that judges sources, and returns the judged attempts and the number that were not cached."""

    def run(sources=("x = 1",), problem_set=PROBLEM_SET, seed=1, sandbox_name="native", result=None, **options):
        attempts = [build_attempt(None) for _ in sources]
        submissions = {
            attempt.id: read_submission(source.encode(), "hw.py")
            for attempt, source in zip(attempts, sources, strict=True)
        }
        with ResultCache(tmp_path / "out") as cache:
            batch = BatchJudge(StubPool(result or build_result(1)), problem_set, seed, sandbox_name, cache)
            return batch.judge_attempts(attempts, submissions, **options), batch.judged_count

    return run


@pytest.fixture
def set_root(root, tmp_path):
    set_root = tmp_path / "set"
    shutil.copytree(root / "problems" / PROBLEM, set_root / "problems" / PROBLEM)
    for module_path in (root / "problems").glob("*.py"):
        shutil.copy(module_path, set_root / "problems")
    (set_root / "reference").mkdir()
    shutil.copy(root / "reference/dense_layer.py", set_root / "reference")
    return set_root


def test_identical_submissions_are_judged_once(run_batch):
    attempts, judged_count = run_batch(["x = 1", "x = 2", "x = 1"])
    assert (len({attempt.id for attempt in attempts}), judged_count) == (3, 2)
    assert run_batch(["x = 2", "x = 3"])[1] == 1


def test_changed_seed_sandbox_or_judge_invalidates_result(run_batch, monkeypatch):
    assert [run_batch(**options)[1] for options in ({}, {}, {"seed": 2}, {"sandbox_name": "docker"})] == [1, 0, 1, 1]
    monkeypatch.setattr("judge.course.grades.batch.compute_code_digest", lambda: "other")
    assert run_batch()[1] == 1


@pytest.mark.parametrize(
    ("statement", "dependency"),
    [
        ("", "reference/dense_layer.py"),
        ("", "problems/dense-layer/data/weights.bin"),
        ("from ..helpers import scale", "problems/helpers.py"),
        ("from .. import toolkit", "problems/toolkit/shapes.py"),
        ("import reference.common", "reference/common.py"),
        ("open(Path(__file__).parents[2] / 'data' / 'table.csv')", "data/table.csv"),
    ],
)
def test_changed_dependency_invalidates_result(run_batch, set_root, statement, dependency):
    path = set_root / dependency
    path.parent.mkdir(exist_ok=True)
    path.touch()
    with (set_root / "problems" / PROBLEM / "cases.py").open("a") as file:
        file.write(f"\n{statement}\n")
    assert [run_batch(problem_set=ProblemSet(set_root))[1] for _ in range(2)] == [1, 0]
    path.write_text(path.read_text() + "\nscale = 2\n")
    assert run_batch(problem_set=ProblemSet(set_root))[1] == 1


def test_moved_problem_set_keeps_results(run_batch, set_root):
    run_batch(problem_set=ProblemSet(set_root))
    assert run_batch(problem_set=ProblemSet(set_root.rename(set_root.with_name("moved"))))[1] == 0


def test_judge_error_falls_back_to_earlier_result_and_is_retried(run_batch):
    run_batch()
    attempts, _ = run_batch(["x = 1", "x = 2"], seed=2, result=JUDGE_ERROR)
    assert [(attempt.result.verdict, attempt.judge_failure) for attempt in attempts] == [
        ("accepted", JUDGE_ERROR.message),
        ("judge_error", ""),
    ]
    assert run_batch(["x = 1", "x = 2"], seed=2)[1] == 2


@pytest.mark.parametrize(("scores_unreadable_as_zero", "expected_total"), [(False, None), (True, 0)])
def test_empty_source_is_unreadable_or_zero(run_batch, scores_unreadable_as_zero, expected_total):
    attempts, _ = run_batch([""], result=INVALID, scores_unreadable_as_zero=scores_unreadable_as_zero)
    assert compute_grade(*attempts).total == expected_total
