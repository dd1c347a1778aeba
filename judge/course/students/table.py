"""Reads a CSV file or an Excel workbook as a table of text, however a spreadsheet saved it."""

import csv
import functools
import io
import itertools
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from msgspec import Struct
lazy import openpyxl

from judge.course.input_parsing import decode_saved_text
from judge.course.students.model import normalize_title

MAX_CELLS = 5_000_000
MAX_ROWS = 500_000
MAX_WORKBOOK_BYTES = 200_000_000  # decompressed

_MAX_PREAMBLE_ROWS = 30  # above the header
_MAX_SHEETS = 20
_SEPARATORS = ",;\t|"

type _NumberedRow = tuple[int, tuple[str, ...]]
type _RowSource = Callable[[], Iterator[_NumberedRow]]


class Table(Struct, frozen=True, dict=True):
    """A header and the non-empty rows under it. Cells are stripped, and every row is as long as the header."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    line_numbers: tuple[int, ...] = ()
    is_cp1252: bool = False  # the file was not Unicode, so accented letters may be wrong

    @functools.cached_property
    def titles(self) -> list[str]:
        """The header, normalized with `normalize_title`."""
        return [normalize_title(title) for title in self.header]

    def find_column(self, *titles: str) -> int | None:
        """Return the index of the first of the normalized `titles` that the header has."""
        return next((self.titles.index(title) for title in titles if title in self.titles), None)


def read_table(content: bytes, score_header: Callable[[Table], int]) -> Table:
    """Parse `content`, choosing the separator or the sheet, and the header row, that score highest.

    Args:
        content: The bytes of a CSV or .xlsx file.
        score_header: Rates a candidate header, given with the first rows under it. 0 rejects it.

    Raises:
        ValueError: The file is not such a table. The message is a clause that names the cause.
    """
    if content.startswith((b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise ValueError("it is neither CSV nor an unencrypted .xlsx workbook. Save it as CSV UTF-8")
    if content.startswith(b"PK\3\4"):
        return _select_table(_read_sheets(content), score_header, is_cp1252=False)
    text, is_cp1252 = decode_saved_text(content)
    if text.count('"') % 2:
        raise ValueError("a quotation mark is never closed")
    if text.count("\n") > MAX_ROWS:
        raise ValueError(f"it has more than {MAX_ROWS:,} lines")
    try:
        sources = [functools.partial(_read_csv_rows, text, separator) for separator in _SEPARATORS]
        return _select_table(sources, score_header, is_cp1252)
    except csv.Error as error:
        raise ValueError(str(error)) from None


def _read_csv_rows(text: str, separator: str) -> Iterator[_NumberedRow]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t")
    for row in reader:
        if any(cells := tuple(cell.strip() for cell in row)):
            yield reader.line_num, cells


def _read_sheets(content: bytes) -> list[_RowSource]:
    """Return the rows of each visible sheet of an .xlsx workbook."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.filelist) > MAX_WORKBOOK_BYTES:
                raise OverflowError(f"it is larger than {MAX_WORKBOOK_BYTES // 10**6} MB when decompressed")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets = [sheet for sheet in workbook.worksheets[:_MAX_SHEETS] if sheet.sheet_state == "visible"]
            return [_read_sheet_rows(sheet).__iter__ for sheet in sheets]
    except OverflowError as error:
        raise ValueError(str(error)) from None
    except Exception:  # openpyxl lets the errors of zipfile and of the XML parser through
        raise ValueError("it is not an intact .xlsx workbook. Save it as CSV UTF-8") from None


def _read_sheet_rows(sheet: Any) -> list[_NumberedRow]:
    sheet.reset_dimensions()  # some writers declare a wrong range
    rows, cell_count = [], 0
    for line_number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cell_count += len(values) or 1
        if cell_count > MAX_CELLS:
            raise OverflowError(f"it has more than {MAX_CELLS:,} cells")
        if any(cells := tuple("" if value is None else str(value).strip() for value in values)):
            rows.append((line_number, cells))
    return rows


def _select_table(sources: Iterable[_RowSource], score_header: Callable[[Table], int], is_cp1252: bool) -> Table:
    """Return the table under the best header in any of `sources`. Ties go to the wider, then the earlier row."""
    best_rank, best_source, header_index = (0, 0, 0), None, 0
    for source in sources:
        first_rows = [cells for _, cells in itertools.islice(source(), _MAX_PREAMBLE_ROWS)]
        for index, cells in enumerate(first_rows):
            rows = tuple(_pad_row(row, len(cells)) for row in first_rows[index + 1 :])
            score = score_header(Table(cells, rows))
            if score and (rank := (score, sum(map(bool, cells)), -index)) > best_rank:
                best_rank, best_source, header_index = rank, source, index
    if not best_source:
        raise ValueError("no header row names the students. It needs a column called ID, Username, Email or Name")
    (_, header), *numbered_rows = itertools.islice(best_source(), header_index, None)
    numbered_rows = [(line_number, cells) for line_number, cells in numbered_rows if cells != header]
    width = max(index for index, title in enumerate(header, 1) if title)
    if width * len(numbered_rows) > MAX_CELLS:
        raise ValueError(f"it has more than {MAX_CELLS:,} cells")
    for line_number, cells in numbered_rows:
        if any(cells[width:]):
            raise ValueError(f"line {line_number} has more cells than the header. Quote a name that has a comma")
    rows = tuple(_pad_row(cells, width) for _, cells in numbered_rows)
    return Table(header[:width], rows, tuple(line_number for line_number, _ in numbered_rows), is_cp1252)


def _pad_row(cells: tuple[str, ...], width: int) -> tuple[str, ...]:
    return cells[:width] + ("",) * (width - len(cells))
