"""Parses and validates an assignment file."""

import functools
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace
lazy import tomlkit

from judge.course.assignment.deadlines import parse_deadline, parse_extension, parse_time, resolve_zone_name
from judge.course.assignment.late_policy import LatePolicy
from judge.course.assignment.model import Assignment, AssignmentProblem, CountedAttempt, format_points, round_points
from judge.course.assignment.toml_tables import convert_settings, normalize_key, parse_table, parse_toml, prefix_errors
from judge.course.input_parsing import decode_saved_text, parse_fraction, parse_number
from judge.course.students.model import normalize_identifier
from judge.errors import UnsupportedFormatError, UsageError, suggest_nearest
from judge.problem.problem_set import ProblemSet
from judge.results.scoring import FLOAT32_MISTAKE_IDS, GENERAL_MISTAKES
lazy from judge.problem.loader import ProblemLoader

MAX_BYTES = 1_000_000

_ASSIGNMENT_FORMAT = 1
_UNQUOTED_SIGN = re.compile(r"=[ \t]*\+")
_BOOLEAN_WORDS = {"true": True, "yes": True, "false": False, "no": False}


class _AssignmentFile(Struct, frozen=True):
    """The keys of the file. A value typed `Any` has several spellings, and a parser of its own."""

    format: int = _ASSIGNMENT_FORMAT
    title: str | int = ""
    column: str | int = ""
    timezone: str | None = None
    release: Any = None
    due: Any = None
    attempts: Any = None
    count: str = CountedAttempt.LATEST
    accept_float32: Any = False
    excused: list[str | int] = []
    groups: list[list[str | int]] = []
    problems: dict[str, Any] = {}
    deductions: dict[str, Any] = {}
    late: dict[str, Any] | None = None
    extensions: dict[str, Any] = {}
    manual: dict[str, Any] = {}


class _ProblemTable(Struct, frozen=True):
    """The long form of an entry of `[problems]`."""

    points: Any = None
    deductions: dict[str, Any] = {}


class _LateTable(Struct, frozen=True):
    """The keys of `[late]`."""

    flat: Any = 0
    per_day: Any = 0
    grace_minutes: Any = 0
    cutoff_days: Any = None


_TOP_LEVEL_KEYS = _AssignmentFile.__struct_fields__
_parse_table = functools.partial(parse_table, top_level_keys=_TOP_LEVEL_KEYS)


def load_assignment(path: Path, problem_set: ProblemSet) -> Assignment:
    """Read and parse the assignment file at `path`. Raise `UsageError` if it is unreadable or invalid."""
    try:
        with path.open("rb") as file:
            return parse_assignment(file.read(MAX_BYTES + 1), problem_set, str(path))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None


def parse_assignment(
    content: str | bytes, problem_set: ProblemSet, name: str = "The assignment", *, is_stored: bool = False
) -> Assignment:
    """Parse an assignment file. torch is imported only if there are pitfall ids to check.

    Args:
        content: The file's content.
        problem_set: The set that holds its problems.
        name: What error messages call the file.
        is_stored: Whether it is already in the site's database. Signed and excessive manual grades, which release
            0.1.0 accepted, are then not rejected.

    Raises:
        UsageError: The file is invalid.
    """
    if len(content) > MAX_BYTES:
        raise UsageError(f"{name} is larger than {MAX_BYTES // 10**6} MB, the limit for an assignment file.")
    try:
        text = decode_saved_text(content)[0].replace("\xa0", " ")
        table = parse_toml(text)
        if isinstance(version := table.get("format"), int) and version > _ASSIGNMENT_FORMAT:
            raise UnsupportedFormatError(name, version, _ASSIGNMENT_FORMAT)
        settings = convert_settings(table, _AssignmentFile)
        assignment = _build_assignment(settings, problem_set)
        if not is_stored:
            with prefix_errors("manual"):
                _reject_signed_grades(settings, text)
                _reject_excessive_grades(assignment)
    except RecursionError:
        raise UsageError(f"{name} is nested too deeply.") from None
    except UnsupportedFormatError:
        raise
    except (ValueError, UsageError) as error:
        raise UsageError(f"{name}: {str(error).rstrip('.')}.".replace("?.", "?")) from None
    return assignment


