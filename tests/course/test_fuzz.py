"""Mutated downloads, rosters and assignments give data or a `UsageError`. JUDGE_FUZZ_SECONDS lengthens each test."""

import contextlib
import csv
import io
import json
import os
import shutil
import tempfile
import tomllib
import tracemalloc
import zipfile
from datetime import UTC, datetime

import pytest

from judge import UsageError
from judge.course.assignment.parser import parse_assignment
from judge.course.grades.model import GradeStatus, JudgedAttempt, StudentGrade
from judge.course.grades.policy import GradingPolicy
from judge.course.lms.gradebook import build_gradebook
from judge.course.lms.registry import ADAPTERS, load_roster, open_download, read_roster
from judge.course.output.directory import build_output_files
from judge.course.students.model import Student, normalize_identifier
from judge.course.uploads.class_loader import load_class
from judge.problem.problem_set import ProblemSet
from tests.support.attempts import build_result
from tests.support.class_generator import StubJudge
from tests.support.classwork import (
    CANVAS_EXPORT,
    CORRECT_SOLUTION,
    HOMEWORK,
    MISSING_EPSILON,
    WORKSHEET,
    build_notebook,
    build_zip,
)
from tests.support.fuzzing import EDGE_CASE_VALUES, iterate_fuzz_cases, mutate_bytes, mutate_tree

PROBLEM_SET = ProblemSet()
ASSIGNMENT = parse_assignment(HOMEWORK, PROBLEM_SET)
NESTED_ZIP = build_zip({"hw/hw1.py": CORRECT_SOLUTION, "hw/old.zip": build_zip({"../hw1.py": MISSING_EPSILON})})
GRADESCOPE_METADATA = """submission_1:
  :submitters:
  - &ana {":name": Ana Ruiz, ":sid": '0012345', ":email": aruiz@example.edu}
  :created_at: 2027-01-05 04:59:30.861687000 Z
submission_2:
  :submitters: [*ana, {":name": Ben Okafor}]
  :created_at: 2027-01-06 17:34:00 -08:00
"""
DOWNLOADS = {
    "canvas": {
        "ruizana_4101_880123_hw1.py": CORRECT_SOLUTION,
        "ruizana_4101_880124_hw1-1.zip": NESTED_ZIP,
        "team_1_4102_880377_hw1-1.ipynb": build_notebook(MISSING_EPSILON),
        "chenwei_LATE_4103_text.html": "<p>I could not upload it.</p>",
    },
    "moodle": {
        "Ana Ruiz_55012_assignsubmission_file_/hw1.py": CORRECT_SOLUTION,
        "Participant_55013_assignsubmission_file_hw1.zip": NESTED_ZIP,
    },
    "gradescope": {
        "export/submission_metadata.yml": GRADESCOPE_METADATA,
        "export/submission_1/hw1.py": CORRECT_SOLUTION,
        "export/submission_2/hw1.ipynb": build_notebook(MISSING_EPSILON),
    },
    "blackboard": {
        "HW_1_aruiz_attempt_2027-01-04-21-26-05_hw1.py": CORRECT_SOLUTION,
        "HW_1_aruiz_attempt_2027-01-04-21-26-05.txt": "Name: Ana Ruiz (aruiz)\nAssignment: HW_1\n",
        "HW_1_b_okafor_attempt_2027-01-05-00-00-05_hw1.zip": NESTED_ZIP,
    },
    "brightspace": {
        "397063-2557369 - Ana Ruiz - Jan 4, 2027 926 PM/hw1.py": CORRECT_SOLUTION,
        "12345-2557369 - Ben Okafor - Jan 5, 2027 1201 AM - hw1.py": MISSING_EPSILON,
        "index.html": "<html></html>",
    },
    "nbgrader": {
        "submitted/aruiz/hw1/hw1.ipynb": build_notebook(CORRECT_SOLUTION),
        "submitted/aruiz/hw1/timestamp.txt": "2027-01-05 04:26:05.000000 America/New_York",
        "submitted/ben/hw1/hw1.ipynb": build_notebook(MISSING_EPSILON),
    },
    "github": {"hw1-submissions/hw1-aruiz/hw1.py": CORRECT_SOLUTION, "hw1-submissions/hw1-ben/.git/HEAD": ""},
    "plain": {
        "aruiz.py": CORRECT_SOLUTION,
        "ben/hw1.py": "from layers import *",
        "ben/layers.py": MISSING_EPSILON,
        "wchen.zip": NESTED_ZIP,
    },
}
JSON_RECORDS = [{"id": key, "problem": "composite-layer", "source": CORRECT_SOLUTION} for key in ("aruiz", 4102)]
ROSTERS = {
    "canvas": CANVAS_EXPORT,
    "moodle": WORKSHEET.replace("ben@example.edu,Submitted", "ben@example.edu,Submitted - 32 mins late"),
    "moodle in German": "ID,Vollständiger Name,Gruppe,Bewertung,Bestwertung,Geändert (Abgabe),Geändert (Bewertung)\n"
    'Teilnehmer/in55012,Ana Ruiz,Team A,,"10,00","Montag, 4. Januar 2027, 21:26",-\n',
    "blackboard": "Last Name,First Name,Username,Student ID,Last Access,HW1 [Total Pts: 10 Score] |660463\n"
    "Ruiz,Ana,aruiz,0012345,,\nOkafor,Ben,b_okafor,0012346,,7\n",
    "brightspace": "OrgDefinedId,Username,Last Name,First Name,HW1 Points Grade <Numeric MaxPoints:10>,"
    "End-of-Line Indicator\n#0012345,#aruiz,Ruiz,Ana,,#\n#0012346,#ben,Okafor,Ben,,#\n",
    "plain": "Deep learning\n\nStudent ID,Name,Email\n4101,Ana Ruiz,aruiz@example.edu\n0099,Ben Okafor,\n",
}
EDGE_CASE_STRINGS = [
    *map(str, EDGE_CASE_VALUES),
    *("..", "../../escaped", "/", "²", "٣", "ß", "\u202e", "\x1b[2J", "=1+1", "1e-320", "999999999", "9" * 5000),
    *("0001-01-01 00:00 +23:59", "8999-12-31 23:59", "2027-01-04 12:00 +99:00", "2027-03-14 02:30", "9999 days late"),
]


