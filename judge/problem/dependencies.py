"""Static discovery of the files that a problem depends on. No problem code runs, and torch is not imported."""

import ast
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from judge.problem.problem_set import ProblemMetadata, ProblemSet

_SET_DIRECTORIES = ("problems", "reference", "submissions")
_LIBRARY_MODULES = frozenset(("judge", "numpy", "torch", *sys.stdlib_module_names))
_INSTALLATION_DIRECTORIES = frozenset(("site-packages", "dist-packages"))
_IMPORT_FUNCTIONS = frozenset(("__import__", "import_module", "run_module"))
# In a module that uses none of these identifiers, a string such as "softmax" is not the name of a file.
_FILE_ACCESS_IDENTIFIERS = _IMPORT_FUNCTIONS | {
    *("__file__", "__path__", "__spec__", "Path", "importlib", "modules", "path", "run_path"),
    *("from_file", "fromfile", "genfromtxt", "load", "loadtxt", "open", "read_csv"),
}


@dataclass
class _ModuleReferences:
    """What the source of one module refers to."""

    names: set[str] = field(default_factory=set)  # components of module names and of paths
    absolute_imports: set[str] = field(default_factory=set)  # top-level module names
    strings: set[str] = field(default_factory=set)  # empty unless the module accesses files
    has_computed_import: bool = False


def find_dependencies(problem_set: ProblemSet, problem_id: str, *, include_all_shared: bool = True) -> list[Path]:
    """Return the sorted, absolute paths of every file that can change the results of a problem.

    The list errs on the side of inclusion. It holds, transitively:

    - the problem's directory and reference;
    - the set's shared files: those in `problems/` and `reference/` that belong to no problem. With
      `include_all_shared=False`, only those that the code names;
    - the directory and reference of each problem that is imported or inherited from;
    - other modules and data files that the code names, inside the set or not, except installed packages.

    An import whose module name is computed at run time adds every problem of the set.
    """
    owners = {path: problem for problem in problem_set for path in (problem.directory, problem.reference_path)}
    entries = [path for name in ("problems", "reference") for path in _list_directory(problem_set.root / name)]
    pending = [problem_set[problem_id].directory]
    if include_all_shared:
        pending += [path for path in entries if path not in owners]
    visited: set[Path] = set()
    files = []
    while pending:
        path = pending.pop()
        if path in visited or not path.exists():
            continue
        visited.add(path)
        if owner := owners.get(path):
            pending += _list_problem_paths(problem_set, owner)
        if path.is_dir():
            pending += _list_directory(path)
        elif path.is_file():
            files.append(path)
            if path.suffix == ".py":
                pending += _resolve_references(problem_set, path)
    return sorted(files)


def list_files(directory: Path) -> Iterator[Path]:
    """Yield the files under `directory` in sorted order, except hidden files and bytecode caches."""
    for path in sorted(_list_directory(directory)):
        if path.is_dir():
            yield from list_files(path)
        elif path.is_file():
            yield path


def _list_problem_paths(problem_set: ProblemSet, problem: ProblemMetadata) -> list[Path]:
    """Return the problem's directory and reference, and the directories of the problems that it inherits from."""
    parents = [problem_set[name].directory for name in problem.config.inherits if name in problem_set]
    return [problem.directory, problem.reference_path, *parents]


def _list_directory(directory: Path) -> list[Path]:
    """Return the entries of `directory` except hidden files, bytecode caches and symbolic links that form a cycle."""
    ancestors = {path.resolve() for path in (directory, *directory.parents)}
    return [
        path
        for path in directory.glob("[!.]*")
        if path.name != "__pycache__" and not (path.is_symlink() and path.resolve() in ancestors)
    ]


def _resolve_references(problem_set: ProblemSet, module_path: Path) -> Iterator[Path]:
    """Yield each path that the module at `module_path` may import or read. Most of them do not exist."""
    references = _scan_module(module_path)
    for name in references.names.difference(_SET_DIRECTORIES):
        for directory in module_path.parent, problem_set.root, problem_set.root / "problems":
            yield from (directory / name, directory / f"{name}.py")
    for problem in problem_set:
        if references.has_computed_import or {problem.id, problem.module_name} & references.names:
            yield problem.directory
    for name in references.absolute_imports.difference(_SET_DIRECTORIES):
        yield from _locate_module(name)
    yield from (path for path in map(Path, references.strings) if path.is_absolute() and path.is_file())


def _locate_module(name: str) -> list[Path]:
    """Return the file or directories of a top-level module on `sys.path`, unless it is an installed package."""
    try:
        spec = find_spec(name)
    except ImportError, ValueError:
        return []
    if spec is None:
        return []
    locations = [spec.origin, *(spec.submodule_search_locations or ())]
    paths = [Path(location).absolute() for location in locations if location]
    return [path for path in paths if _INSTALLATION_DIRECTORIES.isdisjoint(path.parts)]


def _scan_module(path: Path) -> _ModuleReferences:
    """Collect the imports of a module, and its string literals if it accesses files."""
    references = _ModuleReferences()
    try:
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
    except SyntaxError, ValueError:
        return references  # the loader reports the error, if the module is imported at all
    for module_name in _iterate_imports(nodes):
        components = module_name.split(".")
        if components[0] not in _LIBRARY_MODULES:
            references.names.update(filter(None, components))
            references.absolute_imports.update(filter(None, components[:1]))
    if not _FILE_ACCESS_IDENTIFIERS.isdisjoint(map(_get_identifier, nodes)):
        literals = (node.value for node in nodes if isinstance(node, ast.Constant))
        references.strings = {value for value in literals if isinstance(value, str)}
        for text in references.strings:
            words = {*re.split(r"[/\\]", text), *re.split(r"[/\\.]", text)}
            references.names |= {word for word in words - _LIBRARY_MODULES if word.strip(".")}
        references.has_computed_import = any(map(_is_computed_import, nodes))
    return references


def _iterate_imports(nodes: list[ast.AST]) -> Iterator[str]:
    """Yield the dotted name of each imported module. A relative name starts with a dot."""
    for node in nodes:
        match node:
            case ast.Import(names=aliases):
                yield from (alias.name for alias in aliases)
            case ast.ImportFrom(module=None | "problems" | "reference", names=aliases):
                yield from (f".{alias.name}" for alias in aliases)
            case ast.ImportFrom(module=str(module), level=level):
                yield "." * level + module
            case ast.Call(func=function, args=[ast.Constant(value=str(name)), *_]):
                if _get_identifier(function) in _IMPORT_FUNCTIONS:
                    yield name


def _is_computed_import(node: ast.AST) -> bool:
    """Return whether `node` calls an import function with anything but a literal module name."""
    if not isinstance(node, ast.Call) or _get_identifier(node.func) not in _IMPORT_FUNCTIONS:
        return False
    return not (node.args and isinstance(node.args[0], ast.Constant))


def _get_identifier(node: ast.AST) -> str | None:
    """Return the name that `node` loads, accesses as an attribute or imports."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.alias(name=name):
            return name
    return None
