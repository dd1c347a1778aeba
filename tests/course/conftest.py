"""Fixtures that run `judge grade` in the test's process."""

import contextlib
import functools
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from judge.cli.main import cli
from tests.support.class_generator import StubJudge
from tests.support.classwork import GradeRun, build_zip, write_files


@pytest.fixture
def grade_on_pool(tmp_path, monkeypatch):
    """Return a function that runs `judge grade` on `pool`, with `tmp_path` as the working directory.

    `files` is a path, or a dictionary that is written as a directory or, with `as_zip`, as a zip.
    """
    monkeypatch.chdir(tmp_path)

    def run_command(files, *options, pool, assignment=None, roster=None, as_zip=False, exit_status=0):
        monkeypatch.setattr("judge.course.service.open_judge", lambda *_: contextlib.nullcontext(pool))
        source = files if isinstance(files, str) else "class.zip" if as_zip else "class"
        if as_zip:
            write_files(tmp_path, {source: build_zip(files)})
        elif files is not source:
            shutil.rmtree(source, ignore_errors=True)
            write_files(Path(source), files)
        arguments = ["grade", source, "--out", "out", *map(str, options)]
        for option, name, content in ("--assignment", "hw.toml", assignment), ("--roster", "roster.csv", roster):
            if content:
                write_files(tmp_path, {name: content})
                arguments += [option, name]
        if not (assignment or source.endswith(".jsonl") or {"--problem", "--assignment"}.intersection(options)):
            arguments += ["--problem", "composite-layer"]
        result = CliRunner().invoke(cli, arguments, env={"JUDGE_DEBUG": "1"}, catch_exceptions=False)
        assert exit_status in (None, result.exit_code), result.output
        return GradeRun(tmp_path / "out", result.output)

    return run_command


@pytest.fixture
def grade(grade_on_pool, judge):
    """Return a function that runs `judge grade` on the shared judge."""
    return functools.partial(grade_on_pool, pool=judge)


@pytest.fixture
def grade_with_stub(grade_on_pool):
    """Return a function that runs `judge grade` without executing code, for tests of who gets which grade."""
    return functools.partial(grade_on_pool, pool=StubJudge())
