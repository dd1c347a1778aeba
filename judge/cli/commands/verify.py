"""`judge verify`."""

import sys
import textwrap

import click

from judge.cli.options import ExitStatus, complete_problem, problem_set_option, sandbox_option
from judge.util.text import escape_control_characters
lazy from judge.authoring.verify import verify_problem
lazy from judge.engine.judge import Judge


@click.command("verify")
@click.argument("problem_ids", metavar="[PROBLEMS]...", nargs=-1, shell_complete=complete_problem)
@click.option("--thorough", is_flag=True, help="Use 200 seeds instead of 5, and also test pairs of pitfalls.")
@problem_set_option
@sandbox_option
def verify_problems(
    problem_ids: tuple[str, ...], thorough: bool, set_directory: str | None, sandbox: str | None
) -> None:
    """Verify PROBLEMS, or the whole set, and report every error."""
    exit_status = ExitStatus.SUCCESS
    with Judge(set_directory, sandbox) as judge:
        for problem_id in [judge.problem_set[name].id for name in problem_ids] or judge.problem_set.ids:
            report = verify_problem(judge, problem_id, thorough)
            status = click.style("NOT PROVED", "red") if report.errors else click.style("proved", "green")
            counts = ", ".join(f"{count} {label}" for label, count in report.counts.items())
            click.echo(f"{escape_control_characters(problem_id)}: {status}" + (f" ({counts})" if counts else ""))
            for error in report.errors:
                click.echo("  - " + textwrap.indent(escape_control_characters(error), "    ").lstrip())
                exit_status = ExitStatus.NOT_ACCEPTED
    sys.exit(exit_status)
