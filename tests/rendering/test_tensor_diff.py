import math
import random
import struct
from decimal import Decimal

import pytest

from judge.rendering.tensor_diff import FieldComparison
from judge.results.model import OutputValue
from tests.rendering.records import build_value_pair

MAX_FLOAT = 1.7976931348623157e308


def build_comparison(expected_numbers, actual_numbers, shape=None):
    return FieldComparison("result", *build_value_pair(expected_numbers, actual_numbers, shape))


def list_cells(heat_map):
    return [(cell.text, cell.heat_level) for row in heat_map.rows for cell in row]


def test_heat_level_grows_with_the_error():
    [(_, actual)] = build_comparison((1, 1, 1, 1), (1, 1.1, 2, "nan"), (2, 2)).heat_maps
    assert list_cells(actual) == [("1", 0), ("1.1", 1), ("2", 5), ("nan", 5)]


@pytest.mark.parametrize(
    ("expected", "actual", "expected_texts"),
    [
        (1.0, 1.0000001, ["1", "1.0000001"]),
        (1000000.0, 1000000.1, ["1000000", "1000000.1"]),
        (7978856.0, 1.0, ["7978856", "1"]),
        (2**62, 2**62 + 1, ["4611686018427387904", "4611686018427387905"]),
        (0.0, 5e-324, ["0", "4.94066e-324"]),
        (-MAX_FLOAT, MAX_FLOAT, ["-1.79769e+308", "1.79769e+308"]),
    ],
)
def test_precision_is_the_lowest_that_shows_the_difference(expected, actual, expected_texts):
    comparison = build_comparison([expected], [actual], ())
    assert [excerpt.rows[0].cells[0].text for excerpt in comparison.excerpts] == expected_texts


def test_marked_numbers_always_differ_in_their_digits():
    generator = random.Random(0)
    for _ in range(500):
        (any_float,) = struct.unpack("d", generator.randbytes(8))
        expected = [any_float if math.isfinite(any_float) else 1.0, float(10 ** generator.randrange(18)), 0.1]
        actual = [
            generator.choice([math.nextafter(number, 0), number * (1 - 10 ** -generator.uniform(1, 15))])
            for number in expected
        ]
        comparison = build_comparison(expected, actual)
        [heat_maps] = comparison.heat_maps
        assert comparison.mismatches
        for (expected_text, _), (actual_text, heat_level) in zip(*map(list_cells, heat_maps), strict=True):
            assert not heat_level or Decimal(expected_text) != Decimal(actual_text)


def test_equal_numbers_and_invalid_indices_are_not_marked():
    value = OutputValue("result", "", "int64", (2,), (2.0**60, "nan"), wrong=(-1, 0, 1, 2))
    assert FieldComparison("result", value, value).mismatches == {}


def test_error_beyond_the_float_range_is_exact():
    assert build_comparison([-MAX_FLOAT], [MAX_FLOAT]).max_finite_error == 2 * int(MAX_FLOAT)


def test_heat_maps_with_mismatches_come_first():
    comparison = build_comparison([0] * 12, [0] * 11 + [1], (3, 4, 1, 1))
    assert [heat_map.caption for heat_map in comparison.heat_maps[0]] == ["expected [2, 3]", "actual [2, 3]"]
    assert comparison.are_heat_maps_partial


def test_each_side_keeps_its_own_shape():
    row, column = (OutputValue("result", "", "float64", shape, (1.0, 2.0)) for shape in [(1, 2), (2, 1)])
    comparison = FieldComparison("result", row, column)
    assert comparison.differs
    assert [len(heat_map.rows) for heat_map in comparison.heat_maps[0]] == [1, 2]


def test_large_value_shows_mismatched_rows_and_a_map():
    actual = [0] * 40
    actual[19] = actual[20] = 1
    comparison = build_comparison([0] * 40, actual, (2, 2, 10))
    for excerpt in comparison.excerpts:
        assert ([row.subscript for row in excerpt.rows], excerpt.omitted_count) == (["[0, 1, 8:]", "[1, 0, :]"], 30)
    assert [line.split() for line in comparison.mismatch_map] == [
        ["[0]", "[1]"],
        ["..........", "x........."],
        [".........x", ".........."],
    ]


def test_long_row_is_split_to_fit_a_terminal():
    comparison = build_comparison([1 / 3] * 200, [1 / 3 + 1e-16] * 200)
    assert max(map(len, comparison.mismatch_map)) <= 72
    assert all(
        len(row.cells) * (excerpt.cell_width + 2) <= 72 for excerpt in comparison.excerpts for row in excerpt.rows
    )


@pytest.mark.parametrize(
    ("expected_kind", "actual_kind", "shape", "differs"),
    [("float64", "float32", (), True), ("python", "int64", (), False), ("python", "int64", (1,), True)],
)
def test_any_scalar_type_matches_a_python_number(expected_kind, actual_kind, shape, differs):
    expected, actual = (OutputValue("result", "", kind, shape, (1,)) for kind in (expected_kind, actual_kind))
    assert FieldComparison("result", expected, actual).differs == differs
