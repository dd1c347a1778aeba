"""The `judge grade` command."""

import contextlib
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click
lazy from rich.console import Console
lazy from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from judge.cli.options import NO_SANDBOX_ADVICE, ExitStatus, complete_problem, problem_set_option, sandbox_option
from judge.cli.terminal import print_line, print_result
from judge.errors import NoSandboxError
from judge.problem.problem_set import ProblemSet
lazy from judge.course.grades.batch import ProgressCallback
lazy from judge.course.grades.model import GradeStatus, JudgedAttempt, StudentGrade, format_points, list_flagged_grades
lazy from judge.course.grades.records import StoredGrade
lazy from judge.course.output.summary import summarize_grades
lazy from judge.course.service import GradingOutcome, GradingRequest, explain_grade, grade_class

_PATH = click.Path(path_type=Path, readable=False)
_MAX_LISTED_STUDENTS = 10
_MAX_LISTED_PITFALLS = 5
_MAX_LINE_LENGTH = 200
_MAIN_FILE_NAMES = ("grades.csv", "gradebook.csv", "feedback.zip", "report.html")


@click.command("grade")
@click.argument("source", type=_PATH)
@click.option("--problem", metavar="ID", shell_complete=complete_problem, help="Grade this one problem.")
@click.option("--assignment", "assignment_path", metavar="FILE", type=_PATH, help="Grade by this assignment file.")
@click.option("--out", "output_directory", metavar="DIR", type=_PATH, required=True, help="The output directory.")
@click.option(
    "--roster", "roster_path", metavar="FILE", type=_PATH, help="The class list or gradebook export, as CSV or .xlsx."
)
@click.option("--column", metavar="TITLE", default="", help="The gradebook's column. [default: the assignment's title]")
@click.option(
    "--format", "format_name", metavar="NAME", help="SOURCE's format, such as canvas or plain. [default: detected]"
)
@click.option(
    "--download-timezone",
    metavar="ZONE",
    help="The time zone of the times in SOURCE and the roster. [default: the assignment's]",
)
@click.option("--jobs", metavar="N", type=click.IntRange(1, 1024), help="Parallel submissions. [default: one per core]")
@click.option("--similarity", "find_similar", is_flag=True, help="Show pairs of similar submissions in the report.")
@click.option("--keep-higher", is_flag=True, help="In a regrade, lower no grade.")
@click.option("--explain", "student_name", metavar="STUDENT", help="Only show this student's smallest failing input.")
@click.option("--cluster", "cluster_address", metavar="ADDRESS", help="Judge on the Dask scheduler at this address.")
@problem_set_option
@sandbox_option
def grade(student_name: str | None, set_directory: str | None, **options: Any) -> None:
    """Grade a class from SOURCE: an LMS's download, a directory, or JSON Lines.

    A second run judges only what is new or changed, and keeps the files that it replaces in DIR/history.
    """
    request, problem_set = GradingRequest(**options), ProblemSet(set_directory)
    try:
        if student_name:
            _print_explanation(*explain_grade(request, problem_set, student_name))
            return
        with _show_progress() as on_progress:
            outcome = grade_class(request, problem_set, on_progress)
    except NoSandboxError as error:
        raise NoSandboxError(f"{error} Nothing was graded. {NO_SANDBOX_ADVICE}") from None
    _print_summary(outcome)
    _print_changes(outcome)
    file_names = ", ".join(name for name in _MAIN_FILE_NAMES if name in outcome.file_names)
    _print_lines("", f"In {request.output_directory}: {file_names}, results.jsonl and feedback/.", *outcome.notes)
    if outcome.failed_student_count:
        students = _format_student_count(outcome.failed_student_count)
        print_line(f"The judge failed on the work of {students}. Run this again to retry.")
        sys.exit(ExitStatus.JUDGE_ERROR)


@contextlib.contextmanager
def _show_progress() -> Iterator[ProgressCallback]:
    """Yield a callback that updates a progress bar, if stderr is a terminal."""
    if not sys.stderr.isatty():
        yield lambda judged_count, total_count: None
        return
    columns = "Judging", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as progress:
        task = progress.add_task("", total=None)
        yield lambda judged_count, total_count: progress.update(task, completed=judged_count, total=total_count)


def _print_explanation(attempts: Sequence[JudgedAttempt], student_grade: StudentGrade) -> None:
    if not attempts:
        print_line(f"{student_grade.student.id} submitted nothing.")
    for attempt in attempts:
        time = f", submitted {attempt.time:%Y-%m-%d %H:%M}" if attempt.time else ""
        print_line(f"{attempt.student_id}: {attempt.file_name}{time}")
        print_result(attempt.result)
        print_line("")
    for part in student_grade.parts:
        if part.status is GradeStatus.GRADED:
            penalty = part.lateness.penalty
            suffix = f", after a late penalty of {format_points(penalty * 100)}%" if penalty else ""
            print_line(f"{part.problem} earns {format_points(part.points)} of {format_points(part.out_of)}{suffix}.")


def _print_summary(outcome: GradingOutcome) -> None:
    status_counts = Counter(grade.status for grade in outcome.grades).most_common()
    statuses = ", ".join(f"{count} {status.label}" for status, count in status_counts)
    students = _format_student_count(len(outcome.grades))
    print_line(f"{students} from {outcome.source_name}: {statuses}. Judged in this run: {outcome.judged_count}.")
    for summary in summarize_grades(outcome.grades):
        accepted_count = summary.verdict_counts.get("accepted", 0)
        _print_lines("", f"{summary.problem}: {accepted_count} of {summary.judged_count} accepted")
        for pitfall in summary.pitfalls[:_MAX_LISTED_PITFALLS]:
            print_line(f"  {pitfall.fraction:4.0%}  {pitfall.mistake.id}")
    lines = [f"{grade.student.id}: {' '.join(grade.flags)}" for grade in list_flagged_grades(outcome.grades)]
    _print_list("Needs review", lines, "the report")


def _print_changes(outcome: GradingOutcome) -> None:
    if outcome.similar_pair_count is not None:
        _print_lines("", f"Similar pairs, side by side in the report: {outcome.similar_pair_count}.")
    lines = [
        f"{change.student_id}: {_format_stored_grade(change.before)} -> {_format_stored_grade(change.after)}"
        for change in outcome.changes
    ]
    _print_list("Changed since the last run", lines, f"{outcome.history_directory}/moved.csv")
    if outcome.history_directory:
        print_line(f"The earlier files are in {outcome.history_directory}.")


def _format_stored_grade(stored_grade: StoredGrade | None) -> str:
    if not stored_grade:
        return "not in the class"
    status = "" if stored_grade.status is GradeStatus.GRADED else stored_grade.status.label
    return f"{format_points(stored_grade.total)} {status}".strip()


def _print_list(title: str, lines: Sequence[str], full_list_location: str) -> None:
    """Print the first few `lines` under `title`, and where to find the rest."""
    if lines:
        _print_lines("", f"{title} ({len(lines)}):")
    _print_lines(*(f"  {' '.join(line.split())[:_MAX_LINE_LENGTH]}" for line in lines[:_MAX_LISTED_STUDENTS]))
    if len(lines) > _MAX_LISTED_STUDENTS:
        print_line(f"  and {len(lines) - _MAX_LISTED_STUDENTS} more, in {full_list_location}")


def _format_student_count(count: int) -> str:
    return "1 student" if count == 1 else f"{count} students"


def _print_lines(*lines: str) -> None:
    for line in lines:
        print_line(line)
