"""The adapters of Gradescope, Blackboard, Brightspace, nbgrader, GitHub Classroom and JSON Lines."""

import json

import pytest

from tests.support.classwork import (
    CANVAS_EXPORT,
    CORRECT_SOLUTION,
    DENSE_SOLUTION,
    HOMEWORK,
    MISSING_EPSILON,
    build_notebook,
    build_zip,
    write_files,
)

BRIGHTSPACE_FILES = {
    "397063-2557369 - Ana Ruiz - Jan 4, 2027 926 PM/hw1.py": CORRECT_SOLUTION,
    "397063-2557369 - Ana Ruiz - Jan 4, 2027 1105 AM/hw1.py": MISSING_EPSILON,
    "12345-2557369 - Ben Okafor-Smith - Jan 5, 2027 1201 AM/hw1.py": MISSING_EPSILON,
    "397065-2557369 - Wei Chen - Jan 4, 2027 926 PM/hw1.py": CORRECT_SOLUTION,
    "index.html": "<html></html>",
}
BRIGHTSPACE_EXPORT = (
    "OrgDefinedId,Username,Last Name,First Name,HW1 Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator\n"
    "#0012345,#aruiz,Ruiz,Ana,,#\n#0012346,#ben,Okafor-Smith,Ben,,#\n#07,#wc1,Chen,Wei,,#\n#08,#wc2,Chen,Wei,,#\n"
)


def format_gradescope_record(number, time, *submitters):
    lines = "".join(f"  - :name: {name}\n    :sid: {sid}\n    :email: {name}@example.edu\n" for name, sid in submitters)
    history = "  :history:\n  - :results: {tests: [1, 2]}\n    :submitters: []\n"
    return f"submission_{number}:\n  :submitters:\n{lines}  :created_at: {time}.861687000 Z\n{history}"


def test_gradescope_export_with_a_group_and_a_duplicated_student_id(grade_with_stub):
    solutions = [MISSING_EPSILON, CORRECT_SOLUTION, CORRECT_SOLUTION, MISSING_EPSILON]
    files = {f"submission_{number}/hw1.py": code for number, code in enumerate(solutions, 1)}
    files["submission_metadata.yml"] = (
        format_gradescope_record(1, "2027-01-05 04:59:30", ("ana", "'0012345'"), ("ben", "0012346"))
        + format_gradescope_record(2, "2027-01-06 17:34:00", ("wei", ""))
        + format_gradescope_record(3, "2027-01-01 10:00:00", ("zoe", "1"))
        + format_gradescope_record(4, "2027-01-02 10:00:00", ("max", "1"))
    )
    files["submission_2/submission_metadata.yml"] = format_gradescope_record(2, "2027-01-01 00:00:00", ("forger", "9"))
    files = {f"assignment_8046601_export/{name}": content for name, content in files.items()}
    assert grade_with_stub(files, assignment=HOMEWORK, as_zip=True).totals == {
        "0012345": 8,
        "0012346": 8,
        "wei@example.edu": 7,
        "zoe@example.edu": 10,
        "max@example.edu": 8,
    }


def test_gradescope_mistyped_student_id_gives_no_classmate_the_grade(grade_with_stub):
    metadata = "submission_1:\n  :submitters:\n  - :name: Ana Ruiz\n    :sid: '0012346'\n"
    files = {"submission_metadata.yml": metadata, "submission_1/hw1.py": CORRECT_SOLUTION}
    run = grade_with_stub(files, "--column", "HW1", roster=CANVAS_EXPORT)
    assert run.read_csv("gradebook.csv")[2:] == [["Ruiz, Ana", "4101", "0012345", "aruiz", "DL-01", "10"]]


def test_blackboard_download_with_underscores_and_resubmissions(grade_with_stub):
    files = {
        "HW_1_aruiz_attempt_2027-01-04-21-26-05_hw1.py": CORRECT_SOLUTION,
        "HW_1_aruiz_attempt_2027-01-04-21-26-05.txt": "Name: Ana Ruiz (aruiz)\nAssignment: HW_1\n",
        "HW_1_aruiz_attempt_2027-01-03-09-00-00_hw1.py": MISSING_EPSILON,
        "HW_1_b_okafor_attempt_2027-01-05-00-00-05_hw1.zip": build_zip(
            {"hw/hw1.py": CORRECT_SOLUTION, "__MACOSX/hw/._hw1.py": "x"}
        ),
    }
    heading = "HW1 [Total Pts: 20 Score] |660463"
    export = (
        f"Last Name\tFirst Name\tUsername\tStudent ID\tLast Access\tTotal [Total Pts: up to 10 Score] |1\t{heading}\n"
        "Ruiz\tAna\taruiz\t0012345\t\t\t\nOkafor\tBen\tb_okafor\t0012346\t\t\t\nChen\tWei\twchen\t0012347\t\t\t\n"
    )
    run = grade_with_stub(files, assignment=HOMEWORK, roster=export.encode("utf-16"), as_zip=True)
    assert run.totals == {"aruiz": 10, "b_okafor": 8, "wchen": "missing"}
    assert run.read_csv("gradebook.csv") == [
        ["Last Name", "First Name", "Username", "Student ID", heading],
        ["Ruiz", "Ana", "aruiz", "0012345", "20"],
        ["Okafor", "Ben", "b_okafor", "0012346", "16"],
    ]


