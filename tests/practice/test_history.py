import contextlib
import sqlite3
import subprocess
import sys

import pytest

from judge.practice.history import HistoryError, HistoryStore
from judge.problem.problem_set import ProblemSet
from judge.results.model import Mistake
from tests.rendering.records import build_wrong_answer

MISTAKE = Mistake("missing-epsilon", "Epsilon is missing.", 0.2, "What if the variance is 0?")
RESULT = build_wrong_answer(score=0.8, pitfalls=[MISTAKE.id], mistakes=(MISTAKE,))

WRITER_SCRIPT = """
import sys
from judge.practice.history import HistoryStore
from judge.problem.problem_set import ProblemSet
from judge.results.model import Result

history = HistoryStore(ProblemSet())
print(flush=True)
input()
for index in range(10):
    history.add_attempt(Result(problem="dense-layer", verdict="accepted", sandbox="none"), f"{sys.argv[1]} {index}")
"""


@pytest.fixture
def history():
    return HistoryStore(ProblemSet())


def execute_sql(history, statement):
    with contextlib.closing(sqlite3.connect(history.path)) as connection:
        connection.execute(statement)


def test_attempt_is_stored_with_its_source_and_result(history):
    source = "x = 'é\0'); DROP TABLE attempts; --"
    number = history.add_attempt(RESULT, source)
    [attempt] = HistoryStore(ProblemSet()).list_attempts()
    assert (attempt.number, attempt.verdict, attempt.score, attempt.mistakes) == (
        number,
        "wrong_answer",
        0.8,
        (MISTAKE,),
    )
    assert history.get_submission(number) == (source, RESULT)
    assert history.get_submission(10**30) is None
    assert history.path.stat().st_mode & 0o077 == 0


def test_judge_error_is_not_an_attempt(history):
    assert history.add_attempt(build_wrong_answer(verdict="judge_error"), "pass") is None
    assert history.list_attempts() == []


def test_notebook_check_is_an_attempt_without_a_submission(history):
    number = history.add_attempt(build_wrong_answer(graded=False), "")
    assert [attempt.graded for attempt in history.list_attempts("softmax")] == [False]
    assert (history.list_attempts("dense-layer"), history.get_submission(number)) == ([], None)


def test_history_without_stored_results_is_read_and_extended(history):
    first_number = history.add_attempt(RESULT, "first")
    execute_sql(history, "DROP TABLE results")
    source, summary = history.get_submission(first_number)
    assert (source, summary.score, summary.pitfalls, summary.groups) == ("first", 0.8, [MISTAKE.id], ())
    assert history.get_submission(history.add_attempt(RESULT, "second")).result == RESULT
    assert history.get_submission(first_number).result == summary


def test_reading_creates_no_file(history):
    assert (history.list_attempts(), history.get_given_up_ids(), history.list_seen_hints("softmax")) == ([], set(), [])
    assert not history.path.parent.exists()


def test_problem_sets_have_separate_histories(history, problem_set):
    number = history.add_attempt(RESULT, "pass")
    history.mark_given_up("softmax")
    history.add_seen_hint("softmax", "A hint.")
    other_history = HistoryStore(problem_set)
    assert (
        other_history.list_attempts(),
        other_history.get_given_up_ids(),
        other_history.list_seen_hints("softmax"),
    ) == ([], set(), [])
    assert other_history.get_submission(number) is None


def test_concurrent_processes_create_and_share_one_history(history):
    with contextlib.ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        commands = ([sys.executable, "-c", WRITER_SCRIPT, name] for name in "abc")
        writers = [stack.enter_context(subprocess.Popen(command, **pipes)) for command in commands]
        for writer in writers:
            writer.stdout.readline()
        for writer in writers:
            writer.stdin.write(b"\n")
            writer.stdin.flush()
        assert [writer.wait(60) for writer in writers] == [0, 0, 0]
    sources = sorted(history.get_submission(attempt.number).source for attempt in history.list_attempts())
    assert sources == [f"{name} {index}" for name in "abc" for index in range(10)]


def test_later_format_is_rejected_and_not_modified(history):
    history.add_attempt(RESULT, "pass")
    execute_sql(history, "PRAGMA user_version = 2")
    content = history.path.read_bytes()
    with pytest.raises(HistoryError, match="format 2"):
        history.list_attempts()
    with pytest.raises(HistoryError, match="format 2"):
        history.add_attempt(RESULT, "pass")
    assert history.path.read_bytes() == content
