"""Collects the files that a submission imports or runs with `%run`, following Python's import rules."""

import itertools
import posixpath
import re
import sys
from collections.abc import Iterator

from msgspec.structs import replace

from judge.protocol.messages import DEFAULT_PACKAGES, Cell
from judge.submission.formats import SourceFormatError, read_source_file
from judge.submission.model import MAX_CODE_BYTES, MAX_IMPORTED_FILES, SourceTree
from judge.submission.notebook import WrittenFiles
from judge.submission.scanning import find_string_literals, mask_multiline_strings

_MAX_LOOKUPS = 10_000  # of files and directories, for one submission
_MAX_PACKAGE_DEPTH = 20
_ROOT_PACKAGE = "_upload"  # the package name of the upload's root, for relative imports

_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*+(?:lazy[ \t]++)?(?:from[ \t]++(?P<dots>\.*+)(?P<parent>[\w.]*?)[ \t]*+)?"
    r"\bimport\b[ \t]*+(?P<names>\([^()]*+\)|[\w., \t]*+)",
    re.MULTILINE,
)
_COMMENT = re.compile(r"#.*")
_RUN_MAGIC = re.compile(
    r"""^(?P<prefix>[ \t]*+(?:# )?)%run(?P<options>(?:[ \t]++-\w++)*+)[ \t]++"""
    r"""(?P<path>"[^"\n]++"|'[^'\n]++'|\S++).*""",
    re.MULTILINE,
)
_FORMAT_FIELD = re.compile(r"\b\w*+[{%].*")  # removing it from "layers.v{n}" leaves the package
_DYNAMIC_IMPORT = re.compile(r"import_module|__import__|__all__")
_FILE_EXECUTION = re.compile(r"\bexec\(|run_path|spec_from_file_location|SourceFileLoader")