def test_brightspace_duplicate_names_stop_the_run_until_the_roster_has_download_ids(grade_with_stub):
    run = grade_with_stub(BRIGHTSPACE_FILES, assignment=HOMEWORK, roster=BRIGHTSPACE_EXPORT, exit_status=2)
    assert all(identifier in run.output for identifier in ("397065", "wc1", "wc2"))
    export = BRIGHTSPACE_EXPORT.replace("Indicator", "Indicator,Download ID").removesuffix("\n") + ",397065"
    run = grade_with_stub(BRIGHTSPACE_FILES, assignment=HOMEWORK, roster=export)
    assert run.read_csv("gradebook.csv")[1:] == [
        ["#0012345", "#aruiz", "10", "#"],
        ["#0012346", "#ben", "6.4", "#"],
        ["#08", "#wc2", "10", "#"],
    ]


@pytest.mark.parametrize(
    "sender_and_time",
    [
        "Ana Ruiz - Jan 5, 2027 926 PM",
        "Ana Ruiz - 5 January 2027 2126",
        "Ana Ruiz- Jan 5, 2027 9_26 PM",
        "aruiz - Ana Ruiz - 2027-01-05 926 PM",
        "0012345 - Ana Ruiz - Jan 5, 2027 9.26 pm",
        "Group 1 - Ana Ruiz - Jan 5, 2027 926 PM",
    ],
)
def test_brightspace_name_variants_give_the_student_and_the_time(grade_with_stub, sender_and_time):
    files = {f"501-77001 - {sender_and_time} - hw - 2027 final.py": CORRECT_SOLUTION}
    row = grade_with_stub(files, assignment=HOMEWORK, roster=BRIGHTSPACE_EXPORT).rows["501"]
    assert (row["login"], row["late"]) == ("aruiz", "1 day")


@pytest.mark.parametrize("source", ["course", "course/submitted"])
def test_nbgrader_course_with_several_assignments(grade_with_stub, tmp_path, source):
    files = {
        "source/hw1/hw1.ipynb": build_notebook(CORRECT_SOLUTION),
        "submitted/aruiz/hw1/hw1.ipynb": build_notebook(CORRECT_SOLUTION),
        "submitted/aruiz/hw1/timestamp.txt": "2027-01-05 04:26:05.000000 UTC",
        "submitted/aruiz/hw2/hw2.ipynb": build_notebook(DENSE_SOLUTION),
        "submitted/aruiz/hw2/timestamp.txt": "2027-02-05 04:26:05.000000 UTC",
        "submitted/ben/hw1/hw1.ipynb": build_notebook(MISSING_EPSILON),
        "submitted/ben/hw1/timestamp.txt": "2027-01-05 00:26:05.000000 EST",
        "submitted/wei/hw1/hw1.ipynb": build_notebook(CORRECT_SOLUTION),
    }
    write_files(tmp_path / "course", files)
    run = grade_with_stub(source, assignment=HOMEWORK.replace("HW1", "Layers"))
    assert run.totals == {"aruiz": 10, "ben": 6.4, "wei": 10}
    assert run.rows["wei"]["late"] == "unknown"


@pytest.mark.parametrize("as_zip", [True, False])
@pytest.mark.parametrize(
    ("prefix", "has_git_directory", "roster", "options"),
    [
        ("hw-1-submissions/hw-1-", False, None, ()),
        ("dl-hw1-", True, None, ()),
        ("dl-hw1-", False, "identifier,github_username\na@example.edu,Ana-Ruiz\nb@example.edu,ben\n", ()),
        ("dl-hw1-", False, None, ("--format", "github")),
    ],
)
def test_github_clones_are_named_by_username(grade_with_stub, prefix, has_git_directory, roster, options, as_zip):
    files = {f"{prefix}ana-ruiz/src/hw.py": CORRECT_SOLUTION, f"{prefix}ben/hw.py": MISSING_EPSILON}
    if has_git_directory:
        files |= {f"{prefix}{username}/.git/HEAD": "" for username in ("ana-ruiz", "ben")}
    assert grade_with_stub(files, *options, roster=roster, as_zip=as_zip).totals == {"ana-ruiz": 1, "ben": 0.8}


def test_json_lines_name_their_own_problems_and_invalid_lines_are_reported(grade, tmp_path):
    lines = [
        json.dumps({"id": "007", "problem": "composite-layer", "source": MISSING_EPSILON}),
        json.dumps({"id": 8, "problem": "dense_layer", "source": DENSE_SOLUTION}),
        json.dumps({"id": "empty", "problem": "dense-layer", "source": None}),
        '{"id": "trunca',
        json.dumps({"id": "misnamed", "problem": "dense-layer", "completion": DENSE_SOLUTION}),
    ]
    write_files(tmp_path, {"outputs.jsonl": "\n".join(lines)})
    run = grade("outputs.jsonl", roster="id\n007\nabsent\n")
    assert run.totals == {"007": 0.8, "8": 1, "empty": 0, "absent": "missing"}
    assert run.rows["8"]["out_of"] == "1"
    assert "line 4, line 5" in run.output


def test_top_level_markdown_file_is_graded_only_if_it_defines_the_function(grade_with_stub):
    files = {
        "ana.md": f"My answer:\n\n```python\n{CORRECT_SOLUTION}```\n",
        "ben.py": MISSING_EPSILON,
        "README.md": "Implement `composite_layer`.",
    }
    run = grade_with_stub(files)
    assert run.totals == {"ana": 1, "ben": 0.8}
    assert "README.md" in run.output
