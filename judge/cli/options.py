"""Options and helpers that several commands share. A shared option may precede or follow the command's name."""

import sys
from enum import IntEnum
lazy import logging

import click

from judge.cli.terminal import print_warning
from judge.errors import JudgeError, NoSandboxError, UsageError
from judge.problem.problem_set import ProblemMetadata, ProblemSet
from judge.util.text import escape_control_characters
lazy from judge.engine.judge import Judge
lazy from judge.practice.history import HistoryStore
lazy from judge.practice.local_judge import open_local_judge
lazy from judge.practice.service import PracticeService, slugify_track
lazy from judge.sandbox.factory import BACK_ENDS

NO_SANDBOX_ADVICE = (
    "Use Linux 5.13 or later with Landlock and libseccomp (on Windows, WSL 2), or Docker, after `judge doctor "
    "--build-image`. To run your own files without a sandbox, pass `--sandbox none`."
)
_LOG_HANDLER_NAME = "verbose"


class ExitStatus(IntEnum):
    """The exit status of a command."""

    SUCCESS = 0
    NOT_ACCEPTED = 1
    USAGE_ERROR = 2
    JUDGE_ERROR = 3


class _SandboxChoice(click.Choice[str]):
    """The names of the sandbox back ends, imported on first use so that commands without a sandbox start faster."""

    def __init__(self) -> None:
        self.case_sensitive = False

    @property
    def choices(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(BACK_ENDS)


def _inherit_option(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    """Return the option's value, or else the value that it was given before the command's name."""
    key = f"judge{parameter.opts[0]}"
    if value:
        context.meta[key] = value
    return context.meta.get(key)


def _enable_verbose_logging(_context: click.Context, _parameter: click.Parameter, is_verbose: bool) -> None:
    """Send every record of the `judge` logger to stderr, if `is_verbose`."""
    if not is_verbose or logging.getHandlerByName(_LOG_HANDLER_NAME):
        return

    class EscapingFormatter(logging.Formatter):
        """Escapes control characters, since a log record can quote a submission."""

        def format(self, record: logging.LogRecord) -> str:
            return escape_control_characters(super().format(record))

    handler = logging.StreamHandler()
    handler.name = _LOG_HANDLER_NAME
    handler.setFormatter(EscapingFormatter("%(asctime)s.%(msecs)03d %(levelname)s %(name)s: %(message)s", "%H:%M:%S"))
    logger = logging.getLogger("judge")
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)


problem_set_option = click.option(
    "--set",
    "set_directory",
    metavar="DIR",
    callback=_inherit_option,
    help="The problem set. [default: $JUDGE_SET, or the built-in one]",
)
sandbox_option = click.option(
    "--sandbox",
    type=_SandboxChoice(),
    callback=_inherit_option,
    help="The sandbox back end. With `none`, submissions run with your user's permissions.",
)
verbose_option = click.option(
    "-v",
    "--verbose",
    is_flag=True,
    expose_value=False,
    callback=_enable_verbose_logging,
    help="Log the judge's steps to stderr.",
)


def complete_problem(context: click.Context, _: click.Parameter, prefix: str) -> list[str]:
    """Return the problem ids that start with `prefix`, for shell completion."""
    return [problem.id for problem in _list_problems_for_completion(context) if problem.id.startswith(prefix)]


def complete_track(context: click.Context, _: click.Parameter, prefix: str) -> list[str]:
    """Return the track names that start with `prefix`, for shell completion."""
    tracks = dict.fromkeys(slugify_track(problem.config.track) for problem in _list_problems_for_completion(context))
    return [track for track in tracks if track.startswith(prefix.lower())]


def _list_problems_for_completion(context: click.Context) -> list[ProblemMetadata]:
    try:
        return ProblemSet(context.meta.get("judge--set")).list_problems()
    except UsageError, JudgeError:  # printing an error would corrupt the shell's command line
        return []


def open_practice_service(set_directory: str | None) -> PracticeService:
    """Return the practice service over the local history, which prints a warning if the history fails."""
    problem_set = ProblemSet(set_directory)
    return PracticeService(problem_set, HistoryStore(problem_set, print_warning))


def open_learner_judge(problem_set: ProblemSet, sandbox: str | None, problem_id: str) -> Judge:
    """Return a judge for the user's own files. If no sandbox is available, prompt for consent to run without one."""
    try:
        return open_local_judge(problem_set, sandbox, problem_id, _prompt_for_unconfined_consent)
    except NoSandboxError as error:
        raise NoSandboxError(f"{error} {NO_SANDBOX_ADVICE}") from None


def _prompt_for_unconfined_consent(error: NoSandboxError) -> bool:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    click.echo(f"{error} Without a sandbox, a submission runs with your user's permissions.", err=True)
    return click.confirm("Run your own files without a sandbox from now on?", err=True)
