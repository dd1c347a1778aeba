import errno
import itertools
import os
from pathlib import Path

import pytest

from judge import JudgeError
from judge.authoring.handout import export_handout
from judge.authoring.scaffold import create_problem
from judge.problem.problem_set import ProblemSet


def read_tree(directory):
    return {path: path.is_file() and path.read_bytes() for path in directory.rglob("*")}


def assert_atomic(operation, directory, monkeypatch, owner, function_name):
    """Make the first call of a function fail with ENOSPC, then the second, and so on until `operation` succeeds."""
    initial_tree = read_tree(directory)
    original_function = getattr(owner, function_name)
    for failing_index in itertools.count():
        call_indices = itertools.count()

        def fail_once(*arguments, failing_index=failing_index, call_indices=call_indices, **keywords):
            if next(call_indices) == failing_index:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return original_function(*arguments, **keywords)

        monkeypatch.setattr(owner, function_name, fail_once)
        try:
            operation()
        except JudgeError:
            assert read_tree(directory) == initial_tree
        else:
            break
    assert failing_index > 0
    assert read_tree(directory) != initial_tree


FILE_OPERATIONS = pytest.mark.parametrize(
    ("owner", "function_name"), [(os, "fsync"), (os, "mkdir"), (Path, "move")], ids=["fsync", "mkdir", "move"]
)


@FILE_OPERATIONS
def test_full_disk_leaves_no_partial_problem(tmp_path, monkeypatch, owner, function_name):
    assert_atomic(lambda: create_problem(tmp_path / "a/set", "rows"), tmp_path, monkeypatch, owner, function_name)


@FILE_OPERATIONS
def test_full_disk_keeps_previous_handout(tmp_path, monkeypatch, owner, function_name):
    for problem_id in "first", "second":
        create_problem(tmp_path / "set", problem_id)
    problem_set, handout = ProblemSet(tmp_path / "set"), tmp_path / "handout"
    export_handout(problem_set, ["first"], handout)
    assert_atomic(lambda: export_handout(problem_set, ["second"], handout), handout, monkeypatch, owner, function_name)
