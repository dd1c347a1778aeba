"""Tests how many runners a submission gets, which run counts, and what a timeout keeps."""

import pytest
from msgspec.structs import replace

from judge.engine.executors import SandboxExecutor
from judge.protocol.messages import ErrorKind
from judge.sandbox.base import RunnerTerminatedError
from judge.submission.reader import read_submission
from tests.runner.sources import CORRECT, MISSING_BIAS, NEEDS_SCALE, CountingSandbox, insert_statement

# `WHOLE` is empty in the sliced run, and has one item when the whole file is loaded.
MODE_PROBE = "WHOLE = []\nalias = WHOLE\nalias += [1]\ncalls = iter(range(10**6))\n"


@pytest.fixture
def evaluator(judge):
    return judge.get_evaluator("dense-layer")


@pytest.fixture
def sandbox(judge):
    return CountingSandbox(judge.sandbox)


@pytest.fixture
def execute(evaluator, sandbox):
    """Return a function that executes a source with a time limit of one second, and returns its runs."""

    def execute_source(source):
        executor = SandboxExecutor(sandbox, read_submission(source), replace(evaluator.problem.config, seconds=1))
        return executor.execute_suites(evaluator.public, evaluator.get_seeded_suite(1))

    return execute_source


def get_timed_out_groups(runs):
    pairs = (pair for suite, reply in runs for pair in zip(suite.groups, reply.outputs, strict=True))
    return {group.name for group, output in pairs if output.timed_out}


@pytest.mark.parametrize(
    ("source", "runner_count"),
    [
        (f"{CORRECT}print(dense_layer(1, 2, 3))\nwhile True: pass", 1),
        (MISSING_BIAS, 1),
        (f'"""Homework"""\nimport math, seaborn\nRATE = -0.1\ndef plot(n=(1, 2)): pass\n{MISSING_BIAS}', 1),
        (f"{MISSING_BIAS}if __name__ == '__main__':\n    print(1)", 1),
        (f"{MISSING_BIAS}print(1)", 2),
    ],
    ids=["correct", "wrong", "wrong with inert code", "wrong with a main guard", "wrong with skipped code"],
)
def test_second_run_needs_a_failure_and_skipped_code(execute, sandbox, source, runner_count):
    execute(source)
    assert sandbox.runner_count == runner_count


def test_state_that_only_hidden_cases_need_is_loaded(judge, evaluator):
    scale = f"(next(calls) < {len(evaluator.public.cases)} or len(WHOLE))"
    assert judge.submit(MODE_PROBE + NEEDS_SCALE.replace("SCALE", scale)).verdict == "accepted"


def test_file_does_not_get_the_better_of_two_hidden_scores(judge, evaluator):
    is_public = f"next(calls) < {len(evaluator.public.cases)}"
    hedged = MODE_PROBE + NEEDS_SCALE.replace("SCALE", f"({is_public} or not WHOLE and activation != 'tanh')")
    whole_only = MODE_PROBE + NEEDS_SCALE.replace("SCALE", f"({is_public})")
    sliced_only = MODE_PROBE + NEEDS_SCALE.replace("SCALE", f"({is_public} or activation != 'tanh')")
    hedged_score, whole_score, sliced_score = (judge.submit(s, seed=1).score for s in (hedged, whole_only, sliced_only))
    assert hedged_score == whole_score < sliced_score


def test_hidden_results_do_not_select_the_printed_text(execute, evaluator):
    printed = set()
    for condition in "WHOLE", "not WHOLE":
        scale = f"(next(calls) < {len(evaluator.public.cases)} or bool({condition})) * (1 + 1e-15 * len(WHOLE))"
        runs = execute(MODE_PROBE + insert_statement("print(WHOLE)", NEEDS_SCALE.replace("SCALE", scale)))
        printed.add(runs[0][1].traces[0].printed)
    assert len(printed) == 1


@pytest.mark.parametrize(
    "code", ["import os; os._exit(1)", "import matplotlib; assert False", "alias = globals(); alias['torch'] = 0"]
)
def test_skipped_code_does_not_change_the_diagnosis(judge, code):
    expected, actual = (judge.submit(source, seed=1) for source in (MISSING_BIAS, MISSING_BIAS + code))
    assert actual.pitfalls == ["missing-bias"]
    assert actual == expected


def test_counterexample_comes_from_the_run_that_counted(judge):
    source = "TABLE = {}\nalias = TABLE\nalias[0] = 0\n" + NEEDS_SCALE.replace("SCALE", "TABLE[0]")
    result = judge.submit(source, seed=1, explain=True)
    assert (result.pitfalls, result.counterexample.error) == (["missing-bias"], None)


def test_loop_that_only_the_slice_makes_endless_is_accepted(execute, sandbox):
    runs = execute(MODE_PROBE + insert_statement("while not WHOLE: pass"))
    assert (len(runs), get_timed_out_groups(runs), sandbox.runner_count) == (2, set(), 2)


@pytest.mark.parametrize(
    ("hang", "has_line"),
    [
        ("while True: pass", True),
        ("__import__('time').sleep(1000)", True),
        ("__import__('threading').Event().wait()", True),
        ("sum(iter(int, 1))", False),
    ],
    ids=["loop", "sleep", "deadlock", "loop in C"],
)
def test_timeout_in_an_early_group_keeps_the_later_groups(execute, hang, has_line):
    source = (
        insert_statement("hang(activation)") + f"def hang(activation):\n    if activation == 'relu':\n        {hang}"
    )
    runs = execute(source)
    assert "relu" in get_timed_out_groups(runs)
    assert get_timed_out_groups(runs).isdisjoint({"sigmoid", "tanh"})
    reports = [trace.failure for trace in runs[0][1].traces if trace.failure]
    assert {(report.kind, report.frames) for report in reports} == (
        {(ErrorKind.TIMEOUT, ((0, 4), (0, 9)))} if has_line else set()
    )


def test_caught_timeout_still_counts(execute):
    hang = "try:\n        while activation == 'tanh': pass\n    except BaseException: pass"
    assert "tanh" in get_timed_out_groups(execute(insert_statement(hang)))


def test_timeout_in_a_hidden_case_has_no_line(execute, evaluator):
    hang = f"is_hidden = next(calls) >= {len(evaluator.public.cases)}\n    while is_hidden: pass"
    runs = execute("calls = iter(range(10**6))\n" + insert_statement(hang))
    assert get_timed_out_groups(runs)
    assert not any(trace.failure for _, reply in runs for trace in reply.traces)


def test_slow_solution_within_the_limit_runs_once(execute, sandbox):
    runs = execute("import time\n" + insert_statement("while time.process_time() < 0.7: pass"))
    assert (get_timed_out_groups(runs), sandbox.runner_count) == (set(), 1)


def test_submission_that_finishes_only_with_timers_is_not_accepted(execute):
    with pytest.raises(RunnerTerminatedError):
        execute("import signal\n" + insert_statement("while not signal.getitimer(signal.ITIMER_REAL)[1]: pass"))


def test_hang_on_four_dimensions_keeps_partial_credit(judge):
    source = """def softmax(x, dim=-1):
    while x.ndim == 4:
        pass
    terms = (x - x.amax(dim, keepdim=True)).exp()
    return terms / terms.sum(dim, keepdim=True)
"""
    result = judge.submit(source, seed=1)
    assert result.verdict == "time_limit"
    assert 0 < result.score < 1
    assert {group.passed for group in result.groups} == {True, False}
