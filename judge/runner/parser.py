"""Parses a cell that may contain IPython commands and scratch code with syntax errors."""

import ast
import re
import textwrap
from dataclasses import dataclass

# Each repair parses the cell again. This bounds the total, in characters.
_MAX_PARSED_LENGTH = 10_000_000

_IPYTHON_COMMAND = re.compile(r"\s*(?:[\w, ]+=\s*)?[!%]|\s*\?|\s*[\w.]+\?+\s*$|\s*(?:pip3?|conda|ls|cd|cat)\s")
_PASTED_SPACES = str.maketrans({"\N{NO-BREAK SPACE}": " ", "\N{ZERO WIDTH SPACE}": None})  # copied from a web page
_TIME_MAGIC = re.compile(r"^(\s*(?:[\w, ]+=\s*)?)%time\s+")
_BLOCK_START = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
_DEFINITION = re.compile(r"^[ \t]*(?:def|class)\s+(\w+)|^(\w+)\s*=", re.MULTILINE)


@dataclass(frozen=True)
class UnparsableBlock:
    """A top-level block with a syntax error, and the names that it appears to define."""

    error: SyntaxError
    names: frozenset[str]


def parse_cell(text: str, filename: str) -> tuple[list[ast.stmt], list[UnparsableBlock]]:
    """Return the statements that parse and the blocks that do not, keeping line numbers.

    The text is changed only after Python rejects it, so valid code is parsed as it is.

    Raises:
        SyntaxError: The cell has too many errors to repair.
    """
    unparsable_blocks: list[UnparsableBlock] = []
    if text.lstrip("\n")[:1] in " \t":
        text = textwrap.dedent(text)
    parsed_length = 0
    while True:
        try:
            return ast.parse(text, filename).body, unparsable_blocks
        except SyntaxError as error:
            lines = text.split("\n")
            index = min(error.lineno or 1, len(lines)) - 1
            if error.msg.startswith("invalid non-printable") and text != (
                cleaned_text := text.translate(_PASTED_SPACES)
            ):
                lines = cleaned_text.split("\n")
            elif _IPYTHON_COMMAND.match(lines[index]):
                _remove_ipython_command(lines, index)
            else:
                unparsable_blocks.append(UnparsableBlock(error, _remove_block(lines, index, error)))
            previous_text, text = text, "\n".join(lines)
            parsed_length += len(text)
            if text == previous_text or parsed_length > _MAX_PARSED_LENGTH:
                raise


def _remove_ipython_command(lines: list[str], index: int) -> None:
    """Replace the command at `index` with `pass`, or with the statement that it times."""
    line = lines[index]
    if _TIME_MAGIC.match(line):
        lines[index] = _TIME_MAGIC.sub(r"\1", line)
        return
    lines[index] = line[: len(line) - len(line.lstrip())] + "pass"
    while line.endswith("\\") and index + 1 < len(lines):
        index += 1
        line, lines[index] = lines[index], ""


def _remove_block(lines: list[str], index: int, error: SyntaxError) -> frozenset[str]:
    """Blank the top-level block that contains the line at `index`, and return the names that it defines."""
    # Python reports a missing body, or a missing `except`, at the first line of the next block.
    if header := re.match(r"expected an indented block.* on line (\d+)", error.msg):
        index = int(header[1]) - 1
    elif error.msg.startswith("expected 'except'") and _BLOCK_START.match(lines[index]) and "try" not in lines[index]:
        index = max(index - 1, 0)
    while index > 0 and not lines[index].strip():
        index -= 1
    start, end = index, index + 1
    while start > 0 and (not _BLOCK_START.match(lines[start]) or lines[start - 1].startswith("@")):
        start -= 1
    while end < len(lines) and not _BLOCK_START.match(lines[end]):
        end += 1
    definitions = _DEFINITION.findall("\n".join(lines[start:end]))
    lines[start:end] = [""] * (end - start)
    return frozenset(function_or_class or variable for function_or_class, variable in definitions)
