"""Rosters, as people save them."""

import csv
import io

import openpyxl
import pytest

from judge.course.lms.registry import read_roster
from judge.course.students.model import Student
from judge.errors import UsageError
from tests.support.classwork import CANVAS_EXPORT, build_zip

HEADER = CANVAS_EXPORT.partition("\n")[0]
SEMICOLON_EXPORT = CANVAS_EXPORT.replace(", ", "~").replace(",", ";").replace("~", ", ").replace(".5", ",5")


def build_workbook(*sheets):
    workbook, stream = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
    workbook.save(stream)
    return stream.getvalue()


SAVED_FORMS = {
    "semicolons": SEMICOLON_EXPORT.encode(),
    "cp1252": b"sep=;\r\n" + SEMICOLON_EXPORT.replace("\n", "\r\n").encode("cp1252"),
    "byte-order-mark": CANVAS_EXPORT.encode("utf-8-sig"),
    "utf-16-tabs": SEMICOLON_EXPORT.replace(";", "\t").encode("utf-16"),
    "title": f"Deep Learning, spring term\n\n{CANVAS_EXPORT},,,\n\n".encode(),
    "uppercase": CANVAS_EXPORT.replace(HEADER, HEADER.upper()).encode(),
    "empty-columns": CANVAS_EXPORT.replace("\n", ",,\r").encode(),
    "reversed": "\n".join(";".join(line.split(";")[::-1]) for line in SEMICOLON_EXPORT.splitlines()).encode(),
    "xlsx": build_workbook([["Notes"]], [["Spring term"], [], *csv.reader(CANVAS_EXPORT.splitlines())]),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_every_saved_form_gives_the_same_students(form):
    roster = read_roster(SAVED_FORMS[form])
    assert (roster.lms, roster.students) == ("canvas", read_roster(CANVAS_EXPORT.encode()).students)
    assert roster.students[3] == Student("4104", "Müller, Zoë", "zmuller", "", "0012348")


def test_numeric_workbook_cells_are_read_as_ids():
    roster = read_roster(build_workbook([["ID", "Name"], [123456789012, "Ana"], [7.0, "Ben"]]))
    assert roster.students == (Student("123456789012", "Ana"), Student("7", "Ben"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"ana\nben\n", "no header row"),
        (b"id,name\n", "no students"),
        (b"id,name\n1,Ana\n01,Ben\n", r"line 3 .* Ana \(1\) and Ben \(01\)"),
        (b"name,section\nWei Chen,A\nWei Chen,B\n", "line 3 .* Wei Chen"),
        (b"id,name\n1.23E+11,Ana\n", "rounded"),
        (b"name,id\nRuiz, Ana,1\n", "line 2 has more cells"),
        (b'id,name\n1,"Ana\n2,Ben\n', "quotation mark"),
        (build_zip({"xl/workbook.xml": ""}), "not an intact .xlsx"),
        (b"\xd0\xcf\x11\xe0", "Save it as CSV"),
        ("id,name\n1,Анна Петрова\n2,Иван Смирнов\n".encode("cp1251"), "Save it as UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_roster_raises_with_the_cause(content, cause):
    with pytest.raises(UsageError, match=cause):
        read_roster(content)


def test_workbook_past_the_size_limit_is_rejected(monkeypatch):
    monkeypatch.setattr("judge.course.students.table.MAX_WORKBOOK_BYTES", 1000)
    with pytest.raises(UsageError, match="decompressed"):
        read_roster(SAVED_FORMS["xlsx"])