def mutate_text(generator, text):
    if generator.random() < 0.3:
        return generator.choice(EDGE_CASE_STRINGS)
    return mutate_bytes(generator, text.encode()).decode(errors="replace")


def mutate_leaf(generator, tree):
    """Return `tree` with one key or one scalar replaced."""
    if isinstance(tree, dict) and tree:
        chosen_key = generator.choice(list(tree))
        if generator.random() < 0.2:
            return {mutate_text(generator, key) if key == chosen_key else key: value for key, value in tree.items()}
        return {**tree, chosen_key: mutate_leaf(generator, tree[chosen_key])}
    if isinstance(tree, list) and tree:
        index = generator.randrange(len(tree))
        return [*tree[:index], mutate_leaf(generator, tree[index]), *tree[index + 1 :]]
    return generator.choice((mutate_text(generator, str(tree)), 0, 1, 5e-324, 999_999_999))


def mutate_list(generator, tree):
    for _ in range(generator.choice((0, 1, 1, 2, 5))):
        tree = generator.choice((mutate_tree, mutate_leaf, mutate_leaf))(generator, tree)
    return tree if isinstance(tree, list) else [tree]


def encode_randomly(generator, text):
    content = text.encode(generator.choice(("utf-8", "utf-8", "utf-8-sig", "utf-16", "cp1252")), "replace")
    return mutate_bytes(generator, content) if generator.random() < 0.4 else content


def mutate_roster(generator, text):
    rows, stream = mutate_list(generator, list(csv.reader(io.StringIO(text)))), io.StringIO()
    csv.writer(stream, delimiter=generator.choice(",,;\t")).writerows(
        row if isinstance(row, list) else [row] for row in rows
    )
    return encode_randomly(generator, stream.getvalue())


def mutate_files(generator, files):
    files = {name: content if isinstance(content, bytes) else content.encode() for name, content in files.items()}
    for _ in range(generator.choice((0, 1, 1, 2, 5))):
        name = generator.choice(list(files))
        if generator.random() < 0.4:
            files[name] = mutate_bytes(generator, files[name])
        else:
            files[mutate_text(generator, name) or name] = generator.choice((files.get, files.pop, files.pop))(name)
    return files


