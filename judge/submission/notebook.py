"""Reads Jupyter notebooks, and the scripts that Colab and nbconvert export from them."""

import json
import posixpath
import re
from collections.abc import Iterator

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from judge.protocol.messages import Cell
from judge.submission.scanning import mask_multiline_strings
from judge.util.text import decode_text

type WrittenFiles = dict[str, list[Cell]]
"""The cells that `%%writefile` saves, by the file's path from the notebook's directory."""

_CELL_MAGIC = re.compile(r"\A(\s*+)%%(\w+)(.*)")
_EXECUTING_MAGICS = {"time", "capture", "prun"}  # they run the cell in the notebook's namespace
_DETACHED_MAGICS = {"timeit", "python", "python3"}  # they run it in a namespace that is then discarded
_WRITING_MAGICS = {"writefile", "file"}

_STRING = r"""(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
# A commented `%time` counts only outside a block. The lookahead for that is bounded to keep the search linear.
_EXPORTED_MAGIC = re.compile(
    r"^(?:# Commented out IPython magic.*\n(?:# ?\n)*+(?=# %%\w)"
    r"|(?=# %time .*+(?:\n(?:#.*+|[ \t]*+$)){0,50}+(?!\n(?:[ \t)\]}]|(?:else|elif|except|finally)\b))))"
    r"(?P<commented># %%\w.*+(?:\n#.*+)*+|# %time .*+)"
    rf"|^get_ipython\(\)\.run_(?:cell|line)_magic\('(?P<name>\w+)', (?P<line>{_STRING})(?:, (?P<body>{_STRING}))?\)$",
    re.MULTILINE,
)
# Colab comments out every line that starts with "%": an indented magic, and also a continued `"..." % values`.
_COMMENTED_INDENTED_LINE = re.compile(r"^(?P<previous>[^#\n].*+\n)# (?=[ \t]++%)", re.MULTILINE)
_ESCAPE = re.compile(r"""\\(?:[\\'"nrt]|x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8})""")
_PROMPT = re.compile(r"^(?:>>>|\.\.\.|In \[\d*\]:| +\.\.\.:)(?: |$)", re.MULTILINE)
_COMMENT_PREFIX = re.compile(r"^# ?", re.MULTILINE)


class _NotebookCell(Struct):
    cell_type: str = ""
    source: str | list[str] | None = None


class _Notebook(Struct):
    cells: list[_NotebookCell]


def read_notebook_cells(text: str, name: str, written_files: WrittenFiles) -> list[Cell]:
    """Return the Python cells of a notebook's JSON, and add its `%%writefile` cells to `written_files`.

    Raises:
        ValueError: `text` is not a notebook.
    """
    try:
        # Jupyter also uses the json module, so a saved output may contain NaN.
        notebook = msgspec.convert(json.loads(text), _Notebook)
    except (msgspec.ValidationError, RecursionError) as error:
        raise ValueError(str(error)) from None
    cells: list[Cell] = []
    for number, cell in enumerate(notebook.cells, 1):
        if cell.cell_type == "code" and (code := decode_text("".join(cell.source or ""))):
            cells += _apply_cell_magic(Cell(f"{name}, cell {number}", _remove_prompts(code)), written_files)
    return cells


def read_script_cells(text: str, label: str, written_files: WrittenFiles) -> list[Cell]:
    """Return a script as one cell, or split it around the magics that Colab or nbconvert exported."""
    text = _remove_prompts(text)
    if "IPython magic" not in text and "get_ipython()" not in text:
        return [Cell(label, text)]
    if "# Commented out IPython magic" in text:
        text = _COMMENTED_INDENTED_LINE.sub(r"\g<previous>", text)
    masked_text = mask_multiline_strings(text)
    cells, position, line_offset = [], 0, 0
    for match in _EXPORTED_MAGIC.finditer(text):
        if masked_text[match.start()] == " ":  # inside a string literal
            continue
        start = match.start("commented") if match["commented"] else match.start()
        cells.append(Cell(label, text[position:start], line_offset=line_offset))
        line_offset += text.count("\n", position, start)
        cell = Cell(label, _restore_magic(match), line_offset=line_offset, is_inactive=bool(match["commented"]))
        cells += _apply_cell_magic(cell, written_files)
        position, line_offset = match.end(), line_offset + text.count("\n", start, match.end())
    return [*cells, Cell(label, text[position:], line_offset=line_offset)]


def _remove_prompts(text: str) -> str:
    """Remove the prompts from a pasted interactive session, as IPython does. Other text is returned unchanged."""
    return _PROMPT.sub("", text) if text.lstrip().startswith((">>>", "In [")) else text


def _restore_magic(match: re.Match[str]) -> str:
    """Return the notebook's own text for a match of `_EXPORTED_MAGIC`."""
    if match["commented"]:
        return _COMMENT_PREFIX.sub("", match["commented"])
    line = f"%{match['name']} {_decode_string_literal(match['line'])}"
    return f"%{line}\n{_decode_string_literal(match['body'])}" if match["body"] else line


def _decode_string_literal(literal: str) -> str:
    """Resolve the escapes of a `repr` without compiling it: only a runner may compile a submission."""
    text = _ESCAPE.sub(lambda escape: escape[0].encode().decode("unicode_escape", "replace"), literal[1:-1])
    return decode_text(text) or ""


def _apply_cell_magic(cell: Cell, written_files: WrittenFiles) -> Iterator[Cell]:
    """Yield `cell` without its cell magic, or nothing if its contents are not Python."""
    if not (magic := _CELL_MAGIC.match(cell.text)):
        yield cell
        return
    leading_space, name, arguments = magic[1], magic[2], magic[3].split()
    cell = replace(cell, text=leading_space + cell.text[magic.end() :])
    if name in _EXECUTING_MAGICS:
        yield cell
    elif name in _DETACHED_MAGICS:
        yield replace(cell, is_inactive=True)
    elif name in _WRITING_MAGICS and arguments and (path := arguments[-1].strip("\"'")).endswith(".py"):
        path = posixpath.basename(path) if posixpath.isabs(path) else posixpath.normpath(path)
        if not {"-a", "--append"}.intersection(arguments):
            written_files.pop(path, None)
        written_files.setdefault(path, []).append(replace(cell, is_inactive=False))
        yield replace(cell, is_inactive=True)  # the solution may be in the file, with no cell that imports it
