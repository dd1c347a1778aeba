"""`judge hint`, `judge solution` and `judge progress`."""

import time

import click
import msgspec
lazy from rich.padding import Padding
lazy from rich.table import Table

from judge.cli.options import complete_problem, open_practice_service, problem_set_option
from judge.cli.terminal import create_text, get_console, print_markdown, print_source
from judge.errors import UsageError
from judge.problem.problem_set import ProblemSet
lazy from judge.practice.attempt import PracticeAttempt
lazy from judge.practice.history import HistoryStore
lazy from judge.practice.progress import ProblemProgress, ProblemStatus, Progress, TrackProgress
lazy from judge.practice.service import PracticeService
lazy from judge.rendering.result_view import format_score

STATUS_STYLES = {"solved": "green", "checked": "cyan", "tried": "yellow", "given up": "magenta", "new": "dim"}

_optional_problem_argument = click.argument(
    "problem_id", metavar="[PROBLEM]", required=False, shell_complete=complete_problem
)


@click.command("hint")
@_optional_problem_argument
@problem_set_option
def show_hint(problem_id: str | None, set_directory: str | None) -> None:
    """Show the next hint, chosen by your last mistake.

    PROBLEM defaults to the one that you attempted last.
    """
    service = open_practice_service(set_directory)
    print_markdown(service.reveal_hint_markdown(service.resolve_problem(problem_id)))


@click.command("solution")
@_optional_problem_argument
@click.option("--give-up", is_flag=True, help="Show it even if the problem is not solved.")
@problem_set_option
def show_solution(problem_id: str | None, give_up: bool, set_directory: str | None) -> None:
    """Show the solution of a problem that you have solved.

    PROBLEM defaults to the one that you attempted last.
    """
    service = open_practice_service(set_directory)
    problem = service.resolve_problem(problem_id)
    source = service.get_solution(problem, give_up=give_up)
    if source is None:
        raise UsageError(
            f"The solution is locked until {problem.id} is solved. Try `judge hint {problem.id}`, or add --give-up."
        )
    print_source(source)


@click.command("progress")
@_optional_problem_argument
@click.option("--source", "number", type=int, metavar="N", help="Print the code of your submission number N.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@problem_set_option
def show_progress(problem_id: str | None, number: int | None, as_json: bool, set_directory: str | None) -> None:
    """Show your tracks, the next problem, and your recurring mistakes.

    With PROBLEM, list your attempts at it.
    """
    problem_set = ProblemSet(set_directory)
    history = HistoryStore(problem_set)  # a failure is an error here, since an empty history would be misleading
    if number is not None:
        submission = history.get_submission(number)
        if not submission:
            raise UsageError(f"There is no submission {number}. `judge progress PROBLEM` lists your submissions.")
        print_source(submission.source)
    elif problem_id:
        _print_attempts(history.list_attempts(problem_set[problem_id].id), as_json)
    else:
        _print_progress(PracticeService(problem_set, history).get_progress(), as_json)


def format_next_step(next_problem: ProblemProgress | None) -> str:
    """Return the line that tells the learner which command to run next."""
    if not next_problem:
        return "Every problem is done."
    return f"Next: judge {next_problem.suggested_command} {next_problem.id}"


def _print_attempts(attempts: list[PracticeAttempt], as_json: bool) -> None:
    if as_json or not attempts:
        click.echo(msgspec.json.encode(attempts) if as_json else "No attempts yet.")
        return
    table = Table("number", "time", "verdict", "score", "mistakes", box=None, pad_edge=False)
    for attempt in attempts:
        local_time = time.strftime("%Y-%m-%d %H:%M", time.localtime(attempt.time))
        number, score = (str(attempt.number), format_score(attempt.score)) if attempt.graded else ("check", "")
        mistake_ids = create_text(", ".join(mistake.id for mistake in attempt.mistakes))
        table.add_row(number, local_time, attempt.verdict, score, mistake_ids)
    get_console().print(table)


def _print_progress(progress: Progress, as_json: bool) -> None:
    if as_json:
        click.echo(msgspec.json.encode(progress))
        return
    console = get_console()
    id_width = max(map(len, progress.problems))
    for track in progress.tracks:
        _print_track(track, id_width)
    if progress.recurring_mistakes:
        console.print("\nRecurring mistakes", style="bold")
    for mistake in progress.recurring_mistakes:
        occurrences = f": {mistake.attempt_count} attempts at {', '.join(mistake.problems)}"
        title = create_text("") + create_text(mistake.id, "red") + create_text(occurrences)
        console.print(Padding.indent(title, 2))
        console.print(Padding.indent(create_text(mistake.explanation), 4))
    console.print(create_text(f"\n{format_next_step(progress.next_problem)}"))


def _print_track(track: TrackProgress, id_width: int) -> None:
    """Print a track's total, and a line for each problem that is not new."""
    console = get_console()
    console.print(create_text(track.name, "bold"), f": {track.solved_count} of {len(track.problems)} solved", sep="")
    for problem in track.problems:
        if problem.status is not ProblemStatus.NEW:
            details = "1 attempt" if problem.attempt_count == 1 else f"{problem.attempt_count} attempts"
            if 0 < problem.best_score < 1:
                details += f", best score {format_score(problem.best_score)}"
            status = create_text(f"{problem.status:9}", STATUS_STYLES[problem.status])
            console.print(create_text(f"  {problem.id:{id_width}} "), status, details)
