"""The `judge export handout` command."""

import shlex
from pathlib import Path

import click

from judge.cli.options import complete_problem, problem_set_option
from judge.problem.problem_set import ProblemSet
from judge.util.text import escape_control_characters
lazy from judge.authoring.handout import export_handout


@click.command()
@click.argument("problems", nargs=-1, shell_complete=complete_problem)
@click.option(
    "--out",
    "output_directory",
    metavar="DIR",
    type=click.Path(path_type=Path),
    default="handout",
    show_default=True,
    help="A new directory, or an earlier handout to replace.",
)
@problem_set_option
def handout(problems: tuple[str, ...], output_directory: Path, set_directory: str | None) -> None:
    """Export the students' copy of PROBLEMS, or of the whole set: statements, starters and public examples."""
    problem_set = ProblemSet(set_directory)
    problem_ids = list(dict.fromkeys(problem_set[name].id for name in problems)) or problem_set.ids
    export_handout(problem_set, problem_ids, output_directory)
    message = (
        f"Wrote {', '.join(problem_ids)} to {output_directory}.\n"
        f"Students run the public examples with: judge --set {shlex.quote(str(output_directory))} run FILE"
    )
    click.echo(escape_control_characters(message))
