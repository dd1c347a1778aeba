"""A problem's reference solution: its source, its steps, and copies of it with pitfall variants applied."""

import ast
import functools
import inspect
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from judge.errors import ProblemError
from judge.problem.pitfalls import Variant, VariantKind
from judge.problem.problem_set import read_text
from judge.runner.slicing import IMPORTS, NameUsage, slice_statements

# A reference with one of these names, such as `torch.py`, does not shadow the library.
_LIBRARY_MODULES = frozenset(("torch", "numpy", *sys.stdlib_module_names))


class UndefinedVariantError(Exception):
    """A variant's `where` predicate is false for the current arguments."""


class Reference:
    """A compiled reference solution.

    Attributes:
        source: The solution as one self-contained file.
        namespace: Its globals, with no variant applied.
    """

    def __init__(self, path: Path) -> None:
        self.source = read_reference_source(path)
        self._code = compile(self.source, f"<reference {path.name}>", "exec")
        self.namespace = self.apply_variants(())

    @property
    def steps(self) -> list[str]:
        """The names that a variant can change: the reference's functions, and "Class.attribute" for its classes."""
        definitions = {
            name: value for name, value in self.namespace.items() if getattr(value, "__module__", None) == __name__
        }
        functions = [name for name, value in definitions.items() if isinstance(value, FunctionType)]
        classes = {name: value for name, value in definitions.items() if isinstance(value, type)}
        return [*functions, *(f"{name}.{attribute}" for name, owner in classes.items() for attribute in vars(owner))]

    def apply_variants(self, variants: Iterable[Variant]) -> dict[str, Any]:
        """Return new globals of the reference with `variants` applied. No state is shared, so this is thread-safe."""
        module = ModuleType(__name__)  # `dataclasses` requires a class's module name to be in `sys.modules`
        exec(self._code, vars(module))
        # Replacements come first, so that they do not discard wrappers.
        for variant in sorted(variants, key=lambda variant: variant.kind is not VariantKind.REPLACES):
            class_name, _, name = variant.step.rpartition(".")
            owner = getattr(module, class_name) if class_name else module
            step = getattr(owner, name)
            if variant.kind is VariantKind.DEFAULTS:
                _override_defaults(inspect.unwrap(step), variant.default_values)
            elif isinstance(step, property):
                setattr(owner, name, property(_build_patched_step(variant, step.__get__, module)))
            else:
                setattr(owner, name, _build_patched_step(variant, step, module))
        return vars(module)


def _override_defaults(function: Any, values: dict[str, Any]) -> None:
    """Set the defaults of the parameters of `function` that `values` names."""
    parameters = inspect.signature(function).parameters.values()
    defaults = {
        parameter.name: values.get(parameter.name, parameter.default)
        for parameter in parameters
        if parameter.default is not parameter.empty
    }
    function.__kwdefaults__ = {name: defaults.pop(name) for name in function.__kwdefaults__ or ()}
    function.__defaults__ = tuple(defaults.values())


def _build_patched_step(variant: Variant, step: Callable[..., Any], module: ModuleType) -> Callable[..., Any]:
    """Return a function with the interface of `step` that checks the variant's predicate and runs its code."""
    function = step
    if variant.function:
        function = functools.partial(variant.function, module if variant.kind is VariantKind.REPLACES else step)
    original_step = getattr(step, "__wrapped__", step)

    def call_variant(*arguments: Any, **keywords: Any) -> Any:
        if isinstance(original_step, FunctionType) and len(arguments) < original_step.__code__.co_argcount:
            arguments = _bind_positionally(original_step, arguments, keywords)
        if variant.where and not variant.where(*arguments, **keywords):
            raise UndefinedVariantError
        return function(*arguments, **keywords)

    call_variant.__wrapped__ = original_step  # type: ignore[attr-defined]
    return call_variant


def _bind_positionally(step: FunctionType, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, ...]:
    """Return a value for every positional parameter of `step`, taking the missing ones out of `keywords` or defaults.

    `inspect.Signature.bind` does the same, but is too slow for a call that diagnosis makes thousands of times.
    """
    names = step.__code__.co_varnames[: step.__code__.co_argcount]
    defaults = dict(zip(reversed(names), reversed(step.__defaults__ or ()), strict=False))
    remaining = [keywords.pop(name) if name in keywords else defaults[name] for name in names[len(arguments) :]]
    return (*arguments, *remaining)


class _SourceStatement(NamedTuple):
    """A top-level statement of a reference. `text` includes its decorators and the comments above it."""

    node: ast.stmt
    text: str
    path: Path


def read_reference_source(path: Path) -> str:
    """Return the reference at `path` as one file, in which imports from other references are inlined."""
    statements = _inline_imports(path, ())
    if all(statement.path == path for statement in statements) and len(statements) == len(_parse_file(path)):
        return read_text(path)
    docstring = [text for node, text, origin in statements if origin == path and isinstance(node, ast.Expr)][:1]
    imports = {text for node, text, _ in statements if isinstance(node, IMPORTS)}
    definitions: dict[str, str] = {}
    for node, text, origin in statements:
        if not isinstance(node, (*IMPORTS, ast.Expr)):
            name = ", ".join(sorted(NameUsage(node).binds)) or text
            if definitions.setdefault(name, text) != text:
                raise ProblemError(f"{path}: {name} is defined differently in {origin.name} and another reference.")
    import_block = "\n".join(sorted(imports, key=lambda text: (text.startswith("from"), text)))
    return "\n\n\n".join(["\n\n".join([*docstring, import_block]), *definitions.values()]) + "\n"


def _inline_imports(path: Path, importers: tuple[Path, ...]) -> list[_SourceStatement]:
    """Return the statements of `path`, replacing each import of another reference with the statements it needs."""
    if path in importers:
        raise ProblemError(f"{path}: circular import: {' -> '.join(file.stem for file in (*importers, path))}.")
    lines = read_text(path).split("\n")
    statements = []
    for node in _parse_file(path):
        if (
            isinstance(node, ast.ImportFrom)
            and node.module not in _LIBRARY_MODULES
            and (imported_path := path.with_name(f"{node.module}.py")).is_file()
        ):
            imported = _inline_imports(imported_path, (*importers, path))
            statements += _select_imported_statements(node, imported, imported_path)
        else:
            start = min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))) - 1
            while start and lines[start - 1].startswith("#"):
                start -= 1
            statements.append(_SourceStatement(node, "\n".join(lines[start : node.end_lineno]), path))
    return statements


def _select_imported_statements(
    import_node: ast.ImportFrom, statements: list[_SourceStatement], path: Path
) -> list[_SourceStatement]:
    """Return those `statements` of the reference at `path` that `import_node` needs, then one for each `as` alias."""
    names = [alias.name for alias in import_node.names]
    if names == ["*"]:
        return statements
    nodes = [statement.node for statement in statements]
    selected_statements = [statements[index] for index in slice_statements(nodes, list(map(NameUsage, nodes)), names)]
    assignments = [
        f"{alias.asname} = {alias.name}" for alias in import_node.names if alias.asname not in (None, alias.name)
    ]
    return [*selected_statements, *(_SourceStatement(ast.parse(text).body[0], text, path) for text in assignments)]


def _parse_file(path: Path) -> list[ast.stmt]:
    try:
        return ast.parse(read_text(path)).body
    except SyntaxError as error:
        raise ProblemError(f"{path}, line {error.lineno}: {error.msg}.") from None