class ImportResolver:
    """Finds the files that one main file depends on.

    An absolute import is looked up in the main file's directory, then in each ancestor up to the root of `tree`, and
    then in the directories that code which edits `sys.path` names.
    """

    def __init__(self, tree: SourceTree | None, main_path: str, written_files: WrittenFiles) -> None:
        self._tree = tree
        self._main_path = main_path
        self._main_directory = posixpath.dirname(main_path)
        self._written_files = written_files
        parts = self._main_directory.split("/")[:_MAX_PACKAGE_DEPTH] if self._main_directory else []
        self._search_path = ["/".join(parts[:length]) for length in range(len(parts), -1, -1)]
        self._package_directories: dict[str, list[str]] = {}  # of each name looked up; empty for a plain module
        self._modules: list[tuple[Cell, str]] = []  # each cell with the package that its relative imports start from
        self._run_directories: set[str] = set()  # `%run` puts a script's directory on `sys.path`
        self._import_name = ""
        self._file_count = self._lookup_count = 0

    def resolve_cells(self, main_cells: list[Cell]) -> list[Cell]:
        """Return `main_cells` with the files of `%run` inlined, followed by the cells of the imported modules."""
        main_cells = list(self._inline_run_magics(main_cells, (self._main_path,)))
        main_package = self._enter_main_package(main_cells)
        self._search_path += sorted(self._run_directories.difference(self._search_path))
        # The list of modules grows while it is iterated.
        for cell, package in itertools.chain([(cell, main_package) for cell in main_cells], self._modules):
            if "sys.path" in cell.text:
                self._extend_search_path(cell.text)
            for name in _find_imported_names(cell.text, package):
                self._add_module(name)
            if _DYNAMIC_IMPORT.search(cell.text):
                self._add_dynamic_imports(cell.text, package)
            if _FILE_EXECUTION.search(cell.text):
                self._add_executed_files(cell.text)
        main_cells = [replace(cell, import_name=self._import_name) for cell in main_cells]
        return main_cells + [cell for cell, _ in self._modules]

    def _inline_run_magics(self, cells: list[Cell], active_paths: tuple[str, ...]) -> Iterator[Cell]:
        """Yield `cells` with the code of each `%run` file in its place. `active_paths` prevents recursion."""
        for cell in cells:
            position, line_offset = 0, cell.line_offset
            for magic in _RUN_MAGIC.finditer(mask_multiline_strings(cell.text)) if "%run" in cell.text else ():
                path = self._get_run_path(magic["path"], is_module="-m" in magic["options"].split())
                if path in active_paths or (file_cells := self._read_cells(path)) is None:
                    continue
                self._run_directories.add(posixpath.dirname(path))
                # An indented or commented magic may be inside a block, so its file goes before the cell instead.
                if not magic["prefix"]:
                    yield replace(cell, text=cell.text[position : magic.start()], line_offset=line_offset)
                    line_offset += cell.text.count("\n", position, magic.end())
                    position = magic.end()
                is_inactive = cell.is_inactive or "#" in magic["prefix"]
                for file_cell in self._inline_run_magics(file_cells, (*active_paths, path)):
                    yield replace(file_cell, is_inactive=is_inactive or file_cell.is_inactive)
            yield replace(cell, text=cell.text[position:], line_offset=line_offset)

    def _get_run_path(self, argument: str, is_module: bool) -> str:
        path = argument.strip("\"'").replace("." if is_module else "\\", "/")
        path = posixpath.basename(path) if posixpath.isabs(path) else path
        path = path if path.endswith((".py", ".ipy", ".ipynb")) else f"{path}.py"
        return posixpath.normpath(posixpath.join(self._main_directory, path))

    def _enter_main_package(self, main_cells: list[Cell]) -> str:
        """If the main file has relative imports, make it a module of its package and return that package's name."""
        level = max(
            (len(match["dots"] or "") for cell in main_cells for match in _IMPORT.finditer(cell.text)), default=0
        )
        if not level:
            return ""
        # The package starts at the outermost directory with an __init__.py, or higher if an import reaches higher.
        ancestors = list(self._search_path)
        depth = min(level, len(ancestors))
        while depth < len(ancestors) and self._read_file(posixpath.join(ancestors[depth], "__init__.py")) is not None:
            depth += 1
        stem = posixpath.splitext(posixpath.basename(self._main_path))[0].replace(".", "_")
        package = ""
        packages = []
        for directory in reversed(ancestors[:depth]):
            name = posixpath.basename(directory).replace(".", "_")
            is_reserved = not name or (not package and (name in sys.stdlib_module_names or name in DEFAULT_PACKAGES))
            package = f"{package}.{name}" if package else f"{_ROOT_PACKAGE}{name}" if is_reserved else name
            packages.append((package, directory))
        self._import_name = package if stem == "__init__" else f"{package}.{stem}"
        self._package_directories[self._import_name] = []
        for name, directory in packages:
            self._package_directories[name] = [directory]
            self._add_file(posixpath.join(directory, "__init__.py"), name, name)
        return package

    def _add_module(self, name: str) -> None:
        """Add the file of the module called `name`, and those of its parent packages, if the tree has them."""
        if name in self._package_directories or name.partition(".")[0] in DEFAULT_PACKAGES:
            return
        parent, _, basename = name.rpartition(".")
        if not basename or name.count(".") > _MAX_PACKAGE_DEPTH or self._lookup_count > _MAX_LOOKUPS:
            return
        if parent:
            self._add_module(parent)
        directories = self._package_directories.get(parent, []) if parent else self._search_path
        stems = [posixpath.join(directory, basename) for directory in directories]
        self._package_directories[name] = stems  # a namespace package, unless one of the files below exists
        for stem in stems:
            if self._add_file(f"{stem}/__init__.py", name, package=name):
                self._package_directories[name] = [stem]
                return
            if self._add_file(f"{stem}.py", name, package=parent):
                self._package_directories[name] = []
                return

    def _add_file(self, path: str, name: str, package: str) -> bool:
        """Add the file at `path` as the module called `name`, and return whether it exists."""
        if path == self._main_path and self._import_name in ("", name):
            if not self._import_name and name in sys.stdlib_module_names:
                return False  # `import random` in random.py means the standard module
            self._import_name = name
            return True
        cells = self._read_cells(path)
        self._modules += [(replace(cell, module=name), package) for cell in cells or ()]
        return cells is not None

    def _add_dynamic_imports(self, text: str, package: str) -> None:
        """Add the modules that string literals name, and every module of the packages that they or `package` name."""
        literals = (_FORMAT_FIELD.sub("", literal).strip(".") for literal in find_string_literals(text))
        names = [name for name in dict.fromkeys([package, *literals]) if re.fullmatch(r"[\w.]+", name)]
        for name in names:
            self._add_module(name)
            directories = self._package_directories.get(name, [])
            stems = [child.removesuffix(".py") for path in directories for child in self._list_directory(path)]
            for stem in stems:
                # These files may be unused, so they must not take the submission past the limit.
                if stem.isidentifier() and stem != "__init__" and self._file_count < MAX_IMPORTED_FILES // 2:
                    self._add_module(f"{name}.{stem}")

    def _add_executed_files(self, text: str) -> None:
        """Add the scripts that string literals name, as in `exec(open("lib/helpers.py").read())`."""
        self._extend_search_path(text)
        for literal in find_string_literals(text):
            if literal.endswith(".py"):
                self._add_module(re.split(r"[/\\]", literal)[-1].removesuffix(".py"))

    def _extend_search_path(self, text: str) -> None:
        """Add each directory below the search path whose name occurs in a string literal of `text`."""
        names = {name for literal in find_string_literals(text) for name in re.split(r"[/\\]", literal)}
        for directory in self._search_path:  # grows while it is iterated
            children = (posixpath.join(directory, name) for name in self._list_directory(directory) if name in names)
            self._search_path += [child for child in children if child not in self._search_path]
            if len(self._search_path) > MAX_IMPORTED_FILES:
                return

    def _read_cells(self, path: str) -> list[Cell] | None:
        """Return the code of the file at `path`, or None if it does not exist or is not code."""
        label = posixpath.relpath(f"/{path}", f"/{self._main_directory}")
        cells = self._written_files.get(label)
        if cells is None:
            if (content := self._read_file(path)) is None:
                return None
            try:
                cells = read_source_file(content, label, self._written_files).cells
            except SourceFormatError:
                if len(content) > MAX_CODE_BYTES:
                    raise
                return None
        self._file_count += 1
        if self._file_count > MAX_IMPORTED_FILES:
            raise SourceFormatError(f"The submission imports more than {MAX_IMPORTED_FILES} of its own files.")
        return cells

    def _read_file(self, path: str) -> bytes | None:
        self._lookup_count += 1
        is_readable = self._lookup_count <= _MAX_LOOKUPS and not path.startswith("../")
        return self._tree.read_file(path) if self._tree and is_readable else None

    def _list_directory(self, path: str) -> list[str]:
        self._lookup_count += 1
        return sorted(self._tree.list_directory(path)) if self._tree and self._lookup_count <= _MAX_LOOKUPS else []


def _find_imported_names(text: str, package: str) -> Iterator[str]:
    """Yield the absolute name of everything in the import statements of `text` that may be a module."""
    for match in _IMPORT.finditer(_COMMENT.sub("", text).replace("\\\n", " ")):
        names = [words[0] for item in match["names"].strip("()").split(",") if (words := item.split())]
        if match["parent"] is None:
            yield from names
            continue
        package_parts = package.split(".") if package else []
        if len(match["dots"]) <= len(package_parts):
            base = package_parts[: len(package_parts) - len(match["dots"]) + 1] if match["dots"] else []
            parent = ".".join(filter(None, [*base, match["parent"]]))
            yield from [parent, *(f"{parent}.{name}" for name in names)]