def write_mutated_download(generator, directory, lms_name):
    """Write the download of `lms_name` in `directory`, as JSON Lines, a zip or a directory, and return its path."""
    if lms_name == "jsonl":
        text = "\n".join(json.dumps(record, default=repr) for record in mutate_list(generator, JSON_RECORDS))
        (directory / "class.jsonl").write_bytes(encode_randomly(generator, text))
        return directory / "class.jsonl"
    files = mutate_files(generator, DOWNLOADS[lms_name])
    if generator.random() < 0.6:
        files = {name[:10_000].lstrip("\0") or "_": content for name, content in files.items()}
        content = build_zip(files, generator.choice((zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)))
        (directory / "class.zip").write_bytes(mutate_bytes(generator, content) if generator.random() < 0.3 else content)
        return directory / "class.zip"
    (directory / "class").mkdir()
    for name, content in files.items():
        parts = [part for part in name.replace("\ufffd", os.fsdecode(b"\xff")).split("/") if part != ".."]
        path = directory.joinpath("class", *parts[:20])
        with contextlib.suppress(OSError, ValueError):  # not a valid path
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    return directory / "class"


def assert_outputs_are_safe(loaded_class):
    """Grade `loaded_class` with a stub, and assert that ids are unique and no output name leaves its directory."""
    attempts = [
        attempt.with_result(StubJudge().submit(loaded_class.submissions[attempt.id], attempt.problem))
        for attempt in loaded_class.attempts
    ]
    student_ids = [student.id for student in loaded_class.students]
    assert len(set(student_ids) - {""}) == len(student_ids)
    files, _ = build_output_files(loaded_class, loaded_class.policy.compute_grades(loaded_class.students, attempts))
    names = [
        *files,
        *(zipfile.ZipFile(io.BytesIO(files["feedback.zip"])).namelist() if "feedback.zip" in files else ()),
    ]
    assert not any(name.startswith("/") or ".." in name.split("/") for name in names)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_mutated_download_is_read_or_rejected_and_nothing_is_written(tmp_path, monkeypatch):
    directory = tmp_path.joinpath(*"abcdefghij")  # deep, so that a path traversal would stay inside tmp_path
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    rosters = {lms_name: read_roster(text.encode()) for lms_name, text in ROSTERS.items()}
    outcomes = set()

    def list_file_sizes():
        return {path: path.stat().st_size for path in tmp_path.rglob("*")}

    for generator in iterate_fuzz_cases(200):
        directory.mkdir(parents=True)
        lms_name = generator.choice([*DOWNLOADS, "jsonl"])
        source = write_mutated_download(generator, directory, lms_name)
        roster = generator.choice((None, rosters.get(lms_name, rosters["plain"])))
        format_name = generator.choice(list(ADAPTERS)) if generator.random() < 0.2 else None
        sizes_before = list_file_sizes()
        try:
            with open_download(source, format_name=format_name, roster=roster, assignment=ASSIGNMENT) as opened:
                loaded_class = load_class(*opened, roster, PROBLEM_SET, ASSIGNMENT)
        except UsageError:
            outcomes.add("rejected")
        else:
            outcomes.add(loaded_class.adapter.name)
            assert_outputs_are_safe(loaded_class)
        assert list_file_sizes() == sizes_before
        shutil.rmtree(directory)
    assert outcomes == {*DOWNLOADS, "jsonl", "rejected"}


@pytest.mark.slow
def test_mutated_roster_is_read_or_rejected():
    outcomes = set()
    for generator in iterate_fuzz_cases(600):
        try:
            roster = read_roster(mutate_roster(generator, generator.choice(list(ROSTERS.values()))), "roster.csv")
        except UsageError as error:
            assert "roster.csv" in str(error)
            outcomes.add("rejected")
            continue
        outcomes.add(roster.lms)
        assert len({normalize_identifier(student.id) for student in roster.students}) == len(roster.rows) > 0
        assert {len(row) for row in roster.rows} == {len(roster.table.header)}
        grades = [StudentGrade(student, GradeStatus.GRADED, 5, 10, ()) for student in roster.students]
        with contextlib.suppress(UsageError):
            gradebook = build_gradebook(roster.lms, ASSIGNMENT, grades, [roster])
            assert len({len(row) for row in csv.reader(io.StringIO(gradebook.content.decode()))}) == 1
    assert outcomes == {"canvas", "moodle", "blackboard", "brightspace", "plain", "rejected"}


