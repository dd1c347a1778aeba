"""Writes CSV in which no cell is a spreadsheet formula."""

import csv
import io
import re
from collections.abc import Iterable

from judge.util.text import remove_control_characters

# A spreadsheet may split at semicolons, so a formula can also start inside a cell. A dash that starts a line is prose.
_FORMULA_START = re.compile(r'(^(?=[\s"]*[=+@-])|[;\t\r\n](?=[ "]{0,9}(?:=|[+@-]\S{1,99}[(|!])))')
_NUMBER_OR_DASH = re.compile(r"-|[+-]?\d+([.,]\d+)?")


def encode_csv(rows: Iterable[Iterable[str]]) -> bytes:
    """Return `rows` as UTF-8 CSV, without control characters and with an apostrophe before each formula."""
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(map(_escape_cell, row) for row in rows)
    return stream.getvalue().encode()


def _escape_cell(cell: str) -> str:
    cell = remove_control_characters(cell)  # first, since a removal can expose a formula
    if _FORMULA_START.search(cell) and not _NUMBER_OR_DASH.fullmatch(cell):
        return _FORMULA_START.sub(r"\1'", cell)
    return cell
