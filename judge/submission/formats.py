"""Detects the format of a file from its contents, whatever its name says, and converts it to cells."""

import re
from typing import NamedTuple

from judge.protocol.messages import Cell
from judge.submission.marimo import is_marimo_notebook, read_marimo_cells
from judge.submission.markdown import extract_fenced_code
from judge.submission.model import MAX_CODE_BYTES, MAX_NOTEBOOK_BYTES
from judge.submission.notebook import WrittenFiles, read_notebook_cells, read_script_cells
from judge.util.text import decode_text

_PREFIX_LENGTH = 200
_JSON_OBJECT = re.compile(rb'[\s\0\xef\xbb\xbf\xff\xfe]*\{[\s\0]*"')  # in any Unicode encoding
_PYTHON_STATEMENT = re.compile(r"\n(?:def|class|import|from) ")  # no line of JSON starts like this
_DOCUMENT_SIGNATURES = (b"%PDF", b"PK\3\4", b"{\\rtf")


class SourceFormatError(Exception):
    """A file is too large, damaged, or not code. The message is written for the learner."""


class SourceFile(NamedTuple):
    """The code of one file."""

    cells: list[Cell]
    is_notebook: bool


def read_source_file(content: str | bytes, name: str, written_files: WrittenFiles) -> SourceFile:
    """Convert a script, notebook or Markdown file to cells, or raise `SourceFormatError`."""
    prefix = content[:_PREFIX_LENGTH]
    prefix = prefix if isinstance(prefix, bytes) else prefix.encode(errors="replace")
    is_json = bool(_JSON_OBJECT.match(prefix))
    size_limit = MAX_NOTEBOOK_BYTES if is_json else MAX_CODE_BYTES
    if len(content) > size_limit:
        raise SourceFormatError(f"{name} is too large: the limit is {size_limit // 10**6} MB.")
    if prefix.startswith(_DOCUMENT_SIGNATURES) or (text := decode_text(content)) is None:
        raise SourceFormatError(f"{name} is not Python source or a notebook. Submit a .py or .ipynb file.")
    if is_json and (len(text) > MAX_CODE_BYTES or not _PYTHON_STATEMENT.search(text)):
        try:
            return SourceFile(read_notebook_cells(text, name, written_files), is_notebook=True)
        except ValueError as error:
            raise SourceFormatError(f"{name} is a damaged notebook ({error}). Save it again from Jupyter.") from None
    text = extract_fenced_code(text)
    cells = read_marimo_cells(text, name) if is_marimo_notebook(text) else read_script_cells(text, name, written_files)
    return SourceFile(cells, is_notebook=False)