ASSIGNMENT_SETTINGS = tomllib.loads("""title = "HW1"
timezone = "America/New_York"
release = 2027-01-01T09:00:00
due = "2027-01-04 23:59"
attempts = 3
count = "best"
accept_float32 = true
excused = ["wchen", 12347]
groups = [["aruiz", "zmuller"]]
problems = {composite-layer = 10, dense-layer = {points = "2,5", deductions = {mutates-input = "5%"}}}
deductions = {wrong-dtype = 0.1}
late = {flat = 0.1, per_day = "10%", grace_minutes = 15, cutoff_days = 3}
extensions = {aruiz = "2 days", ben = "Jan 9, 2027 5 PM EST"}
manual = {zmuller = 8.5, ben = {dense-layer = 1}}
""")


def format_toml_value(value):
    if isinstance(value, dict):
        return "{" + ", ".join(format_toml_pairs(value)) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(format_toml_value, value)) + "]"
    return repr(value) if isinstance(value, float) else json.dumps(value, default=str, ensure_ascii=False)


def format_toml_pairs(table):
    return [f"{format_toml_value(str(key))} = {format_toml_value(value)}" for key, value in table.items()]


@pytest.mark.slow
def test_mutated_assignment_is_rejected_or_gives_grades_in_range():
    time, outcomes = datetime(2027, 1, 6, 12, tzinfo=UTC), set()
    attempt = JudgedAttempt(
        id=0, student_id="aruiz", problem="composite-layer", time=time, result=build_result(1, "composite-layer")
    )
    for generator in iterate_fuzz_cases(600):
        tables = [table for table in mutate_list(generator, [ASSIGNMENT_SETTINGS]) if isinstance(table, dict)]
        content = encode_randomly(generator, "\n".join(format_toml_pairs(tables[0] if tables else {})))
        try:
            assignment = parse_assignment(content, PROBLEM_SET, "hw1.toml")
        except UsageError as error:
            assert "hw1.toml" in str(error)
            outcomes.add("rejected")
            continue
        outcomes.add("parsed")
        policy = GradingPolicy(assignment, {name: name for name in assignment.student_names})
        for grade in policy.compute_grades(map(Student, ("aruiz", "ben", "zmuller")), [attempt]):
            assert 0 <= (grade.total or 0) <= grade.out_of
        if assignment.due and assignment.late:
            closing_time = assignment.late.compute_closing_time(assignment.due, assignment.zone)
            assert closing_time is None or closing_time >= assignment.due
    assert outcomes == {"parsed", "rejected"}


YAML_ALIAS_BOMB = f'submission_1: &r {{":submitters": [&s {{":name": a}}{", *s" * 1500}]}}\n' + "".join(
    f"submission_{number}: *r\n" for number in range(2, 1500)
)
OVERSIZED_INPUTS = {
    "wide-header.csv": b"id" + b",x" * 10_000 + b"".join(b"\n%d" % number for number in range(4900)),
    "aliases.zip": build_zip({"submission_1/hw1.py": CORRECT_SOLUTION, "submission_metadata.yml": YAML_ALIAS_BOMB}),
    "braces.jsonl": b"{\n" * 200_000,
}


@pytest.mark.slow
@pytest.mark.parametrize("name", OVERSIZED_INPUTS)
def test_input_that_expands_is_rejected_in_bounded_memory(tmp_path, name):
    (path := tmp_path / name).write_bytes(OVERSIZED_INPUTS[name])
    tracemalloc.start()
    try:
        with pytest.raises(UsageError), contextlib.ExitStack() as stack:
            load_roster(path) if path.suffix == ".csv" else stack.enter_context(open_download(path))
        assert tracemalloc.get_traced_memory()[1] < 100 * 10**6
    finally:
        tracemalloc.stop()
