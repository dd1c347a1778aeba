"""`judge export` and `judge export gradescope`."""

from pathlib import Path
from typing import get_args

import click

from judge.cli.commands.handout import handout
from judge.cli.options import problem_set_option
from judge.cli.terminal import print_line
from judge.course.gradescope import Visibility
from judge.errors import UsageError
from judge.problem.problem_set import ProblemSet
lazy from judge.course.assignment.model import format_points
lazy from judge.course.assignment.parser import load_assignment
lazy from judge.course.gradescope.export import build_autograder_zip
lazy from judge.course.output.similarity import is_reference_public
lazy from judge.util.files import write_atomically

_DEFAULT_ZIP_NAME = "autograder.zip"


@click.group(commands=[handout])
def export() -> None:
    """Write files for students, or for another grading service."""


@export.command("gradescope")
@click.option(
    "--assignment", "assignment_path", metavar="FILE", type=Path, required=True, help="The assignment's TOML file."
)
@click.option(
    "--out", "zip_path", metavar="ZIP", type=Path, default=_DEFAULT_ZIP_NAME, show_default=True, help="The output file."
)
@click.option(
    "--visibility",
    type=click.Choice(get_args(Visibility)),
    default="visible",
    show_default=True,
    help="When students see scores and named mistakes. Until then they see the public examples.",
)
@problem_set_option
def export_gradescope(assignment_path: Path, zip_path: Path, visibility: Visibility, set_directory: str | None) -> None:
    """Write an autograder to upload to Gradescope."""
    if zip_path.is_dir():
        zip_path /= _DEFAULT_ZIP_NAME
    if zip_path.suffix.lower() != ".zip":
        raise UsageError(f"--out must be a directory or a path that ends in .zip; got {zip_path}.")
    problem_set = ProblemSet(set_directory)
    assignment = load_assignment(assignment_path, problem_set)
    archive = build_autograder_zip(assignment, assignment_path, problem_set, visibility)
    try:
        zip_path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(zip_path, archive, mode=0o600)
    except OSError as error:
        raise UsageError(f"Cannot write {zip_path}: {error.strerror}.") from None

    print_line(f"Wrote {zip_path}. It contains the references and the secret seed: do not share it with students.")
    points = format_points(assignment.points)
    print_line(f"Upload it under Configure Autograder, and set the autograder's points to {points}.")
    if public_ids := [problem_id for problem_id in assignment.problems if is_reference_public(problem_set[problem_id])]:
        print_line(f"Anyone who installs the judge can read the reference of {', '.join(public_ids)}.")
    if assignment.attempts or assignment.release or assignment.groups:
        print_line("The autograder ignores `release`, `attempts` and `groups`.")
