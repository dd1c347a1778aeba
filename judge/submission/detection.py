"""Detects which problem a submission answers, from the names that it defines."""

import re
from collections.abc import Iterable
from pathlib import PurePath

from judge.errors import UsageError, suggest_nearest
from judge.problem.problem_set import ProblemMetadata, ProblemSet
from judge.protocol.messages import Cell
from judge.submission.model import Submission

_MAX_SUGGESTION_CANDIDATES = 50
_DEFINITION = re.compile(
    r"^(?:(?:def|class)[ \t]+(?P<name>\w+)|(?P<variable>\w++)(?:[ \t]*+:[^=\n]++)?[ \t]*+=)"
    r"(?P<body>.*(?:\n(?:[ \t#)].*)?$)*)",
    re.MULTILINE,
)
_DOCSTRING_OR_COMMENT = re.compile(r'""".*?"""|#[^\n]*', re.DOTALL)
_NAME = re.compile(r"(?<![\w.])\w+")


def find_definitions(submission: Submission) -> dict[str, str]:
    """Map each name that the main file appears to define at its top level to the text of its definition."""
    return _find_cell_definitions(cell for cell in submission.cells if not cell.module)


def detect_problem(submission: Submission, problem_set: ProblemSet) -> ProblemMetadata:
    """Return the problem that `submission` answers. Raise `UsageError` if there is none, or more than one."""
    if submission.read_error:
        raise UsageError(submission.read_error)
    definitions = _find_cell_definitions(submission.cells)
    problems = problem_set.list_problems()
    matches = [problem for problem in problems if problem.config.defines[0] in definitions]
    if len(matches) > 1 and not _find_named_problem(submission, matches):
        # A function that another one calls is its helper.
        helpers = {name for problem in matches for name in _find_dependencies(problem.config.defines[0], definitions)}
        matches = [problem for problem in matches if problem.config.defines[0] not in helpers] or matches
    if named_problem := _find_named_problem(submission, matches or problems):
        return named_problem
    if not matches:  # the definition may be inside an `if` or a `try`
        nested_names = set(re.findall(r"^[ \t]++(?:def|class) (\w+)", submission.text, re.MULTILINE))
        matches = [problem for problem in problems if problem.config.defines[0] in nested_names]
    if len(matches) == 1:
        return matches[0]
    if matches:
        problem_ids = ", ".join(problem.id for problem in matches)
        raise UsageError(f"{submission.name} answers several problems: {problem_ids}. Choose one with --problem.")
    required_names = [problem.config.defines[0] for problem in problems]
    candidates = reversed(list(definitions)[-_MAX_SUGGESTION_CANDIDATES:])
    suggestion = next(filter(None, (suggest_nearest(name, required_names) for name in candidates)), "")
    raise UsageError(
        f"{submission.name} defines no function that a problem asks for.{suggestion} "
        "Rename the function, or name the problem with --problem."
    )


def _find_named_problem(submission: Submission, problems: Iterable[ProblemMetadata]) -> ProblemMetadata | None:
    """Return the problem whose id is the submission's file name."""
    stem = PurePath(submission.name).stem.lower().replace("_", "-")
    return next((problem for problem in problems if problem.id == stem), None)


def _find_cell_definitions(cells: Iterable[Cell]) -> dict[str, str]:
    """Map each name to its last `def` or `class`, followed by any later assignments to it."""
    bodies: dict[str, list[str]] = {}
    for match in _DEFINITION.finditer("\n".join(cell.text for cell in cells)):
        if match["name"]:
            bodies[match["name"]] = [match["body"]]
        else:
            bodies.setdefault(match["variable"], []).append(match["body"])
    return {name: "\n".join(parts) for name, parts in bodies.items()}


def _find_dependencies(name: str, definitions: dict[str, str]) -> set[str]:
    """Return the other definitions that the definition of `name` uses, directly or indirectly."""
    dependencies: set[str] = set()
    pending = [name]
    while pending:
        used_names = set(_NAME.findall(_DOCSTRING_OR_COMMENT.sub("", definitions[pending.pop()]))) & definitions.keys()
        pending += used_names - dependencies
        dependencies |= used_names
    return dependencies - {name}
