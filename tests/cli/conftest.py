import contextlib

import pytest
from click.testing import CliRunner

from judge.cli.main import cli


@pytest.fixture
def invoke(tmp_path, monkeypatch):
    """Return a function that runs the command in this process, in the test's directory."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False, color=True)


@pytest.fixture
def shared_judge(judge, monkeypatch):
    """Make `run` and `submit` use the session's judge, which saves starting a sandbox for each command."""
    monkeypatch.setattr("judge.cli.commands.submit.open_learner_judge", lambda *_: contextlib.nullcontext(judge))
