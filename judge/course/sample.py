"""Writes a synthetic class to try `judge grade` on: `python -m judge.course.sample DIRECTORY [STUDENTS]`."""

import json
import random
from pathlib import Path

import click

from judge.course.csv_writer import encode_csv
from judge.util.files import create_zip

ASSIGNMENT = """\
title = "Synthetic homework"
timezone = "America/New_York"
due = "2027-01-31 23:59"

[problems]
composite-layer = 6
dense-layer = 4

[late]
flat = "10%"
"""

_SOLUTION = '''\
"""Synthetic: generated, not a student's work."""

import torch
import torch.nn.functional as F


def composite_layer(x, bn_gamma, bn_beta, bn_mean, bn_var, conv_weight, eps=1e-5):
    shape = (1, -1, 1, 1)
    {h} = (x - bn_mean.view(shape)) / torch.sqrt(bn_var.view(shape){eps})
    {h} = {h} * bn_gamma.view(shape) + bn_beta.view(shape)
    return F.conv2d({h}.relu(), conv_weight{padding}){tail}


def dense_layer(x, weight, bias, activation="identity"):
    {h} = x @ weight.T{bias}
    return {h} if activation == "identity" else getattr(torch, activation)({h})
'''
_CORRECT_FRAGMENTS = {"eps": " + eps", "padding": ", padding=1", "tail": "", "bias": " + bias"}
_MISTAKES = (
    *[{"eps": ""}] * 3,
    {"eps": " + 1e-5"},
    {"padding": ""},
    {"tail": ".relu()"},
    {"tail": " / 9"},
    {"bias": ""},
)
_MISTAKE_PROBABILITY = 0.55


def write_sample(directory: Path, student_count: int = 30) -> None:
    """Write a Canvas download, a gradebook export and an assignment file. `student_count` is also the seed."""
    generator = random.Random(student_count)
    directory.mkdir(parents=True)
    (directory / "homework.toml").write_text(ASSIGNMENT, encoding="utf-8")
    rows = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Synthetic homework (9001)"],
        ["    Points Possible", "", "", "", "", "10"],
    ]
    files = {}
    for number in range(1, student_count + 1):
        rows.append([f"Synthetic, Student {number}", str(4000 + number), f"{number:07}", f"s{number}", "A", ""])
        mistake = generator.choice(_MISTAKES) if generator.random() < _MISTAKE_PROBABILITY else {}
        code = _SOLUTION.format(h=f"h{number}", **_CORRECT_FRAGMENTS | mistake)
        notebook = json.dumps({"cells": [{"cell_type": "code", "source": code}], "nbformat": 4})
        late_flag = "_LATE" if number % 9 == 0 else ""
        stem = f"syntheticstudent{number}{late_flag}_{4000 + number}_{880000 + number}_hw"
        if number % 30 == 11:  # submits nothing
            continue
        if number % 30 == 7:  # submits a truncated notebook
            notebook = notebook[:200]
        name, content = (f"{stem}.ipynb", notebook) if number % 2 else (f"{stem}.py", code)
        files[name] = content.encode()
    (directory / "submissions.zip").write_bytes(create_zip(files))
    (directory / "gradebook-export.csv").write_bytes(encode_csv(rows))


@click.command()
@click.argument("directory", type=click.Path(path_type=Path))
@click.argument("student_count", metavar="[STUDENTS]", type=click.IntRange(1, 100_000), default=30)
def main(directory: Path, student_count: int) -> None:
    """Write a synthetic class into DIRECTORY, which must not exist."""
    try:
        write_sample(directory, student_count)
    except OSError as error:
        raise click.ClickException(f"{directory}: {error.strerror}.") from None


if __name__ == "__main__":
    main()