def _parse_field(settings: Struct, key: str, parse: Callable[[Any], Any]) -> Any:
    """Return the parsed value of the field `key`, or None if it is not set."""
    with prefix_errors(key):
        return None if (value := getattr(settings, key)) is None else parse(value)


def _build_assignment(settings: _AssignmentFile, problem_set: ProblemSet) -> Assignment:
    """Parse each field, and check the fields against each other."""
    parse_field = functools.partial(_parse_field, settings)
    if settings.format != _ASSIGNMENT_FORMAT:
        raise ValueError(f"format must be {_ASSIGNMENT_FORMAT}; got {settings.format}")
    zone = parse_field("timezone", resolve_zone_name)
    due = parse_field("due", lambda value: parse_deadline(value, zone))
    zone = zone or (due.tzinfo if due else None)
    release = parse_field("release", lambda value: parse_time(value, zone))
    if release and due and release > due:
        raise ValueError("release is after due")
    late_policy = parse_field("late", _parse_late_policy)
    if late_policy and not due and (late_policy.per_day or late_policy.cutoff_days is not None):
        raise ValueError("[late] counts days, so it needs a due date")
    parts = _parse_problems(settings, problem_set)

    def parse_student_table(key: str, parse_value: Callable[[Any], Any]) -> Any:
        return parse_field(key, lambda table: _parse_table(table, normalize_identifier, parse_value))

    return Assignment(
        title=str(settings.title).strip(),
        parts=parts,
        column=str(settings.column).strip(),
        zone=zone,
        release=release,
        due=due,
        attempts=parse_field("attempts", _parse_positive_integer),
        counted_attempt=parse_field("count", _parse_counted_attempt),
        late=late_policy,
        extensions=parse_student_table("extensions", lambda value: parse_extension(value, due, zone)),
        excused=frozenset(_normalize_names(settings.excused)),
        manual=parse_student_table("manual", lambda value: _parse_manual_grade(value, parts)),
        groups=tuple(map(_normalize_names, settings.groups)),
    )


def _normalize_id(key: str) -> str:
    """Return a problem id or pitfall id in lower case, with hyphens for underscores and spaces."""
    return normalize_key(key).replace("_", "-")


def _normalize_names(names: list[str | int]) -> tuple[str, ...]:
    return tuple(normalize_identifier(str(name)) for name in names)


def _parse_problems(settings: _AssignmentFile, problem_set: ProblemSet) -> tuple[AssignmentProblem, ...]:
    """Return the problems, each with its own deductions merged over the assignment-wide ones."""
    with prefix_errors("problems"):
        entries = _parse_table(settings.problems, _normalize_id, _parse_problem_entry)
    if not entries:
        raise ValueError("it names no problems. Add [problems], with a line such as `composite-layer = 10`")
    if misplaced_keys := [key for key in entries if normalize_key(key) in _TOP_LEVEL_KEYS and key not in problem_set]:
        raise ValueError(f"problems: {misplaced_keys[0]}: move this line above the first [table]")
    parts = [replace(part, problem=problem_set[problem].id) for problem, part in entries.items()]
    shared_deductions = _parse_field(settings, "deductions", _parse_deductions)
    _check_pitfall_ids(parts, shared_deductions, problem_set)
    if _parse_field(settings, "accept_float32", _parse_boolean):
        shared_deductions = dict.fromkeys(FLOAT32_MISTAKE_IDS, 0.0) | shared_deductions
    return tuple(replace(part, deductions=shared_deductions | part.deductions) for part in parts)


def _parse_problem_entry(value: Any) -> AssignmentProblem:
    """Parse points, or a table of points and deductions. The caller fills in the problem id."""
    table = convert_settings(value, _ProblemTable, _TOP_LEVEL_KEYS) if isinstance(value, dict) else _ProblemTable(value)
    if table.points is None:
        raise ValueError("the key `points` is missing")
    return AssignmentProblem("", parse_number(table.points), _parse_deductions(table.deductions))


def _parse_deductions(table: Any) -> dict[str, float]:
    return _parse_table(table, _normalize_id, parse_fraction)


