"""Mutation testing: small automatic changes to a reference, each of which the cases must detect."""

import ast
import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from judge.problem.model import Problem
from judge.problem.problem_set import read_text

_OPERATOR_REPLACEMENTS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult,),
    ast.FloorDiv: (ast.Div, ast.Mult),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
_UNGRADED_FIELDS = {"annotation", "returns", "exc", "decorator_list"}  # `exc` holds an exception's message
_MODULE_NAMES = {"torch", "F", "math", "np", "itertools", "functools"}


@dataclass(frozen=True)
class Mutant:
    """The source of a reference with one change."""

    source: str
    key: str  # the changed line, which identifies the mutant under `[equivalent]` in problem.toml
    diff: str


def generate_mutants(problem: Problem) -> list[Mutant]:
    """Return the distinct mutants of the reference.

    Steps imported from another reference are not mutated, since verifying that problem covers them.
    """
    local_statements = {ast.dump(node) for node in ast.parse(read_text(problem.metadata.reference_path)).body}
    tree = ast.parse(problem.reference.source)
    original_source = ast.unparse(tree)
    sources: list[str] = []
    for node in tree.body:
        if ast.dump(node) in local_statements and not isinstance(node, ast.Import | ast.ImportFrom):
            sources += (ast.unparse(tree) for _ in _apply_each_mutation(node))
            if isinstance(node, ast.FunctionDef) and node.name in problem.config.defines:
                sources += (ast.unparse(tree) for _ in _ignore_each_parameter(node))
    return [_create_mutant(original_source, source) for source in dict.fromkeys(sources) if source != original_source]


def _create_mutant(original_source: str, source: str) -> Mutant:
    """Return the mutant of `source`, with its diff against `original_source` and its key."""
    diff = list(difflib.unified_diff(original_source.splitlines(), source.splitlines(), lineterm="", n=0))
    diff = diff[3:]  # drop the file and hunk headers
    added_lines, removed_lines = ([line[1:].strip() for line in diff if line.startswith(sign)] for sign in "+-")
    key = f"without {removed_lines[0]}" if added_lines == ["pass"] else added_lines[0]
    return Mutant(source, key, "\n".join(diff))


def _apply_each_mutation(parent: ast.AST) -> Iterator[None]:
    """Apply each mutation below `parent` in place, yield, and revert it."""
    for field, value in ast.iter_fields(parent):
        if field in _UNGRADED_FIELDS:
            continue
        container: Any = value if isinstance(value, list) else vars(parent)
        for key in range(len(value)) if isinstance(value, list) else (field,):
            node = container[key]
            if isinstance(node, ast.AST):
                for replacement in _generate_replacements(node):
                    container[key] = ast.fix_missing_locations(replacement)
                    yield
                container[key] = node
                yield from _apply_each_mutation(node)


def _generate_replacements(node: ast.AST) -> Iterator[ast.AST]:
    """Yield each node that may replace `node`: another operator or constant, an operand, or `pass`."""
    yield from (operator_type() for operator_type in _OPERATOR_REPLACEMENTS.get(type(node), ()))
    match node:
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(value=float(value)):
            yield ast.Constant(value * 2 or 1.0)
        case ast.UnaryOp(operand=operand) | ast.Attribute(value=operand, attr="T" | "mT"):
            yield operand
        case ast.Call(func=ast.Attribute(value=receiver)) if ast.unparse(receiver).split(".")[0] not in _MODULE_NAMES:
            yield receiver
        case ast.Call(args=[first_argument, *_]) if not isinstance(first_argument, ast.Starred):
            yield first_argument
        case ast.Raise() | ast.AugAssign() | ast.Expr(value=ast.Call()):
            yield ast.Pass()


def _ignore_each_parameter(function: ast.FunctionDef) -> Iterator[None]:
    """Make `function` overwrite each parameter in turn with its default or with zero, yield, and revert it."""
    original_body, parameters = function.body, function.args.args
    defaults = dict(zip(reversed(parameters), reversed(function.args.defaults), strict=False))
    for parameter in parameters:
        value = ast.unparse(defaults[parameter]) if parameter in defaults else f"{parameter.arg} * 0"
        function.body = [*ast.parse(f"{parameter.arg} = {value}").body, *original_body]
        yield
    function.body = original_body
