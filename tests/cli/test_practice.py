import contextlib
import functools
import json
import os
import queue
import signal
import sqlite3
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from judge.practice.history import HistoryStore
from judge.problem.problem_set import ProblemSet
from tests.support.polling import wait_until

CORRECT_SOURCE = """
import torch

def dense_layer(x, weight, bias, activation="identity"):
    scores = x @ weight.T + bias
    return scores if activation == "identity" else getattr(torch, activation)(scores)
"""
MISSING_BIAS_SOURCE = CORRECT_SOURCE.replace(" + bias", "")


def collapse_whitespace(text):
    return " ".join(text.split())


@pytest.mark.usefixtures("shared_judge")
def test_submissions_drive_hints_solution_and_progress(invoke, tmp_path, root):
    path = tmp_path / "mine.py"
    path.write_text(MISSING_BIAS_SOURCE)
    assert invoke("submit", path).exit_code == 1
    record = json.loads(invoke("submit", path, "--json", "--explain").stdout)
    assert record["pitfalls"] == ["missing-bias"]
    assert record["counterexample"]
    assert "missing-bias" in invoke("hint").stdout
    assert "Hint 1 of" in invoke("hint", "dense-layer").stdout
    locked_run = invoke("solution", "dense-layer")
    assert (locked_run.exit_code, locked_run.stdout, "--give-up" in locked_run.stderr) == (2, "", True)

    path.write_text(CORRECT_SOURCE)
    assert "Next: judge show" in invoke("submit", path).stdout
    assert invoke("solution", "dense-layer").stdout == (root / "reference/dense_layer.py").read_text()
    assert [row["id"] for row in json.loads(invoke("list", "--json").stdout) if row["solved"]] == ["dense-layer"]
    progress = collapse_whitespace(invoke("progress").stdout)
    assert "dense-layer solved 3 attempts" in progress
    assert "missing-bias: 2 attempts at dense-layer" in progress
    attempts = json.loads(invoke("progress", "dense-layer", "--json").stdout)
    assert [attempt["verdict"] for attempt in attempts] == ["wrong_answer", "wrong_answer", "accepted"]
    assert invoke("progress", "dense-layer").stdout.count("missing-bias") == 2
    assert invoke("progress", "--source", 1).stdout == MISSING_BIAS_SOURCE
    assert invoke("progress", "--source", 4).exit_code == 2


def test_giving_up_unlocks_the_solution_without_solving(invoke):
    assert "def dense_layer" in invoke("solution", "dense-layer", "--give-up").stdout
    assert invoke("solution", "dense-layer").exit_code == 0
    [row] = (row for row in json.loads(invoke("list", "--json").stdout) if row["status"] != "new")
    assert (row["id"], row["status"], row["solved"]) == ("dense-layer", "given up", False)


@pytest.mark.usefixtures("shared_judge")
def test_unwritable_history_does_not_withhold_the_verdict(invoke, tmp_path):
    Path(os.environ["JUDGE_HOME"]).write_text("a file instead of the data directory")
    (tmp_path / "mine.py").write_text(CORRECT_SOURCE)
    completed = invoke("submit", "mine.py", "--json")
    assert (completed.exit_code, json.loads(completed.stdout)["verdict"]) == (0, "accepted")
    assert "JUDGE_HOME" in completed.stderr


@pytest.mark.usefixtures("judge")
def test_watch_judges_every_kind_of_save(tmp_path):
    path, module_path = tmp_path / "mine.py", tmp_path / "layers.py"
    path.write_text(MISSING_BIAS_SOURCE)
    command = [Path(sys.executable).with_name("judge"), "submit", path, "--watch", "--json"]
    history = HistoryStore(ProblemSet())
    output_lines = queue.Queue()

    def read_outcome():
        record = json.loads(output_lines.get(timeout=120))
        return record["pitfalls"] or record["verdict"]

    # A shell's background job ignores SIGINT, and its children inherit that.
    restore_sigint = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, preexec_fn=restore_sigint, **pipes) as process:
        threading.Thread(target=lambda: list(map(output_lines.put, process.stdout)), daemon=True).start()
        try:
            assert read_outcome() == ["missing-bias"]
            for _ in range(2):
                path.write_text(CORRECT_SOURCE)
                assert read_outcome() == "accepted"

            (tmp_path / "mine.tmp").write_text(MISSING_BIAS_SOURCE)
            (tmp_path / "mine.tmp").replace(path)
            assert read_outcome() == ["missing-bias"]

            path.rename(tmp_path / "mine.py~")
            assert "Watching" in process.stderr.readline()
            assert "Cannot read" in process.stderr.readline()
            path.write_text("def dense_layer(:")
            assert read_outcome() == "invalid"

            module_path.write_text(CORRECT_SOURCE)
            path.write_text("from layers import dense_layer")
            assert read_outcome() == "accepted"

            assert wait_until(lambda: len(history.list_attempts()) == 5)
            with contextlib.closing(sqlite3.connect(history.path, timeout=60)) as connection:
                connection.execute("BEGIN IMMEDIATE")  # makes SIGINT arrive after the verdict and before it is stored
                module_path.write_text(MISSING_BIAS_SOURCE)
                assert read_outcome() == ["missing-bias"]
                process.send_signal(signal.SIGINT)
            assert (process.wait(60), process.stderr.read()) == (0, "")
        finally:
            process.kill()
    assert len(history.list_attempts()) == 6  # saving the same code twice is one attempt
    assert MISSING_BIAS_SOURCE in history.get_submission(6).source
