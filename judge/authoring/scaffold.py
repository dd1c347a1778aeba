"""Creates a problem, from the template or as a copy of another problem."""

import keyword
import re
from dataclasses import dataclass
from pathlib import Path
from string import Template

import tomlkit

from judge.authoring.transaction import apply_file_changes
from judge.errors import UsageError
from judge.problem.dependencies import find_dependencies, list_files
from judge.problem.problem_set import ProblemMetadata, ProblemSet, get_built_in_root, read_text

_TEMPLATE_DIRECTORY = Path(__file__).with_name("template")
_PROBLEM_ID = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_MAX_ID_LENGTH = 64
_TEMPLATE_IDENTIFIERS = {"torch", "x", "scale", "sum", "len", "float", "print", "apply_scale", "compute_row_means"}


@dataclass(frozen=True)
class ScaffoldResult:
    """The files that `create_problem` wrote, and the shared files that it kept although the source's differ."""

    written_paths: list[Path]
    kept_paths: list[Path]


def create_problem(root: Path, problem_id: str, source_id: str | None = None) -> ScaffoldResult:
    """Write a new problem into the set at `root`, which need not exist. Write all of its files, or none.

    With `source_id`, copy that problem from the same set or else from the built-in one, together with each problem
    and shared file that it depends on and the set lacks. No existing file is overwritten.
    """
    if not _PROBLEM_ID.fullmatch(problem_id) or len(problem_id) > _MAX_ID_LENGTH:
        raise UsageError(
            f"{problem_id!r} is not a valid problem id. Use up to {_MAX_ID_LENGTH} lowercase letters, digits and "
            "hyphens, as in huber-loss."
        )
    if root.exists() and not root.is_dir():
        raise UsageError(f"{root} is a file. Pass a directory as the problem set.")
    target = ProblemMetadata(problem_id, root)
    files, shared_files = _read_copy(source_id, target) if source_id else (_render_template(target), {})
    shadowed_module = target.directory.with_name(f"{target.module_name}.py")
    if shadowed_module.exists() or shadowed_module in shared_files:
        raise UsageError(f"The id {problem_id} would shadow the shared module {shadowed_module}. Choose another id.")
    for path in target.directory, *files:
        if path.exists():
            raise UsageError(f"{path} already exists. Nothing was written. Choose another id.")
    kept_paths = [path for path, content in shared_files.items() if path.exists() and path.read_bytes() != content]
    files |= {path: content for path, content in shared_files.items() if not path.exists()}
    apply_file_changes(root, files)
    return ScaffoldResult(list(files), kept_paths)


def _render_template(target: ProblemMetadata) -> dict[Path, bytes]:
    """Return the files of the template problem, by destination path."""
    function_name = target.module_name
    if not function_name.isidentifier() or keyword.iskeyword(function_name) or function_name in _TEMPLATE_IDENTIFIERS:
        function_name = f"solve_{function_name}"
    problem_files = "problem.toml", "statement.md", "starter.py", "cases.py", "pitfalls.py"
    destinations = {name: target.directory / name for name in problem_files} | {
        "reference.py": target.reference_path,
        "loops.py": target.submissions_directory / "accepted" / "loops.py",
        "wrong-axis.py": target.submissions_directory / "wrong_answer" / "wrong-axis.py",
    }
    substitutions = {"function": function_name, "title": target.id.replace("-", " ").capitalize()}
    return {
        path: Template(read_text(_TEMPLATE_DIRECTORY / f"{name}.in")).substitute(substitutions).encode()
        for name, path in destinations.items()
    }


def _read_copy(source_id: str, target: ProblemMetadata) -> tuple[dict[Path, bytes], dict[Path, bytes]]:
    """Return the files of the problems to copy, and the shared files that they need, each by destination path."""
    is_local = _has_problem(target.root, source_id)
    source_set = ProblemSet(target.root if is_local else get_built_in_root())
    source = source_set[source_id]
    source.require_full_problem()
    if is_local:  # its dependencies are already in the set
        return _read_problem_files(source, target, set()), {}

    dependencies = set(find_dependencies(source_set, source.id, include_all_shared=False))
    problems = [problem for problem in source_set if problem.config_path in dependencies]
    missing_problems = [
        problem for problem in problems if problem != source and not _has_problem(target.root, problem.id)
    ]
    missing_ids = {problem.id for problem in missing_problems}
    if target.id in missing_ids:
        raise UsageError(f"{source.id} depends on {target.id}, which is copied with it. Choose another id.")
    files = _read_problem_files(source, target, missing_ids)
    for problem in missing_problems:
        files |= _read_problem_files(problem, ProblemMetadata(problem.id, target.root), missing_ids)
    for problem in problems:
        dependencies -= {problem.reference_path, *list_files(problem.directory)}
    shared_paths = sorted(path for path in dependencies if path.is_relative_to(source.root))
    return files, {target.root / path.relative_to(source.root): path.read_bytes() for path in shared_paths}


def _read_problem_files(source: ProblemMetadata, target: ProblemMetadata, copied_ids: set[str]) -> dict[Path, bytes]:
    """Return the files of `source` by their paths in `target`, without prerequisites that the target set lacks."""
    files = {target.reference_path: read_text(source.reference_path).encode()}
    for source_directory, target_directory in (
        (source.directory, target.directory),
        (source.submissions_directory, target.submissions_directory),
    ):
        for path in list_files(source_directory):
            files[target_directory / path.relative_to(source_directory)] = path.read_bytes()
    prerequisites = [
        name for name in source.config.prerequisites if name in copied_ids or _has_problem(target.root, name)
    ]
    if prerequisites != list(source.config.prerequisites):
        document = tomlkit.parse(read_text(source.config_path))  # preserves comments and layout
        document["prerequisites"] = prerequisites
        files[target.config_path] = tomlkit.dumps(document).encode()
    return files


def _has_problem(root: Path, problem_id: str) -> bool:
    """Return whether the set at `root`, which may be empty or absent, has the problem."""
    return any(root.glob("problems/*/problem.toml")) and problem_id in ProblemSet(root)
