"""Compares the expected and actual values of one output field for display.

A record can come from a remote site, so nothing here assumes that its shapes, indices and numbers are consistent.
"""

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import batched, zip_longest

from judge.results.model import OutputValue

type Number = int | float | str

MAX_HEAT_LEVEL = 5
_PRECISIONS = (6, 9, 12, 17)  # in significant digits; 17 tell any two float64 values apart
_MAX_PLAIN_INTEGER = 1e15  # a larger float is shown in scientific notation
_MAX_UNABRIDGED_SIZE = 24  # a value with more elements is shown as an excerpt and a mismatch map
_EXCERPT_ROW_COUNT = 4
_MAX_EXCERPT_COLUMNS = 8
_TEXT_WIDTH = 72
_MAX_MAP_LINES = 24
_MAX_HEAT_MAPS = 6


@dataclass(frozen=True)
class NumberCell:
    """A formatted number. `heat_level` is 0 if it matches, and grows with the error up to `MAX_HEAT_LEVEL`."""

    text: str
    heat_level: int


@dataclass(frozen=True)
class NumberRow:
    """Consecutive elements along the last dimension. `subscript` locates the first, as in `[0, 2, 8:]`."""

    subscript: str
    cells: tuple[NumberCell, ...]


@dataclass(frozen=True)
class ValueExcerpt:
    """The part of a value that a text renderer shows."""

    label: str
    description: str
    is_actual: bool
    rows: tuple[NumberRow, ...]
    cell_width: int
    omitted_count: int


@dataclass(frozen=True)
class HeatMap:
    """The last two dimensions of a value, at one index of the leading dimensions."""

    caption: str
    is_actual: bool
    rows: tuple[tuple[NumberCell, ...], ...]


