"""Detecting a download's format, and adding an LMS."""

import ast
import runpy

import pytest

from judge.course.lms import registry
from tests.support.classwork import CORRECT_SOLUTION, DENSE_SOLUTION, HOMEWORK, MISSING_EPSILON, build_zip

NEW_ADAPTER_MODULE = """
import re

from judge.course.lms.base import GradeColumn, LmsAdapter
from judge.course.lms.file_names import match_entries
from judge.course.students.model import Student
from judge.course.uploads.model import Download, Upload


class AcmeAdapter(LmsAdapter):
    name = "acme"
    display_name = "Acme"
    export_name = "class list"

    def read_download(self, source):
        entries, skipped_names = match_entries(source, re.compile(r"acme~(?P<login>\\w+)~(?P<file>.+)"))
        uploads = [Upload(Student(e.match["login"]), e.files, feedback_name=f"to~{e.match['login']}") for e in entries]
        return Download(uploads, skipped_names) if uploads else None

    def recognizes_roster(self, table):
        return "acmepoints" in table.titles

    def list_grade_columns(self, export):
        return [GradeColumn("Acme points", "", 50, 1)]

    def format_gradebook(self, export, column, rows):
        return [["Username", column.heading], *([row.student.login, row.grade] for row in rows)]
"""


def test_new_lms_needs_one_module_and_one_line(grade_with_stub, tmp_path, monkeypatch, root):
    (tmp_path / "acme_adapter.py").write_text(NEW_ADAPTER_MODULE)
    monkeypatch.syspath_prepend(tmp_path)
    source = (root / "judge/course/lms/registry.py").read_text()
    opening = "_ADAPTER_CLASSES = (\n"
    (tmp_path / "edited_registry.py").write_text(source.replace(opening, f'{opening}"acme_adapter:AcmeAdapter",\n'))
    monkeypatch.setattr(registry, "ADAPTERS", runpy.run_path(str(tmp_path / "edited_registry.py"))["ADAPTERS"])

    files = {"acme~ana~hw.py": CORRECT_SOLUTION, "acme~ben~hw.py": MISSING_EPSILON}
    run = grade_with_stub(files, assignment=HOMEWORK, roster="Username,Acme points\nana,\nben,\n")
    assert run.read_csv("gradebook.csv") == [["Username", "Acme points"], ["ana", "50"], ["ben", "40"]]
    assert "8 of 10" in run.read_feedback_zip()["to~ben"]


def test_no_module_but_its_adapter_has_an_lms_name_as_a_value(root):
    names = {name for name, adapter in registry.ADAPTERS.items() if adapter.has_gradebook} | {"nbgrader", "github"}
    occurrences = {
        (path.stem, node.value)
        for package in ("course", "cli", "server")
        for path in (root / "judge" / package).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and node.value in names
    }
    assert occurrences == {(name, name) for name in names}


def test_plain_names_with_numbers_are_not_detected_as_canvas(grade_with_stub):
    run = grade_with_stub({"ana_2027_1_hw.py": CORRECT_SOLUTION, "ben_2027_1_hw.py": MISSING_EPSILON})
    assert run.totals == {"ana_2027_1_hw": 1, "ben_2027_1_hw": 0.8}


def test_format_option_overrides_detection(grade_with_stub):
    files = {"ana_1_2_hw.py": CORRECT_SOLUTION, "ben_3_4_hw.py": MISSING_EPSILON}
    assert list(grade_with_stub(files).totals) == ["1", "3"]
    assert list(grade_with_stub(files, "--format", "Plain").totals) == ["ana_1_2_hw", "ben_3_4_hw"]
    assert "format moodle" in grade_with_stub(files, "--format", "moodle", exit_status=2).output
    assert "Did you mean 'canvas'" in grade_with_stub(files, "--format", "canvass", exit_status=2).output


@pytest.mark.parametrize(
    "names",
    [
        ["x/timestamp.txt"],
        ["submitted/a/b/notes.pdf", "submitted/a/b/timestamp.txt"],
        [f"A_{number}_assignsubmission_file/notes.pdf" for number in range(9)],
    ],
)
def test_one_students_files_cannot_change_the_detected_format(grade_with_stub, names):
    files = {f"{login}/hw.py": CORRECT_SOLUTION for login in ("ana", "ben", "wei")}
    assert grade_with_stub(files | {f"ana/{name}": "" for name in names}).totals == {"ana": 1, "ben": 1, "wei": 1}


def test_download_of_another_assignment_is_rejected(grade_with_stub):
    files = {f"s{number}.py": DENSE_SOLUTION for number in range(5)}
    assert "another assignment" in grade_with_stub(files, exit_status=2).output


def test_directory_of_whole_downloads_is_rejected(grade_with_stub):
    section = build_zip({"ruizana_4101_1001_hw1.py": CORRECT_SOLUTION, "okaforben_4102_1003_hw1.py": CORRECT_SOLUTION})
    assert "whole downloads" in grade_with_stub({"monday.zip": section, "friday.zip": section}, exit_status=2).output
