"""Model-written solutions with known scores, and helpers that build downloads and read output directories."""

import csv
import io
import json
import zipfile

CORRECT_SOLUTION = """import torch
import torch.nn.functional as F

def composite_layer(x, bn_gamma, bn_beta, bn_mean, bn_var, conv_weight, eps=1e-5):
    g, b, m, v = (vector[:, None, None] for vector in (bn_gamma, bn_beta, bn_mean, bn_var))
    return F.conv2d(torch.relu(g * (x - m) / torch.sqrt(v + eps) + b), conv_weight, padding=1)
"""
MISSING_EPSILON = CORRECT_SOLUTION.replace("v + eps", "v")  # earns 0.8
HALVED_OUTPUT = CORRECT_SOLUTION.replace("padding=1)", "padding=1) / 2")  # no pitfall fits
CRASHING_SOLUTION = CORRECT_SOLUTION.replace("torch.relu", "torch.rellu")
DENSE_SOLUTION = """import torch

def dense_layer(x, weight, bias, activation="identity"):
    z = x @ weight.T + bias
    return z if activation == "identity" else getattr(torch, activation)(z)
"""

HOMEWORK = """title = "HW1"
timezone = "America/New_York"
due = "2027-01-04 23:59"
[problems]
composite-layer = 10
[late]
flat = 0.1
per_day = 0.1
"""
CANVAS_EXPORT = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (8001),HW1 (9001),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5,10,(read only)
"Ruiz, Ana",4101,0012345,aruiz,DL-01,4.5,,90
"Okafor, Ben",4102,0012346,bokafor,DL-01,5,,100
"Chen, Wei",4103,0012347,wchen,DL-01,3,7.5,60
"Müller, Zoë",4104,0012348,zmuller,DL-02,3,,60
"""
WORKSHEET = """Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 55012","Ana Ruiz",aruiz@example.edu,Submitted,,10.00,Yes,"Monday, 4 January 2027, 9:26 PM",-,"- good"
"Participant 55013","Ben Okafor",ben@example.edu,Submitted,,10.00,Yes,"Tuesday, 5 January 2027, 12:31 AM",-,""
"Participant 55014","Wei Chen",wei@example.edu,"No submission",,10.00,Yes,-,-,""
"""


def build_notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells], "nbformat": 4})


def build_zip(files, compression=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def write_files(directory, files):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content if isinstance(content, bytes) else content.encode())


class GradeRun:
    """The output directory of a run of `judge grade`, and what the command printed."""

    def __init__(self, output_directory, output=""):
        self.output_directory, self.output = output_directory, output

    def read_csv(self, name):
        return list(csv.reader((self.output_directory / name).read_text(encoding="utf-8").splitlines(keepends=True)))

    def read_feedback_zip(self):
        with zipfile.ZipFile(self.output_directory / "feedback.zip") as archive:
            return {name: archive.read(name).decode(errors="replace") for name in archive.namelist()}

    @property
    def has_gradebook(self):
        return (self.output_directory / "gradebook.csv").exists()

    @property
    def rows(self):
        """The rows of grades.csv, by student id."""
        header, *rows = self.read_csv("grades.csv")
        rows_by_id = {row[0]: dict(zip(header, row, strict=True)) for row in rows}
        assert len(rows_by_id) == len(rows)
        return rows_by_id

    @property
    def totals(self):
        """Each student's total, or their status if they have none."""
        return {key: float(row["total"]) if row["total"] else row["status"] for key, row in self.rows.items()}

    @property
    def records(self):
        return [json.loads(line) for line in (self.output_directory / "results.jsonl").read_bytes().splitlines()]