@dataclass(frozen=True)
class ValueSide:
    """The expected or the actual value of a field."""

    value: OutputValue
    is_actual: bool

    @property
    def label(self) -> str:
        """The name of the side."""
        return "actual" if self.is_actual else "expected"

    @property
    def description(self) -> str:
        """The value's text, or its type and shape."""
        if self.value.text:
            return self.value.text
        if self.value.kind == "python":
            return f"list of shape {self.value.shape}" if self.value.shape else "number"
        type_name = "NumPy array" if self.value.kind == "numpy" else f"{self.value.kind} tensor"
        return f"{type_name} of shape {self.value.shape}"

    @property
    def size(self) -> int:
        """The number of elements, including those that the record omits."""
        return 0 if self.value.text else math.prod(self.value.shape)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape used for layout: at least one dimension, and no dimension below 1."""
        return tuple(max(size, 1) for size in self.value.shape) or (1,)

    def split_rows(self) -> list[range]:
        """Return the flat indices of each row along the last dimension."""
        return _split_range(range(len(self.value.numbers)), self.shape[-1])

    def split_matrices(self) -> dict[str, tuple[range, ...]]:
        """Return the rows of each matrix in the last two dimensions, keyed by its subscript."""
        height = self.shape[-2] if len(self.shape) > 1 else 1
        matrices = {}
        for rows in batched(self.split_rows(), min(height, len(self.value.numbers) or 1), strict=False):
            leading_index = _unravel_index(rows[0].start, self.shape)[:-2]
            matrices[str(leading_index) if leading_index else ""] = rows
        return matrices


@dataclass(frozen=True)
class FieldComparison:
    """One output field. A side is None if it lacks the field, or if showing it would repeat the other side."""

    path: str
    expected: OutputValue | None
    actual: OutputValue | None

    @cached_property
    def sides(self) -> tuple[ValueSide, ...]:
        """The sides that are present, the expected one first."""
        values = (self.expected, False), (self.actual, True)
        return tuple(ValueSide(value, is_actual) for value, is_actual in values if value)

    @cached_property
    def mismatches(self) -> dict[int, tuple[Number, Number]]:
        """The expected and actual number at each flat index where they differ."""
        if not self.expected or not self.actual:
            return {}
        pairs = dict(enumerate(zip(self.expected.numbers, self.actual.numbers, strict=False)))
        return {index: pairs[index] for index in self.actual.wrong if index in pairs and len(set(pairs[index])) > 1}

    @property
    def differs(self) -> bool:
        """Whether the recorded parts of the two sides differ in presence, text, shape, type or value."""
        if not self.expected or not self.actual:
            return True
        accepts_any_scalar = self.expected.kind == "python" and not self.expected.shape
        return (
            (self.expected.text, self.expected.shape) != (self.actual.text, self.actual.shape)
            or (self.expected.kind != self.actual.kind and not accepts_any_scalar)
            or bool(self.mismatches)
        )

    @property
    def is_truncated(self) -> bool:
        """Whether the record omits some elements of either side."""
        return any(len(side.value.numbers) < side.size for side in self.sides)

    @cached_property
    def max_finite_error(self) -> Fraction:
        """The largest absolute error between finite numbers, or 0. It is exact, so it cannot overflow."""
        return max(self._finite_errors.values(), default=Fraction())

    @cached_property
    def precision(self) -> int:
        """The number of significant digits at which every mismatched pair is visibly different."""
        pairs = [tuple(map(Fraction, self.mismatches[index])) for index in self._finite_errors]
        for digits in _PRECISIONS[:-1]:
            if all(f"{expected:.{digits}g}" != f"{actual:.{digits}g}" for expected, actual in pairs):
                return digits
        return _PRECISIONS[-1]

    @property
    def description(self) -> str:
        """The text, or the type and shape, of each side. It is given once if the sides agree."""
        if len(self.sides) > 1 and self.sides[0].description == self.sides[1].description:
            return self.sides[0].description
        return "; ".join(f"{side.label}: {side.description}" for side in self.sides)

    @property
    def summary(self) -> str:
        """A sentence with the number of mismatches and the largest error. It is empty if there are none."""
        if not self.mismatches:
            return ""
        actual = self.sides[-1]
        recorded_count = len(actual.value.numbers)
        total = f"the first {recorded_count}" if recorded_count < actual.size else recorded_count
        verb = "differs" if len(self.mismatches) == 1 else "differ"
        subject = "The value" if actual.size == 1 else f"{len(self.mismatches)} of {total} elements"
        if not self._finite_errors:
            return f"{subject} {verb}."
        qualifier = "finite" if len(self._finite_errors) < len(self.mismatches) else "absolute"
        return f"{subject} {verb}. The largest {qualifier} error is {self.max_finite_error:.3g}."

    @cached_property
    def excerpts(self) -> tuple[ValueExcerpt, ...]:
        """Each side for a text renderer: all of a small value, or the first rows that contain a mismatch."""
        width = max((len(cell.text) for cells in self._cells.values() for cell in cells), default=1)
        return tuple(self._build_excerpt(side, width) for side in self.sides)

    @cached_property
    def mismatch_map(self) -> tuple[str, ...]:
        """For a large value, lines with `x` for each mismatch and `.` for each match, matrices side by side."""
        if not self.mismatches or self.sides[-1].size <= _MAX_UNABRIDGED_SIZE:
            return ()
        panels = []
        for subscript, rows in self.sides[-1].split_matrices().items():
            segments = (segment for row in rows for segment in _split_range(row, _TEXT_WIDTH))
            markers = ["".join("x" if index in self.mismatches else "." for index in segment) for segment in segments]
            panels.append([subscript, *markers] if subscript else markers)
        width = max(len(line) for panel in panels for line in panel) + 2
        lines = [
            "".join(line.ljust(width) for line in panel_lines).rstrip()
            for panel_row in batched(panels, max(_TEXT_WIDTH // width, 1), strict=False)
            for panel_lines in zip_longest(*panel_row, fillvalue="")
        ]
        return (*lines[:_MAX_MAP_LINES], "(truncated)") if len(lines) > _MAX_MAP_LINES else tuple(lines)

    @cached_property
    def heat_maps(self) -> tuple[tuple[HeatMap, ...], ...]:
        """The matrices of the sides in pairs, those with a mismatch first, up to a fixed number of pairs."""
        pairs = [tuple(filter(None, pair)) for pair in zip_longest(*map(self._build_heat_maps, self.sides))]
        pairs.sort(key=lambda pair: not any(cell.heat_level for row in pair[-1].rows for cell in row))
        return tuple(pairs[:_MAX_HEAT_MAPS])

    @property
    def are_heat_maps_partial(self) -> bool:
        """Whether `heat_maps` omits some elements."""
        return self.is_truncated or any(len(side.split_matrices()) > _MAX_HEAT_MAPS for side in self.sides)

    @cached_property
    def _finite_errors(self) -> dict[int, Fraction]:
        return {
            index: abs(Fraction(actual) - Fraction(expected))
            for index, (expected, actual) in self.mismatches.items()
            if _is_finite(expected) and _is_finite(actual)
        }

    @cached_property
    def _cells(self) -> dict[str, list[NumberCell]]:
        """The formatted numbers of each side, keyed by its label."""
        levels = dict.fromkeys(self.mismatches, MAX_HEAT_LEVEL)
        for index, error in self._finite_errors.items():
            levels[index] = math.ceil(MAX_HEAT_LEVEL * error / self.max_finite_error)
        return {
            side.label: [
                NumberCell(format_number(number, self.precision), levels.get(index, 0))
                for index, number in enumerate(side.value.numbers)
            ]
            for side in self.sides
        }

    def _build_excerpt(self, side: ValueSide, cell_width: int) -> ValueExcerpt:
        column_count = min(max(_TEXT_WIDTH // (cell_width + 2), 1), _MAX_EXCERPT_COLUMNS)
        segments = [segment for row in side.split_rows() for segment in _split_range(row, column_count)]
        needs_subscripts = len(segments) > 1 and (len(side.shape) > 2 or side.shape[-1] > column_count)
        if side.size > _MAX_UNABRIDGED_SIZE:
            mismatched_segments = [segment for segment in segments if not self.mismatches.keys().isdisjoint(segment)]
            segments = (mismatched_segments or segments)[:_EXCERPT_ROW_COUNT]
            needs_subscripts = True
        rows = tuple(
            NumberRow(
                _format_row_subscript(segment.start, side.shape) if needs_subscripts else "",
                tuple(self._cells[side.label][segment.start : segment.stop]),
            )
            for segment in segments
        )
        omitted_count = max(side.size - sum(map(len, segments)), 0)
        return ValueExcerpt(
            f"{side.label} {self.path}", side.description, side.is_actual, rows, cell_width, omitted_count
        )

    def _build_heat_maps(self, side: ValueSide) -> list[HeatMap]:
        cells = self._cells[side.label]
        return [
            HeatMap(
                f"{side.label} {subscript}".strip(),
                side.is_actual,
                tuple(tuple(cells[row.start : row.stop]) for row in rows),
            )
            for subscript, rows in side.split_matrices().items()
        ]


def format_number(number: Number, precision: int) -> str:
    """Format a float to `precision` significant digits, and an integer exactly. A string is returned unchanged."""
    if isinstance(number, str):
        return number
    if isinstance(number, int) or (number.is_integer() and abs(number) < _MAX_PLAIN_INTEGER):
        return str(Decimal(int(number)))  # str(int) raises above sys.get_int_max_str_digits()
    return f"{number:.{precision}g}"


def _is_finite(number: Number) -> bool:
    return isinstance(number, int) or (isinstance(number, float) and math.isfinite(number))


def _split_range(indices: range, length: int) -> list[range]:
    return [indices[start : start + length] for start in range(0, len(indices), length)]


def _unravel_index(flat_index: int, shape: tuple[int, ...]) -> list[int]:
    return [flat_index // math.prod(shape[axis + 1 :]) % size for axis, size in enumerate(shape)]


def _format_row_subscript(flat_index: int, shape: tuple[int, ...]) -> str:
    *leading_index, column = _unravel_index(flat_index, shape)
    return f"[{', '.join([*map(str, leading_index), f'{column}:' if column else ':'])}]"