def _check_pitfall_ids(
    parts: list[AssignmentProblem], shared_deductions: dict[str, float], problem_set: ProblemSet
) -> None:
    """Reject a deduction whose id belongs to no pitfall of the problems that it applies to."""
    if {pitfall_id for part in parts for pitfall_id in shared_deductions | part.deductions} <= GENERAL_MISTAKES.keys():
        return

    def check_ids(deductions: dict[str, float], valid_ids: set[str]) -> None:
        if unknown_ids := sorted(deductions.keys() - valid_ids):
            suggestion = suggest_nearest(unknown_ids[0], valid_ids)
            raise ValueError(f"deductions: there is no pitfall {unknown_ids[0]!r}.{suggestion}")

    loader, all_ids = ProblemLoader(problem_set), set()
    for part in parts:
        problem_ids = {*GENERAL_MISTAKES, *(pitfall.id for pitfall in loader.load_full_problem(part.problem).pitfalls)}
        check_ids(part.deductions, problem_ids)
        all_ids |= problem_ids
    check_ids(shared_deductions, all_ids)


def _parse_late_policy(table: Any) -> LatePolicy:
    settings = convert_settings(table, _LateTable, _TOP_LEVEL_KEYS)
    parsers = {"flat": parse_fraction, "per_day": parse_fraction}
    return LatePolicy(**{key: _parse_field(settings, key, parsers.get(key, parse_number)) for key in asdict(settings)})


def _parse_manual_grade(value: Any, parts: tuple[AssignmentProblem, ...]) -> float | dict[str, float]:
    """Parse a total, or a table of points by problem id."""
    if not isinstance(value, dict):
        return _parse_manual_points(value)
    points = parse_table(value, _normalize_id, _parse_manual_points)
    if unknown_ids := sorted(points.keys() - {part.problem for part in parts}):
        raise ValueError(
            f"{unknown_ids[0]!r} is not one of the problems. A student's name with a dot in it needs quotes"
        )
    return points


def _parse_manual_points(value: Any) -> float:
    if str(value).strip().startswith("-"):
        raise ValueError(_describe_signed_grade(str(value)))
    return parse_number(value)


def _describe_signed_grade(source: str) -> str:
    return (
        f"{source} has a sign, but a manual grade replaces the points and does not adjust them. Write the final points"
    )


def _reject_signed_grades(settings: _AssignmentFile, text: str) -> None:
    """Reject a manual grade such as "+4", which reads as a bonus but would set the total to 4."""
    table = settings.manual
    if table and _UNQUOTED_SIGN.search(text):  # tomllib drops the sign of a number; tomlkit keeps it but is slower
        table = next(value for key, value in tomlkit.parse(text).items() if normalize_key(key) == "manual")
    for name, grade in table.items():
        for source in _iterate_sources(grade):
            if source.startswith("+"):
                raise ValueError(f"{name}: {_describe_signed_grade(source)}")


def _iterate_sources(grade: Any) -> Iterator[str]:
    """Yield each number of a manual grade as it was typed, without quotes."""
    for value in grade.values() if isinstance(grade, dict) else [grade]:
        yield str(value.as_string() if hasattr(value, "as_string") else value).strip("\"' \t")


def _reject_excessive_grades(assignment: Assignment) -> None:
    """Reject a manual grade above the maximum of the assignment or of its problem."""
    max_points = {part.problem: round_points(part.points) for part in assignment.parts} | {"": assignment.points}
    for name, grade in assignment.manual.items():
        for problem, points in grade.items() if isinstance(grade, dict) else [("", grade)]:
            if round_points(points) > max_points[problem]:
                raise ValueError(
                    f"{name}: {format_points(points)} is above the maximum of {format_points(max_points[problem])} "
                    f"for {problem or 'the assignment'}"
                )


def _parse_counted_attempt(text: str) -> CountedAttempt:
    if (word := text.strip().lower()) not in CountedAttempt:
        raise ValueError(f'expected "latest" or "best"; got {text!r}')
    return CountedAttempt(word)


def _parse_positive_integer(value: Any) -> int:
    if (number := parse_number(value)) < 1 or not number.is_integer():
        raise ValueError(f"expected an integer of at least 1; got {value!r}")
    return int(number)


def _parse_boolean(value: Any) -> bool:
    if (word := str(value).strip().lower()) not in _BOOLEAN_WORDS:
        raise ValueError(f"expected true or false; got {value!r}")
    return _BOOLEAN_WORDS[word]
