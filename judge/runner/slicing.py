"""Estimates which top-level statements a solution depends on.

The estimate only saves time and avoids test code. It may miss a dependency: the judge then runs the whole file.
"""

import ast
import sys
from collections import defaultdict
from collections.abc import Container, Iterable
from typing import Any

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)

_SCOPES = {*DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp}
_IGNORED_FIELDS = {"annotation", "returns", "ctx"}
_GLOBAL_SETTERS = {"set_default_dtype", "set_default_tensor_type", "setrecursionlimit"}
_GLOBAL_STATE = "*"  # a pseudo-name for what any code may depend on: a star import, or a global setting
_LITERAL_NODES = (ast.Constant, ast.Tuple, ast.List, ast.UnaryOp, ast.USub, ast.Load)


class NameUsage:
    """The global names that a syntax tree uses.

    Attributes:
        reads: The names that it loads.
        binds: The names that it assigns.
        mutates: The names whose attributes or items it assigns.
        passes: The names that it passes to a call made for its side effects.
        declared_global: The names in its `global` statements.
    """

    __slots__ = ("binds", "declared_global", "mutates", "passes", "reads")

    def __init__(self, node: ast.AST | None = None) -> None:
        self.reads: set[str] = set()
        self.binds: set[str] = set()
        self.mutates: set[str] = set()
        self.passes: set[str] = set()
        self.declared_global: set[str] = set()
        if node:
            self._visit_node(node)

    def _visit_node(self, node: Any) -> None:
        node_type = type(node)
        if node_type is ast.Name:
            (self.reads if type(node.ctx) is ast.Load else self.binds).add(node.id)
            return
        if node_type in _SCOPES:
            self._visit_scope(node)
            return
        if node_type is ast.arg:
            self.binds.add(node.arg)
        elif node_type is ast.alias:
            self.binds.add((node.asname or node.name).partition(".")[0])
        elif node_type is ast.Global:
            self.declared_global.update(node.names)
        elif node_type in (ast.Attribute, ast.Subscript) and type(node.ctx) is not ast.Load:
            self.mutates.add(_get_root_name(node))
        elif node_type is ast.Expr and type(node.value) is ast.Call:
            self._record_side_effects(node.value.func, node.value.args)
        self._visit_fields(node, node._fields)

    def _visit_fields(self, node: ast.AST, fields: Iterable[str]) -> None:
        for field in fields:
            value = getattr(node, field, None)
            if field not in _IGNORED_FIELDS:
                for child in value if type(value) is list else (value,):
                    if isinstance(child, ast.AST):
                        self._visit_node(child)

    def _visit_scope(self, node: Any) -> None:
        inner_usage = NameUsage()
        inner_usage._visit_fields(node, node._fields)
        # A class body can read a global and bind the same name, and so can a default such as `eps=eps`.
        local_names = set() if type(node) is ast.ClassDef else inner_usage.binds - inner_usage.declared_global
        self.reads |= inner_usage.reads - local_names
        self.mutates |= (inner_usage.mutates - local_names) | (inner_usage.binds & inner_usage.declared_global)
        self.passes |= inner_usage.passes
        if hasattr(node, "args"):
            self._visit_fields(node.args, ("defaults", "kw_defaults"))
        if hasattr(node, "generators"):
            self._visit_node(node.generators[0].iter)
        if hasattr(node, "name"):
            self.binds.add(node.name)
            for decorator in node.decorator_list:
                self._record_side_effects(getattr(decorator, "func", decorator), getattr(decorator, "args", []))

    def _record_side_effects(self, function: ast.expr, arguments: list[ast.expr]) -> None:
        name = getattr(function, "attr", None) or getattr(function, "id", "")
        if name in _GLOBAL_SETTERS:
            self.mutates.add(_GLOBAL_STATE)
        if isinstance(function, ast.Attribute):
            self.passes.add(_get_root_name(function))
        if name != "print":
            self.passes.update(map(_get_root_name, arguments))


def slice_statements(
    statements: list[ast.stmt],
    usages: list[NameUsage],
    required_names: Iterable[str],
    guarded_nodes: Container[ast.stmt] = (),
) -> list[int]:
    """Return the indices of the statements that define `required_names`, or that set up something those read.

    A statement in `guarded_nodes` is selected only for a name that no other statement writes.
    """
    targets = set(required_names)
    pairs = list(zip(statements, usages, strict=True))
    imported_names = {name for statement, usage in pairs if isinstance(statement, IMPORTS) for name in usage.binds}
    definitions = {statement.name: usage for statement, usage in pairs if isinstance(statement, DEFINITIONS)}
    writers: dict[str, list[int]] = defaultdict(list)
    for index, (statement, usage) in enumerate(pairs):
        is_plain_definition = isinstance(statement, DEFINITIONS) and not statement.decorator_list
        mutated_names = (
            set() if is_plain_definition else _find_mutated_names(usage, definitions, targets, imported_names)
        )
        for name in usage.binds | mutated_names:
            writers[name].append(index)
    selected_indices: set[int] = set()
    pending = [*targets, _GLOBAL_STATE]
    while pending:
        indices = writers.pop(pending.pop(), [])
        for index in [index for index in indices if statements[index] not in guarded_nodes] or indices:
            if index not in selected_indices:
                selected_indices.add(index)
                pending += usages[index].reads
    return sorted(selected_indices)


def is_inert(statement: ast.stmt, submission_packages: Container[str] = ()) -> bool:
    """Return whether `statement` is cheap and calls nothing, so that running it is always safe.

    An import qualifies unless it would load a library's module. One of `submission_packages` is sliced separately.
    """
    match statement:
        case ast.FunctionDef(decorator_list=[], args=ast.arguments(defaults=defaults, kw_defaults=keyword_defaults)):
            return all(_is_literal(default) for default in (*defaults, *keyword_defaults) if default)
        case ast.Assign(targets=[ast.Name()], value=value) | ast.Expr(value=value):
            return _is_literal(value)
        case ast.Import(names=aliases):
            return all(_is_cheap_import(alias.name, submission_packages) for alias in aliases)
        case ast.ImportFrom(module=module, level=level):
            return level > 0 or _is_cheap_import(module or "", submission_packages)
    return isinstance(statement, ast.Pass)


def _is_literal(node: ast.expr) -> bool:
    return type(node) is ast.Constant or all(isinstance(child, _LITERAL_NODES) for child in ast.walk(node))


def _is_cheap_import(module: str, submission_packages: Container[str]) -> bool:
    package = module.partition(".")[0]
    is_unavailable = package not in sys.modules and package not in sys.stdlib_module_names and package != "sympy"
    return module in sys.modules or package in submission_packages or is_unavailable


def _find_mutated_names(
    usage: NameUsage, definitions: dict[str, NameUsage], targets: set[str], imported_names: set[str]
) -> set[str]:
    """Return the names that a statement may mutate, directly or through the submission's own functions."""
    mutates, passes, visited, pending = set(usage.mutates), set(usage.passes), set(), list(usage.reads)
    while pending:
        name = pending.pop()
        if name in definitions and name not in visited:
            visited.add(name)
            mutates |= definitions[name].mutates
            passes |= definitions[name].passes
            pending += definitions[name].reads
    if visited & targets:  # it calls the solution, so it is probably a test
        return usage.mutates
    # A call may fill a table that it receives, but `torch.save(...)` does not change torch.
    return mutates | (passes - imported_names)


def _get_root_name(node: Any) -> str:
    """Return `a` for an expression such as `a.b[0].c`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return getattr(node, "id", "")
