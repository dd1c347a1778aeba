"""Source code, and sandbox doubles, that the tests of loading share. The solutions are for dense-layer."""

import json
from pathlib import Path

HEADER = 'def dense_layer(x, weight, bias, activation="identity"):\n'
BODY = """    z = x @ weight.T + bias
    return z if activation == "identity" else getattr(torch, activation)(z)
"""
CORRECT = f"import torch\n\n{HEADER}{BODY}"
MISSING_BIAS = CORRECT.replace(" + bias", "")
NEEDS_SCALE = CORRECT.replace("+ bias", "+ bias * SCALE")  # correct if SCALE is 1


def insert_statement(statement, source=CORRECT):
    """Return `source` with `statement` as line 4, the first line of the function's body."""
    return source.replace(HEADER, f"{HEADER}    {statement}\n")


def build_notebook(*cells):
    """Return the JSON of a notebook with one Markdown cell and then the given code cells."""
    entries = [
        {"cell_type": "code", "source": cell.splitlines(keepends=True), "outputs": [float("nan")]} for cell in cells
    ]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# It's homework"}, *entries], "nbformat": 4})


def write_files(directory: Path, files):
    """Write `files`, a mapping of relative paths to text, and return the path of the first."""
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    return directory / next(iter(files))


class CountingSandbox:
    """Delegates to a real sandbox, and counts the runners that it starts."""

    def __init__(self, sandbox):
        self.name = sandbox.name
        self.runner_count = 0
        self._sandbox = sandbox

    def start_runner(self, modules, limits):
        self.runner_count += 1
        return self._sandbox.start_runner(modules, limits)
