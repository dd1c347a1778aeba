"""What another machine needs to run part of the judge: its source files and pinned requirements."""

import ast
import sys
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from judge.config import PACKAGE_ROOT
from judge.errors import JudgeError
from judge.protocol.messages import DEFAULT_PACKAGES

# The third-party packages that every runner imports.
RUNNER_PACKAGES = ("msgspec", *DEFAULT_PACKAGES)


def collect_source_files(package: str) -> dict[str, bytes]:
    """Return the files of the subpackage `package` and of every subpackage that it imports, transitively.

    Following the imports keeps the result in step with the layers, and never includes the built-in problem set.
    Keys start with `judge/`. Line endings are normalized, so that the content is the same on Windows.
    """
    paths = [PACKAGE_ROOT / "__init__.py"]
    pending, visited = {package}, set[str]()
    while pending:
        visited.add(name := pending.pop())
        candidates = [PACKAGE_ROOT / f"{name}.py", *(PACKAGE_ROOT / name).rglob("*")]
        for path in filter(_is_source_file, candidates):
            paths.append(path)
            if path.suffix == ".py":
                pending |= set(_find_imported_subpackages(path)) - visited
    return {
        f"judge/{path.relative_to(PACKAGE_ROOT).as_posix()}": path.read_text(encoding="utf-8").encode()
        for path in sorted(paths)
    }


def pin_requirements(modules: Iterable[str]) -> list[str]:
    """Return the requirement lines that install `modules` and `RUNNER_PACKAGES` in the versions installed here."""
    distributions = metadata.packages_distributions()
    requirements = set()
    for module in {name.partition(".")[0] for name in (*RUNNER_PACKAGES, *modules)} - sys.stdlib_module_names:
        if module not in distributions:
            raise JudgeError(f"A problem allows the package {module!r}, which is not installed here. Install it.")
        # A local version such as +cu130 is dropped, so that the CPU build of torch matches.
        requirements |= {f"{name}=={metadata.version(name).partition('+')[0]}" for name in distributions[module]}
    return sorted(requirements)


def _is_source_file(path: Path) -> bool:
    return path.is_file() and path.parent.name != "__pycache__" and not path.name.startswith(".")


def _find_imported_subpackages(path: Path) -> Iterator[str]:
    """Yield `name` for each import of `judge.name` in the module at `path`, including lazy and nested imports."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = (prefix + alias.name for alias in node.names)
            yield from (name.split(".")[1] for name in names if name.startswith("judge."))
