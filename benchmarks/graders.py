"""Prepares a class for each grader that `peers.py` compares. Preparation and reading the grades are not timed.

Each grader checks its cases against a reference, with torch limited to one thread.
"""

import csv
import json
import os
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.common import JUDGE_COMMAND, PROBLEM_ID, PYTEST_SOURCE, SINGLE_THREAD_ENVIRONMENT, STANDALONE_TEST

_OTTER_TEST = "from otter.test_files import test_case\nOK_FORMAT = False\nname = 'q1'\n" + STANDALONE_TEST.replace(
    "def test_composite_layer():", "@test_case(points=1)\ndef test_composite_layer(composite_layer):"
)
_OTTER_WORKER = """
import json, pathlib, sys
from otter.api import grade_submission

for path in map(pathlib.Path, sys.argv[1:]):
    path.with_suffix(".score").write_text(json.dumps(grade_submission(str(path), "autograder.zip", quiet=True).total))
"""


class Command(NamedTuple):
    arguments: list[str]
    directory: Path


class GradingPlan(NamedTuple):
    """The commands to time, and a function from their exit statuses to whether each submission got full points."""

    commands: list[Command]
    read_passed: Callable[[list[int]], list[bool]]


type PlanFactory = Callable[[Sequence[str], Path, str, int], GradingPlan]
"""Takes the sources, an empty directory, the path of the grader's Python and a worker count."""


def prepare_judge(sources: Sequence[str], directory: Path, python: str, worker_count: int) -> GradingPlan:
    """Plan one `judge grade` with its defaults: sandbox, diagnosis, feedback files and report."""
    (directory / "class").mkdir()
    for index, source in enumerate(sources):
        (directory / "class" / f"s{index}.py").write_text(source)

    def read_passed(_: list[int]) -> list[bool]:
        totals = {row["student"]: float(row["total"]) for row in _read_csv(directory / "out" / "grades.csv")}
        return [totals[f"s{index}"] == 1 for index in range(len(sources))]

    arguments = [JUDGE_COMMAND, "grade", "class", "--problem", PROBLEM_ID, "--out", "out"]
    return GradingPlan([Command(arguments, directory)], read_passed)


def prepare_pytest(sources: Sequence[str], directory: Path, python: str, worker_count: int) -> GradingPlan:
    """Plan one pytest process per submission, with no plugins, cache or tracebacks."""
    arguments = [python, "-m", "pytest", "-q", "--tb=no", "-p", "no:cacheprovider"]
    commands = [Command(arguments, directory / str(index)) for index in range(len(sources))]
    for command, source in zip(commands, sources, strict=True):
        command.directory.mkdir()
        (command.directory / "submission.py").write_text(source)
        (command.directory / "test_submission.py").write_text(PYTEST_SOURCE)
    return GradingPlan(commands, lambda exit_statuses: [status == 0 for status in exit_statuses])


def prepare_otter(sources: Sequence[str], directory: Path, python: str, worker_count: int) -> GradingPlan:
    """Plan long-lived workers that call `otter.api.grade_submission`, which avoids the startup of `otter run`.

    This has no sandbox. `otter grade` has one: it does the same in a new container for each submission.
    """
    (directory / "tests").mkdir()
    (directory / "tests" / "q1.py").write_text(_OTTER_TEST)
    (directory / "otter_config.json").write_text(json.dumps({"print_summary": False, "print_score": False}))
    run_command(Command([python, "-m", "otter", "generate"], directory))
    paths = [directory / f"s{index}.py" for index in range(len(sources))]
    for path, source in zip(paths, sources, strict=True):
        path.write_text(source)
    batches = filter(None, (paths[worker_index::worker_count] for worker_index in range(worker_count)))
    return GradingPlan(
        [Command([python, "-c", _OTTER_WORKER, *map(str, batch)], directory) for batch in batches],
        lambda _: [float(path.with_suffix(".score").read_text()) == 1 for path in paths],
    )


def prepare_nbgrader(sources: Sequence[str], directory: Path, python: str, worker_count: int) -> GradingPlan:
    """Plan one `nbgrader autograde` for each worker's part of the class, with no sandbox and no feedback.

    nbgrader has no parallel mode. A separate gradebook for each worker is the method that its users describe in
    https://github.com/jupyter/nbgrader/issues/174.
    """
    nbgrader, template = [python, "-m", "nbgrader"], directory / "template"
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 4,
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
        "cells": [
            _create_cell("### BEGIN SOLUTION\n### END SOLUTION", grade_id="answer", solution=True),
            _create_cell(
                f"{STANDALONE_TEST}\ntest_composite_layer()", grade_id="test", grade=True, locked=True, points=1
            ),
        ],
    }
    (template / "source" / "hw1").mkdir(parents=True)
    (template / "source" / "hw1" / "hw1.ipynb").write_text(json.dumps(notebook))
    (template / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'benchmark'\n")
    run_command(Command([*nbgrader, "generate_assignment", "hw1"], template))
    notebook = json.loads((template / "release" / "hw1" / "hw1.ipynb").read_text())
    courses = [shutil.copytree(template, directory / str(index)) for index in range(min(worker_count, len(sources)))]
    for index, source in enumerate(sources):
        notebook["cells"][0]["source"] = source
        submission_directory = courses[index % worker_count] / "submitted" / f"s{index}" / "hw1"
        submission_directory.mkdir(parents=True)
        (submission_directory / "hw1.ipynb").write_text(json.dumps(notebook))

    def read_passed(_: list[int]) -> list[bool]:
        scores = {}
        for course in courses:
            run_command(Command([*nbgrader, "export"], course))
            scores |= {row["student_id"]: float(row["score"]) for row in _read_csv(course / "grades.csv")}
        return [scores[f"s{index}"] == 1 for index in range(len(sources))]

    return GradingPlan([Command([*nbgrader, "autograde", "hw1", "--quiet"], course) for course in courses], read_passed)


def run_command(command: Command) -> int:
    """Return the command's exit status. Raise on any failure other than a failing pytest test."""
    search_path = os.path.dirname(command.arguments[0]) + os.pathsep + os.environ["PATH"]  # nbgrader runs alembic
    environment = {**SINGLE_THREAD_ENVIRONMENT, "PATH": search_path, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    process = subprocess.run(command.arguments, cwd=command.directory, env=environment, capture_output=True, text=True)
    if process.returncode not in ((0, 1) if "pytest" in command.arguments else (0,)):
        raise RuntimeError(f"{' '.join(command.arguments)} failed: {process.stdout}{process.stderr}")
    return process.returncode


def _create_cell(source: str, **nbgrader_fields: Any) -> dict[str, Any]:
    metadata = {
        "nbgrader": {"schema_version": 3, "solution": False, "grade": False, "locked": False, **nbgrader_fields}
    }
    return {"cell_type": "code", "source": source, "metadata": metadata, "outputs": [], "execution_count": None}


def _read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
