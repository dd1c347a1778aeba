"""Reads a marimo notebook: a Python file in which each cell is a decorated function."""

import graphlib
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from judge.protocol.messages import Cell
from judge.submission.scanning import mask_multiline_strings

_APP = re.compile(r"^app = (?:marimo|mo)\.App\(", re.MULTILINE)
_BLOCK_START = re.compile(r"^(?:@app\.|with app\.setup\b|app\._unparsable_cell|if __name__)", re.MULTILINE)
_CELL_HEADER = re.compile(r"^(?:async )?def \w+\((?P<parameters>[^()]*+)\).*\n", re.MULTILINE)
_RETURN = re.compile(r"^    return\b", re.MULTILINE)
_INDENT = re.compile(r"^    ", re.MULTILINE)
_LOCAL_DEFINITION = re.compile(r"^(?:def |class )?(_[a-zA-Z]\w*)", re.MULTILINE)
_LOCAL_NAME = re.compile(r"(?<![\w.])_[a-zA-Z]\w*")


class _MarimoCell(NamedTuple):
    """A cell, with the names that it takes from other cells and the names that it gives them."""

    cell: Cell
    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()


def is_marimo_notebook(text: str) -> bool:
    """Return whether `text` creates a marimo application."""
    return ".App(" in text and bool(_APP.search(mask_multiline_strings(text)))


def read_marimo_cells(text: str, label: str) -> list[Cell]:
    """Return the cells' code as top-level code, in the dependency order in which marimo runs it."""
    marimo_cells = list(_split_cells(text, label))
    producers = {name: index for index, marimo_cell in enumerate(marimo_cells) for name in marimo_cell.outputs}
    graph = graphlib.TopologicalSorter[int]()
    for index in range(len(marimo_cells)):
        graph.add(index)
    for index, marimo_cell in enumerate(marimo_cells):
        graph.add(index, *(producers[name] for name in marimo_cell.inputs if name in producers))
    try:
        order = list(graph.static_order())
    except graphlib.CycleError:
        order = list(range(len(marimo_cells)))
    return _rename_local_names([marimo_cells[index].cell for index in order])


def _split_cells(text: str, label: str) -> Iterator[_MarimoCell]:
    masked_text = mask_multiline_strings(text)
    starts = [match.start() for match in _BLOCK_START.finditer(masked_text)]
    line_offset = text.count("\n", 0, starts[0]) if starts else 0
    for start, end in itertools.pairwise([*starts, len(text)]):
        block, masked_block = text[start:end], masked_text[start:end]
        body = block.partition("\n")[2]
        if block.startswith("with "):
            yield _MarimoCell(Cell(label, _INDENT.sub("", body), line_offset=line_offset + 1))
        elif block.startswith(("@app.function", "@app.class_definition")):
            names = re.findall(r"^(?:def|class) (\w+)", masked_block, re.MULTILINE)
            yield _MarimoCell(Cell(label, body, line_offset=line_offset + 1), outputs=tuple(names))
        elif block.startswith("@app.cell") and (header := _CELL_HEADER.search(masked_block)):
            return_match = _RETURN.search(masked_block, header.end())
            body_end = return_match.start() if return_match else len(block)
            cell = Cell(
                label,
                _INDENT.sub("", block[header.end() : body_end]),
                line_offset=line_offset + block.count("\n", 0, header.end()),
                is_inactive="disabled=True" in block[: header.start()],
            )
            inputs, outputs = re.findall(r"\w+", header["parameters"]), re.findall(r"\w+", block[body_end:])
            yield _MarimoCell(cell, tuple(inputs), tuple(outputs))
        line_offset += block.count("\n")


def _rename_local_names(cells: list[Cell]) -> list[Cell]:
    """Add a suffix to each underscore name that several cells define, because marimo scopes it to one cell."""
    counts = Counter(name for cell in cells for name in set(_LOCAL_DEFINITION.findall(cell.text)))

    def rename(cell: Cell, index: int) -> Cell:
        text = _LOCAL_NAME.sub(lambda name: f"{name[0]}_{index}" if counts[name[0]] > 1 else name[0], cell.text)
        return replace(cell, text=text)

    return [rename(cell, index) for index, cell in enumerate(cells)]
