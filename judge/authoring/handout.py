"""Exports the students' copy of a problem set. Files and keys are allowlisted, so nothing private is included."""

from pathlib import Path

import tomlkit

from judge.authoring.transaction import apply_file_changes
from judge.engine.suite import Suite
from judge.errors import UsageError
from judge.problem.loader import ProblemLoader
from judge.problem.model import Problem
from judge.problem.problem_set import ProblemMetadata, ProblemSet, read_text
from judge.problem.stored_examples import StoredExample, encode_examples

_HANDOUT_FILE_NAMES = {"problem.toml", "statement.md", "starter.py", "examples.json"}
# `inherits` names pitfalls and `equivalent` quotes the reference, so both are private.
_PUBLIC_CONFIG_KEYS = (
    *("format", "title", "defines", "track", "order", "difficulty", "prerequisites"),
    *("updates", "forbidden", "packages", "tolerance", "floor", "seconds", "megabytes"),
)


def export_handout(problem_set: ProblemSet, problem_ids: list[str], output_directory: Path) -> None:
    """Write a handout of `problem_ids` to `output_directory`, completely or not at all.

    The problems of an earlier handout there are replaced. Files outside its `problems` directory are kept.
    """
    previous_directories = _list_previous_problems(output_directory)
    loader = ProblemLoader(problem_set)
    files = {
        output_directory / "problems" / problem_id / name: content
        for problem_id in problem_ids
        for name, content in _render_problem_files(loader.load_full_problem(problem_id), problem_ids).items()
    }
    apply_file_changes(output_directory, files, previous_directories)


def _list_previous_problems(output_directory: Path) -> list[Path]:
    """Return the problem directories to replace. Raise `UsageError` unless the directory is empty or a handout."""
    if not output_directory.exists() or (output_directory.is_dir() and not any(output_directory.glob("[!.]*"))):
        return []
    problems = [ProblemMetadata(path.name, output_directory) for path in output_directory.glob("problems/[!.]*")]
    if not problems or (output_directory / "reference").exists() or not all(map(_has_only_handout_files, problems)):
        raise UsageError(
            f"{output_directory} contains files that are not part of a handout. Nothing was written. "
            "Choose another --out."
        )
    return [problem.directory for problem in problems]


def _has_only_handout_files(problem: ProblemMetadata) -> bool:
    return problem.is_handout and {path.name for path in problem.directory.glob("[!.]*")} <= _HANDOUT_FILE_NAMES


def _render_problem_files(problem: Problem, exported_ids: list[str]) -> dict[str, bytes]:
    """Return the handout files of `problem` by name. Prerequisites outside `exported_ids` are dropped."""
    config = {key: getattr(problem.config, key) for key in _PUBLIC_CONFIG_KEYS}
    config["prerequisites"] = [name for name in problem.config.prerequisites if name in exported_ids]
    suite = Suite.from_public_examples(problem)
    outputs = [expected.output for expected in suite.expected]
    return {
        "problem.toml": tomlkit.dumps(config).encode(),
        "statement.md": read_text(problem.metadata.directory / "statement.md").encode(),
        "starter.py": problem.metadata.starter.encode(),
        "examples.json": encode_examples(
            problem.groups, list(map(StoredExample, suite.groups, suite.cases, outputs, strict=True))
        ),
    }
