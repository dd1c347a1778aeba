import errno
import logging
import os

import pytest

from judge.errors import JudgeError, UsageError
from judge.problem.problem_set import ProblemSet


@pytest.fixture
def judge_logger():
    """Return the `judge` logger, and restore its level and handlers afterwards."""
    logger = logging.getLogger("judge")
    level, handlers = logger.level, list(logger.handlers)
    yield logger
    for handler in set(logger.handlers) - set(handlers):
        handler.close()
    logger.handlers = handlers
    logger.setLevel(level)


@pytest.mark.parametrize(
    ("command", "expected_count"),
    [("list", 0), ("--verbose list", 1), ("list --verbose", 1), ("-v list -v", 1)],
)
def test_verbose_logs_to_stderr(invoke, judge_logger, monkeypatch, command, expected_count):
    def log_and_list_nothing(_):
        judge_logger.getChild("test").debug("listing \x1b[2J")
        return []

    monkeypatch.setattr(ProblemSet, "list_problems", log_and_list_nothing)
    completed = invoke(*command.split(), "--json")
    assert (completed.stdout, completed.stderr.count(r"listing \x1b[2J")) == ("[]\n", expected_count)


@pytest.mark.parametrize("command", ["doctor", "export", "export handout"])
def test_every_command_has_the_verbose_option(invoke, command):
    assert invoke(*command.split(), "--help").stdout.count("--verbose") == 1


@pytest.mark.parametrize(
    ("error", "expected_status"),
    [(UsageError("cause"), 2), (JudgeError("cause"), 3), (OSError(errno.EIO, "cause"), 3), (KeyError("cause"), 3)],
)
def test_exception_becomes_a_message_and_an_exit_status(invoke, monkeypatch, error, expected_status):
    def raise_error(_):
        raise error

    monkeypatch.delenv("JUDGE_DEBUG", raising=False)
    monkeypatch.setattr(ProblemSet, "list_problems", raise_error)
    completed = invoke("list")
    assert (completed.exit_code, completed.stdout) == (expected_status, "")
    assert "cause" in completed.stderr


@pytest.mark.parametrize("command", ["--set missing list", "list --set missing", "--set other list --set missing"])
def test_shared_option_may_precede_or_follow_the_command(invoke, command):
    assert "missing is not a problem set" in invoke(*command.split()).stderr


@pytest.mark.parametrize(("name", "expected_status"), [("None", 0), ("chroot", 2)])
def test_sandbox_option_accepts_only_a_registered_back_end(invoke, name, expected_status):
    assert invoke("--sandbox", name, "list", "--json").exit_code == expected_status


@pytest.mark.parametrize("line", ["hint compos", "submit mine.py --problem compos", "--set {set} show "])
def test_shell_completes_problem_ids(cli, tight_limits_set, line):
    words = f"judge {line.format(set=tight_limits_set)}"
    variables = {"_JUDGE_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    assert cli(env=os.environ | variables).stdout.split() == ["plain,composite-layer"]


@pytest.mark.parametrize(
    ("command", "expected_status"),
    [
        ("--help", 0),
        ("list", 0),
        ("show dense-layer", 0),
        ("start dense-layer", 0),
        ("hint dense-layer", 0),
        ("progress", 0),
        ("submit mine.py --server http://127.0.0.1:1", 2),  # with no token, it exits before connecting
    ],
)
def test_command_that_judges_nothing_imports_no_heavy_library(cli, tmp_path, command, expected_status):
    (tmp_path / "mine.py").write_text("x = 1")
    completed = cli(*command.split(), env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported_modules = {line.rpartition("|")[2].strip() for line in completed.stderr.splitlines()}
    assert (completed.returncode, "click" in imported_modules) == (expected_status, True)
    assert not imported_modules & {"torch", "numpy", "django", "nbformat"}
