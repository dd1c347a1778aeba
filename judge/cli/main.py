"""The `judge` command. Subcommands are imported on demand, and import heavy modules lazily."""

import contextlib
import gc
import os
import pkgutil
import sys
from typing import Any, NoReturn

import click

from judge import __version__
from judge.cli.options import ExitStatus, problem_set_option, sandbox_option, verbose_option
from judge.config import Variable
from judge.errors import JudgeError, UsageError
from judge.util.text import escape_control_characters

_COMMAND_PATHS = {
    "list": "browse:list_problems",
    "show": "browse:show_problem",
    "start": "browse:start_problem",
    "run": "submit:run_file",
    "submit": "submit:submit_file",
    "hint": "practice:show_hint",
    "solution": "practice:show_solution",
    "progress": "practice:show_progress",
    "grade": "grade:grade",
    "new": "new:new",
    "verify": "verify:verify_problems",
    "export": "export:export",
    "serve": "serve:serve",
    "login": "remote:login",
    "doctor": "doctor:doctor",
}


class _CommandError(click.ClickException):
    """An error that click prints without a traceback, before exiting with `exit_status`."""

    def __init__(self, message: str, exit_status: ExitStatus) -> None:
        super().__init__(escape_control_characters(message))
        self.exit_code = exit_status  # type: ignore[misc]


class _LazyCommandGroup(click.Group):
    """A group that imports each subcommand on demand, and maps exceptions to exit statuses."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMAND_PATHS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMAND_PATHS:
            return None
        command: click.Command = pkgutil.resolve_name(f"judge.cli.commands.{_COMMAND_PATHS[cmd_name]}")
        _add_verbose_option(command)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        """Run the subcommand. An unexpected exception shows a traceback only if `JUDGE_DEBUG` is set."""
        try:
            return super().invoke(ctx)
        except UsageError as error:
            raise _CommandError(str(error), ExitStatus.USAGE_ERROR) from None
        except JudgeError as error:
            raise _CommandError(str(error), ExitStatus.JUDGE_ERROR) from None
        except click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError, EOFError:
            raise
        except Exception as error:
            if Variable.DEBUG.read():
                raise
            if isinstance(error, OSError):
                message = f"{error.filename or 'Operating system error'}: {error.strerror or error}."
            else:
                message = f"The judge failed with {error!r}. Set {Variable.DEBUG}=1 to see the traceback."
            raise _CommandError(message, ExitStatus.JUDGE_ERROR) from None


def _add_verbose_option(command: click.Command) -> None:
    """Add `--verbose` to `command` and to its subcommands, unless they have it."""
    if all(parameter.name != "verbose" for parameter in command.params):
        verbose_option(command)
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            _add_verbose_option(subcommand)


@click.group(cls=_LazyCommandGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="layerjudge")
@problem_set_option
@sandbox_option
@verbose_option
def cli(**_: Any) -> None:
    """Judge PyTorch exercises in a sandbox, and name the mistake.

    Exit status: 0 accepted or done, 1 not accepted or not verified, 2 usage error, 3 the judge failed.
    """


def main() -> NoReturn:
    """Run the command line, and exit the process."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # cases are small, so more threads only compete with the runners
    gc.set_threshold(50_000)  # importing torch allocates many objects and little garbage
    for stream in sys.stdout, sys.stderr:
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    exit_status = 0
    try:
        cli(prog_name="judge")
    except SystemExit as system_exit:
        exit_status = system_exit.code if isinstance(system_exit.code, int) else int(system_exit.code is not None)
    with contextlib.suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(exit_status)  # commands close their own resources, and finalizing torch takes 0.2 s
