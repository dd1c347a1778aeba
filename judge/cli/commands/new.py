"""The `judge new` command."""

import shlex
from pathlib import Path

import click

from judge.cli.options import complete_problem, problem_set_option
from judge.config import Variable
from judge.util.text import escape_control_characters
lazy from judge.authoring.scaffold import create_problem


@click.command()
@click.argument("problem")
@click.option(
    "--from",
    "source_id",
    metavar="ID",
    help="Copy this problem, from your set or else from the built-in one.",
    shell_complete=complete_problem,
)
@problem_set_option
def new(problem: str, source_id: str | None, set_directory: str | None) -> None:
    """Create PROBLEM, complete and ready to edit, in your set or else in the current directory."""
    root = Path(set_directory or Variable.SET.read() or ".").expanduser()
    result = create_problem(root, problem, source_id)
    lines = [
        *(f"Wrote {path}" for path in result.written_paths),
        *(f"Kept {path}, which differs from the file that {source_id} uses" for path in result.kept_paths),
        f"Next: judge --set {shlex.quote(str(root))} verify {problem}",
    ]
    click.echo(escape_control_characters("\n".join(lines)))
