"""The public functions for notebooks. Each returns a value that a notebook displays."""

import contextlib
import inspect
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from msgspec.structs import asdict

from judge.errors import JudgeError, UsageError, suggest_nearest
from judge.notebook.display import NotebookResult, RichText, render_markdown, render_progress, render_source
from judge.practice.history import HistoryStore
from judge.practice.service import PracticeService
from judge.problem.problem_set import ProblemMetadata, ProblemSet
lazy from judge.notebook.in_process import evaluate_in_process

type SetDirectory = str | os.PathLike[str] | None


def check(
    function: Callable[..., Any],
    problem: str | None = None,
    *,
    seed: int | None = None,
    problem_set: SetDirectory = None,
) -> NotebookResult:
    """Test a function or class in this process, and name its mistakes. The result is not a grade.

    Args:
        function: The function or class. Other names that the problem requires are looked up in its scope.
        problem: The problem's id. By default it is inferred from the name of `function`.
        seed: The seed of the hidden cases. By default each call draws new ones.
        problem_set: The problem set's directory. The default is `JUDGE_SET`, or else the built-in set.
    """
    caller = sys._getframe(1)
    with _hide_traceback():
        if not callable(function):
            raise UsageError(
                f"judge.check takes the function or class itself, without quotes or parentheses; got "
                f"{type(function).__name__}. To judge source code, use judge.submit."
            )
        problems = ProblemSet(problem_set)
        name = getattr(function, "__name__", type(function).__name__)
        metadata = problems[problem] if problem else _infer_problem(name, problems)
        scope = _get_globals(function) or caller.f_globals
        definitions = _collect_definitions(function, name, metadata, {**caller.f_globals, **caller.f_locals, **scope})
        result = evaluate_in_process(metadata, definitions, scope, seed)
        if not metadata.is_handout:  # a handout's public examples are too few to mark the problem as checked
            HistoryStore(problems, _print_warning).add_attempt(result, source="")
        return NotebookResult(**asdict(result))


def show(problem: str, *, problem_set: SetDirectory = None) -> RichText:
    """Return a problem's statement."""
    with _hide_traceback():
        return render_markdown(ProblemSet(problem_set)[problem].statement)


def hint(problem: str | None = None, *, problem_set: SetDirectory = None) -> RichText:
    """Return the next hint, chosen by the latest mistake. `problem` defaults to the one attempted last."""
    with _hide_traceback():
        service = _open_service(problem_set, _print_warning)
        return render_markdown(service.reveal_hint_markdown(service.resolve_problem(problem)))


def solution(problem: str | None = None, *, give_up: bool = False, problem_set: SetDirectory = None) -> RichText:
    """Return the reference solution of a passed problem, or of any problem with `give_up=True`."""
    with _hide_traceback():
        service = _open_service(problem_set, _print_warning)
        metadata = service.resolve_problem(problem)
        source = service.get_solution(metadata, give_up=give_up)
        if source is None:
            raise UsageError(
                f"The solution is locked until {metadata.id} is solved. Try judge.hint(), or pass give_up=True."
            )
        return render_source(source)


def progress(*, problem_set: SetDirectory = None) -> RichText:
    """Return the status of every problem, the problem to do next, and the recurring mistakes."""
    with _hide_traceback():
        return render_progress(_open_service(problem_set, warn=None).get_progress())


def _open_service(set_directory: SetDirectory, warn: Callable[[str], None] | None) -> PracticeService:
    problem_set = ProblemSet(set_directory)
    return PracticeService(problem_set, HistoryStore(problem_set, warn))


def _print_warning(message: str) -> None:
    print(f"Warning: {message}", file=sys.stderr)


@contextlib.contextmanager
def _hide_traceback() -> Iterator[None]:
    """Make IPython show only the message of a `UsageError` or `JudgeError`, without the judge's frames."""
    try:
        yield
    except (UsageError, JudgeError) as error:
        lines = [f"{type(error).__name__}: {error}"]
        vars(error)["_render_traceback_"] = lines.copy
        raise


def _infer_problem(name: str, problem_set: ProblemSet) -> ProblemMetadata:
    """Return the one problem that requires a definition called `name`, preferring a problem's main definition."""
    problems = problem_set.list_problems()
    matches = [problem for problem in problems if problem.config.defines[0] == name]
    matches = matches or [problem for problem in problems if name in problem.config.defines]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise UsageError(f"Several problems ask for {name}. Name one, as in judge.check({name}, {matches[0].id!r}).")
    suggestion = suggest_nearest(name, (problem.config.defines[0] for problem in problems))
    raise UsageError(
        f"No problem asks for {name}.{suggestion} Rename it, or name the problem, as in "
        f"judge.check(function, {problems[0].id!r})."
    )


def _get_globals(function: Callable[..., Any]) -> dict[str, Any]:
    """Return the globals of a function or of a class's methods, or an empty dict if there are none."""
    members = vars(function).values() if isinstance(function, type) else [function]
    unwrapped_functions = (inspect.unwrap(member) for member in members if inspect.isfunction(member))
    return next((member.__globals__ for member in unwrapped_functions if inspect.isfunction(member)), {})


def _collect_definitions(
    function: Callable[..., Any], name: str, problem: ProblemMetadata, namespace: Mapping[str, Any]
) -> dict[str, Any]:
    """Return the definitions that `problem` requires: `function`, and the others from `namespace`."""
    required_names = problem.config.defines
    definitions = {required_name: namespace.get(required_name) for required_name in required_names}
    definitions[name if name in required_names else required_names[0]] = function
    for required_name, definition in definitions.items():
        if not callable(definition):
            raise UsageError(
                f"{problem.id} also requires {required_name}. Run the cell that defines it, and check again."
            )
    return definitions
