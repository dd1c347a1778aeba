"""`judge run` and `judge submit`."""

import contextlib
import functools
import json
import sys
import time
from pathlib import Path
from typing import NoReturn

import click

from judge.cli.commands.practice import format_next_step
from judge.cli.options import ExitStatus, complete_problem, open_learner_judge, problem_set_option, sandbox_option
from judge.cli.terminal import create_text, get_console, print_line, print_result, print_warning
from judge.errors import JudgeError, UsageError
from judge.problem.problem_set import ProblemSet
lazy from judge.client.service import submit_to_site
lazy from judge.practice.history import HistoryStore
lazy from judge.practice.local_judge import PracticeSession, load_submission
lazy from judge.practice.service import PracticeService
lazy from judge.practice.watch import watch_submission
lazy from judge.results.model import Result
lazy from judge.submission.model import Submission
lazy from judge.submission.reader import read_submission_file

_VERDICT_EXIT_STATUSES = {"accepted": ExitStatus.SUCCESS, "judge_error": ExitStatus.JUDGE_ERROR}

_file_argument = click.argument("path", metavar="FILE", type=click.Path(path_type=Path, readable=False))
_problem_option = click.option(
    "--problem",
    "problem_id",
    metavar="ID",
    shell_complete=complete_problem,
    help="The problem. [default: detected from FILE's name and definitions]",
)
_json_option = click.option("--json", "as_json", is_flag=True, help="Print the result record as JSON.")


@click.command("run")
@_file_argument
@_problem_option
@_json_option
@problem_set_option
@sandbox_option
def run_file(path: Path, problem_id: str | None, as_json: bool, set_directory: str | None, sandbox: str | None) -> None:
    """Run FILE on the public examples, and show inputs and outputs."""
    problem_set = ProblemSet(set_directory)
    submission, problem = load_submission(path, problem_id, problem_set)
    with open_learner_judge(problem_set, sandbox, problem.id) as judge:
        result = judge.run(submission, problem.id)
    _output_result(result, as_json)
    _exit_with_verdict(result)


@click.command("submit")
@_file_argument
@_problem_option
@click.option("--seed", type=int, help="Draw the hidden cases from this seed. [default: a random one]")
@click.option("--explain", is_flag=True, help="Also find the smallest input that fails.")
@click.option("--watch", is_flag=True, help="Judge FILE again on every save, until Ctrl-C.")
@click.option("--server", "site_url", metavar="URL", help="Submit to this site instead of judging locally.")
@_json_option
@problem_set_option
@sandbox_option
def submit_file(
    path: Path,
    problem_id: str | None,
    seed: int | None,
    explain: bool,
    watch: bool,
    site_url: str | None,
    as_json: bool,
    set_directory: str | None,
    sandbox: str | None,
) -> None:
    """Judge FILE on hidden cases, and name its mistakes."""
    if site_url is not None:
        if watch or seed is not None:
            raise UsageError(
                "--server cannot be used with --seed or --watch: the site sets the seed and counts every attempt."
            )
        remote_result = submit_to_site(site_url, read_submission_file(path), problem_id, explain=explain)
        _output_result(remote_result.result, as_json)
        for notice in remote_result.notices:
            print_line(notice, to_stderr=True)
        _exit_with_verdict(remote_result.result)

    problem_set = ProblemSet(set_directory)
    submission, problem = load_submission(path, problem_id, problem_set)
    problem.require_full_problem()
    with open_learner_judge(problem_set, sandbox, problem.id) as judge:
        session = PracticeSession(judge, HistoryStore(problem_set, print_warning), problem.id, seed, explain)
        if watch:
            with contextlib.suppress(KeyboardInterrupt):
                _submit_on_save(session, path, as_json)
            return
        result = _submit_and_report(session, submission, as_json)
    _exit_with_verdict(result)


def _submit_on_save(session: PracticeSession, path: Path, as_json: bool) -> None:
    session.start_pitfall_indexing()
    print_line(f"Watching {path}. Press Ctrl-C to stop.", to_stderr=True)
    for submission in watch_submission(path, print_warning):
        if not as_json:
            get_console().print()
            get_console().rule(create_text(f"{time.strftime('%H:%M:%S')} {path.name}"), align="left", style="dim")
        _submit_and_report(session, submission, as_json)


def _submit_and_report(session: PracticeSession, submission: Submission, as_json: bool) -> Result:
    """Judge `submission`, and print its result and the suggested next command."""
    outcome = session.submit(submission, functools.partial(_output_result, as_json=as_json))
    result = outcome.result
    if as_json or not outcome.is_recorded:
        return result
    if result.verdict == "accepted":
        with contextlib.suppress(JudgeError):  # another problem's invalid files must not change the exit status
            progress = PracticeService(session.judge.problem_set, session.history).get_progress()
            get_console().print(create_text(f"\n{format_next_step(progress.next_problem)}", "dim"))
    elif result.groups:
        if session.explain and not result.counterexample:
            get_console().print(create_text("\n--explain found no small failing input.", "dim"))
        get_console().print(create_text(f"\nFor a hint: judge hint {result.problem}", "dim"))
    return result


def _output_result(result: Result, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(result.to_dict()))
    else:
        print_result(result)


def _exit_with_verdict(result: Result) -> NoReturn:
    sys.exit(_VERDICT_EXIT_STATUSES.get(result.verdict, ExitStatus.NOT_ACCEPTED))
