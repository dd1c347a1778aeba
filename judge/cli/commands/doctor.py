"""`judge doctor`."""

import platform
import sys
lazy from importlib.metadata import version

import click

from judge import __version__
from judge.cli.options import NO_SANDBOX_ADVICE, problem_set_option, sandbox_option
from judge.errors import NoSandboxError
from judge.problem.problem_set import ProblemSet
from judge.util.text import escape_control_characters
lazy from judge.sandbox.docker.image import build_image, get_image_tag
lazy from judge.sandbox.factory import find_missing_native_requirement, open_sandbox
lazy from judge.sandbox.linux.landlock import get_landlock_abi
lazy from judge.sandbox.self_test import FORBIDDEN_OPERATIONS, REQUIRED_OPERATIONS


@click.command()
@click.option("--build-image", "builds_image", is_flag=True, help="Build the Docker sandbox's image, then test it.")
@click.option("--base", metavar="IMAGE", help="The base image. [default: python:3.X-slim, matching your Python]")
@problem_set_option
@sandbox_option
def doctor(builds_image: bool, base: str | None, set_directory: str | None, sandbox: str | None) -> None:
    """Test whether the sandbox works on this machine."""
    if base and not builds_image:
        raise click.UsageError("--base requires --build-image.")
    _print_versions()
    problem_set = ProblemSet(set_directory)
    if builds_image:
        _build_docker_image(base, problem_set)
        sandbox = sandbox or "docker"
    advice = "" if sandbox == "docker" else f"\n{NO_SANDBOX_ADVICE}"
    if not sandbox and (requirement := find_missing_native_requirement()):
        click.echo(f"The native sandbox requires {requirement}, so the Docker sandbox is tested.")
        sandbox = "docker"
    sandbox = sandbox or "native"
    if sandbox == "none":
        click.echo("\nWith `--sandbox none` nothing is confined: a submission has all your permissions.")
        return
    try:
        with open_sandbox(sandbox, [problem_set.root]) as back_end:
            back_end.wait_until_ready()
    except NoSandboxError as error:
        click.echo(f"\nThe {sandbox} sandbox does not work here. {escape_control_characters(str(error))}{advice}")
        sys.exit(1)
    click.echo(f"\nThe {sandbox} sandbox works. A real runner was denied permission to:")
    click.echo("\n".join(f"  {operation}" for operation in FORBIDDEN_OPERATIONS))
    click.echo("It was able to:")
    click.echo("\n".join(f"  {operation}" for operation in REQUIRED_OPERATIONS))


def _print_versions() -> None:
    click.echo(f"layerjudge {__version__}, Python {platform.python_version()}, torch {version('torch')}")
    click.echo(f"{platform.system()} {platform.release()} on {platform.machine()}")
    if sys.platform == "linux":
        click.echo(f"Landlock: {f'ABI {abi}' if (abi := get_landlock_abi()) else 'missing'}")


def _build_docker_image(base_image: str | None, problem_set: ProblemSet) -> None:
    """Build the image with the packages that `problem_set` allows, and print the progress."""
    click.echo(f"\nBuilding {get_image_tag()}")
    packages = {name for problem in problem_set.list_problems() for name in problem.config.packages}
    for progress in build_image(base_image, packages):
        click.echo(escape_control_characters(click.unstyle(progress).replace("\r", "")), nl=False)
