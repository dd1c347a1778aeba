"""`judge list`, `judge show` and `judge start`."""

import json
from pathlib import Path

import click
import msgspec
lazy from rich.table import Column, Table

from judge.cli.commands.practice import STATUS_STYLES
from judge.cli.options import complete_problem, complete_track, open_practice_service, problem_set_option
from judge.cli.terminal import create_text, get_console, print_line, print_markdown
from judge.problem.problem_set import ProblemSet
lazy from judge.notebook.starter import build_starter_notebook
lazy from judge.practice.progress import ProblemProgress, ProblemStatus
lazy from judge.practice.starter import write_starter

_problem_argument = click.argument("problem_id", metavar="PROBLEM", shell_complete=complete_problem)


@click.command("list")
@click.option("--track", metavar="NAME", shell_complete=complete_track, help="List only this track.")
@click.option(
    "--difficulty",
    type=click.Choice(["easy", "medium", "hard"], case_sensitive=False),
    help="List only this difficulty.",
)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON array with one object for each problem.")
@problem_set_option
def list_problems(track: str | None, difficulty: str | None, as_json: bool, set_directory: str | None) -> None:
    """List the problems in teaching order, with your status on each."""
    problems = open_practice_service(set_directory).list_problems(track, difficulty)
    if as_json:
        rows = [
            msgspec.to_builtins(problem) | {"solved": problem.status is ProblemStatus.SOLVED} for problem in problems
        ]
        click.echo(json.dumps(rows))
    elif problems:
        _print_problem_table(problems)
    else:
        click.echo(f"No problem matches --difficulty {difficulty}.")


@click.command("show")
@_problem_argument
@problem_set_option
def show_problem(problem_id: str, set_directory: str | None) -> None:
    """Show a problem's statement."""
    problem = ProblemSet(set_directory)[problem_id]
    print_markdown(problem.statement)
    console = get_console()
    console.print()
    if problem.config.prerequisites:
        console.print(create_text(f"Prerequisites: {', '.join(problem.config.prerequisites)}", "dim"))
    console.print(create_text(f"Next: judge start {problem.id}", "dim"))


@click.command("start")
@_problem_argument
@click.option("--notebook", "as_notebook", is_flag=True, help="Write a Jupyter notebook that includes the statement.")
@problem_set_option
def start_problem(problem_id: str, as_notebook: bool, set_directory: str | None) -> None:
    """Write a problem's starter file to the current directory."""
    problem = ProblemSet(set_directory)[problem_id]
    path = Path(problem.reference_path.name).with_suffix(".ipynb" if as_notebook else ".py")
    write_starter(path, build_starter_notebook(problem, path.name) if as_notebook else problem.starter)
    first_step = "Open it in Jupyter" if as_notebook else f"Test it with `judge run {path}`"
    submit_step = "upload it to your course" if problem.is_handout else f"`judge submit {path}`"
    print_line(f"Wrote {path}.\n{first_step},\nthen {submit_step}.")


def _print_problem_table(problems: list[ProblemProgress]) -> None:
    # Only titles wrap on a narrow terminal, so that an id can always be copied.
    columns = Column(no_wrap=True), Column(), Column(no_wrap=True), Column(no_wrap=True)
    table = Table(*columns, box=None, pad_edge=False, show_header=False)
    for track in dict.fromkeys(problem.track for problem in problems):
        table.add_row(create_text(track, "bold"))
        for problem in problems:
            if problem.track == track:
                status = create_text(problem.status_label, STATUS_STYLES[problem.status])
                table.add_row(create_text(f"  {problem.id}"), create_text(problem.title), problem.difficulty, status)
    get_console().print(table)
