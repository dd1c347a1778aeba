"""A problem set and the public metadata of its problems. Nothing here imports torch or runs a problem's code."""

import copy
import os
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from judge.config import PACKAGE_ROOT, Variable
from judge.errors import ProblemError, UsageError, suggest_nearest
from judge.problem.config import ProblemConfig, parse_config

_HINTS_SECTION = re.compile(
    r"^#{2,3}[^\S\n]+hints?:?[^\S\n]*\n(.*?)(?=^## |\Z)", re.MULTILINE | re.DOTALL | re.IGNORECASE
)
_LIST_MARKER = re.compile(r"^(?:\d+[.)]|[-*])\s", re.MULTILINE)


@dataclass(frozen=True)
class ProblemMetadata:
    """The public files of one problem, and the paths of its private ones."""

    id: str
    root: Path

    @property
    def directory(self) -> Path:
        """The directory `problems/ID`."""
        return self.root / "problems" / self.id

    @property
    def module_name(self) -> str:
        """The name under which other problems import this one: its id with underscores."""
        return self.id.replace("-", "_")

    @property
    def config_path(self) -> Path:
        """The path of `problem.toml`."""
        return self.directory / "problem.toml"

    @property
    def reference_path(self) -> Path:
        """The path of the reference solution."""
        return self.root / "reference" / f"{self.module_name}.py"

    @property
    def submissions_directory(self) -> Path:
        """The directory of example submissions, which has a subdirectory for each verdict."""
        return self.root / "submissions" / self.id

    @property
    def examples_path(self) -> Path:
        """The path of a handout's stored public examples."""
        return self.directory / "examples.json"

    @property
    def is_handout(self) -> bool:
        """Whether the problem has stored examples instead of case generators."""
        return self.examples_path.exists() and not (self.directory / "cases.py").exists()

    def require_full_problem(self) -> None:
        """Raise `UsageError` if the problem is a handout."""
        if self.is_handout:
            raise UsageError(
                f"{self.id} is a handout, which has no hidden cases, pitfalls or solution. `judge run FILE` runs "
                "its public examples. Grading requires the instructor's problem set."
            )

    @cached_property
    def config(self) -> ProblemConfig:
        """The parsed `problem.toml`."""
        return parse_config(read_text(self.config_path), self.config_path)

    @property
    def statement(self) -> str:
        """The statement without its hints: Markdown, with TeX between dollar signs."""
        return _HINTS_SECTION.sub("", read_text(self.directory / "statement.md")).strip()

    @property
    def hints(self) -> list[str]:
        """The list items of the statement's Hints section."""
        section = _HINTS_SECTION.search(read_text(self.directory / "statement.md"))
        items = _LIST_MARKER.split(section[1])[1:] if section else []
        return [" ".join(item.split()) for item in items]

    @property
    def starter(self) -> str:
        """The source of the starter file."""
        return read_text(self.directory / "starter.py")


class ProblemSet:
    """The directories `problems`, `reference` and `submissions` under one root.

    The default `root` is the value of JUDGE_SET, or else the built-in set.
    """

    def __init__(self, root: str | os.PathLike[str] | None = None) -> None:
        self.root = Path(root or Variable.SET.read() or get_built_in_root()).expanduser().resolve()
        problem_ids = sorted(path.parent.name for path in self.root.glob("problems/*/problem.toml"))
        if not problem_ids:
            raise UsageError(f"{self.root} is not a problem set: it has no problems/ID/problem.toml.")
        self._problems = {problem_id: ProblemMetadata(problem_id, self.root) for problem_id in problem_ids}

    @property
    def ids(self) -> list[str]:
        """The problem ids, in alphabetical order."""
        return list(self._problems)

    def list_problems(self) -> list[ProblemMetadata]:
        """Return the problems in teaching order."""
        return sorted(self, key=lambda metadata: metadata.config.order)

    def select_problems(self, problem_ids: Container[str]) -> ProblemSet:
        """Return a copy of the set that has only the problems in `problem_ids`."""
        subset = copy.copy(self)
        subset._problems = {metadata.id: metadata for metadata in self if metadata.id in problem_ids}
        return subset

    def find_problem(self, name: str) -> ProblemMetadata | None:
        """Return the problem with the id `name`, or None. Uppercase letters and underscores are accepted."""
        return self._problems.get(name) or self._problems.get(name.strip().lower().replace("_", "-"))

    def __iter__(self) -> Iterator[ProblemMetadata]:
        return iter(self._problems.values())

    def __contains__(self, name: str) -> bool:
        return self.find_problem(name) is not None

    def __getitem__(self, name: str) -> ProblemMetadata:
        if metadata := self.find_problem(name):
            return metadata
        raise UsageError(
            f"There is no problem {name!r}.{suggest_nearest(name, self.ids)} `judge list` shows all problems."
        )


def get_built_in_root() -> Path:
    """Return the root of the built-in set: inside the package when installed, and beside it in a checkout."""
    installed_root = PACKAGE_ROOT / "builtin"
    return installed_root if installed_root.is_dir() else PACKAGE_ROOT.parent


def read_text(path: Path) -> str:
    """Return the text of a problem's UTF-8 file. Raise `ProblemError` if it cannot be read or decoded."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ProblemError(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        raise ProblemError(f"{path}: byte {error.start} is not valid UTF-8. Save the file as UTF-8.") from None
