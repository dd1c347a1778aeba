"""The downloads in tests/fixtures/grading (model-written) and tests/fixtures/moodle (from a running Moodle 4.5)."""

import csv
import shutil

import pytest

# For each case: the totals, and the cells of the gradebook's column, or None where there must be no gradebook.
# The wrong solutions omit the bias, which earns 7 of 10. A Canvas column starts with its points possible.
EXPECTED = {
    "late-and-groups": ({"ana": 10, "bo": 10, "gina": 10, "gus": 10}, None),
    "daylight-saving": ({"ext": 10, "noext": 9, "noon": 9}, None),
    "canvas-ninth-upload": ({"4101": 10, "4102": 10, "4103": "missing"}, ["10", "10", "10"]),
    "canvas-group-underscore": ({"4101": 10, "4102": "missing", "4103": 7}, ["10", "10", "7"]),
    "canvas-same-title": ({"4101": 10, "4102": "unreadable"}, None),
    "canvas-anonymous": ({"anon_x7Kq2": 10, "anon_b3Zp9": 6.3}, None),
    "canvas-quiz": ({"4101": 10, "4102": 7, "4103": 10}, ["10", "10", "7", "10"]),
    "github-classroom": ({"ibrandt": 10, "moduya": 7}, None),
    "d2l-number-and-name": ({"501": 9, "502": 6.3}, ["9", "6.3"]),
    "d2l-underscore-time": ({"501": 9, "502": 6.3}, ["9", "6.3"]),
    "bb-spanish": ({"ibrandt": 10}, ["10"]),
    "nbgrader-named": ({"ibrandt": 9, "moduya": 9}, None),
    "moodle-draft-and-comment": ({"11": 7, "41": 10}, ["7", "10"]),
    "moodle-over-maximum": ({"11": 20}, ["10"]),
}


@pytest.fixture
def grade_case(grade, root, tmp_path):
    """Return a function that grades a copy of a directory of tests/fixtures/grading."""

    def run_case(name):
        shutil.copytree(root / "tests/fixtures/grading" / name, tmp_path, dirs_exist_ok=True)
        roster_options = ["--roster", "roster.csv"] if (tmp_path / "roster.csv").exists() else []
        return grade("export.zip", "--assignment", "assignment.toml", *roster_options)

    return run_case


@pytest.fixture
def grade_moodle_case(grade, root, tmp_path):
    """Return a function that grades a directory of tests/fixtures/moodle."""
    shutil.copytree(root / "tests/fixtures/moodle", tmp_path, dirs_exist_ok=True)

    def run_case(name, *options, **keywords):
        roster_options = "--roster", f"{name}/worksheet.csv"
        return grade(
            f"{name}/submissions.zip", "--assignment", "assignment.toml", *roster_options, *options, **keywords
        )

    return run_case


@pytest.fixture
def expected_rows(root):
    with (root / "tests/fixtures/moodle/expected.csv").open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def read_grade_cells(run):
    header, *rows = run.read_csv("gradebook.csv")
    index = next(index for index, title in enumerate(header) if title == "Grade" or title.startswith("HW1"))
    return [row[index] for row in rows]


@pytest.mark.parametrize("name", EXPECTED)
def test_case_gives_expected_totals_and_gradebook(grade_case, name):
    run = grade_case(name)
    assert (run.totals, read_grade_cells(run) if run.has_gradebook else None) == EXPECTED[name]
    assert not [row for row in run.rows.values() if "roster" in row["notes"]]


def test_moodle_draft_is_flagged_and_comments_are_not_exported(grade_case):
    run = grade_case("moodle-draft-and-comment")
    assert [student_id for student_id, row in run.rows.items() if "draft" in row["notes"]] == ["11"]
    assert "Feedback comments" not in run.read_csv("gradebook.csv")[0]


def test_empty_completion_is_a_zero_and_unknown_problem_is_reported_with_its_line(grade, root):
    run = grade(str(root / "tests/fixtures/grading/model-outputs/outputs.jsonl"))
    assert [run.rows[student_id]["softmax"] for student_id in "mno"] == ["0", "0", "0"]
    assert "softmax: 0 of 3 accepted" in run.output
    assert "'sofmax' on line 8" in run.rows["p"]["notes"]
    assert "'sofmax' on line 9" in run.output


@pytest.mark.parametrize(
    ("name", "options", "column"),
    [
        ("individual", (), "individual"),
        ("individual-graded-with-comments", (), "individual"),
        ("teacher-in-berlin", ("--download-timezone", "Europe/Berlin"), "individual"),
        ("groups-overlapping-ids", (), "group_grade"),
    ],
)
def test_moodle_download_gives_expected_grades(grade_moodle_case, expected_rows, name, options, column):
    header, *rows = grade_moodle_case(name, *options).read_csv("gradebook.csv")
    actual = {row[header.index("Email address")]: row[header.index("Grade")] for row in rows}
    # The members of the group "Idle" submitted nothing.
    expected = {row["email"]: row[column] for row in expected_rows if row[column]}
    assert actual == expected


def test_blind_moodle_download_gives_expected_grades(grade_moodle_case):
    expected = {"50": 10, "48": 8, "49": 10, "46": 5, "53": "missing", "47": 8, "52": 10, "54": 0, "51": 8}
    assert grade_moodle_case("blind").totals == expected


def test_worksheet_in_another_time_zone_stops_the_run(grade_moodle_case):
    assert "time zone" in grade_moodle_case("teacher-in-berlin", exit_status=2).output


def test_group_feedback_is_addressed_by_group_id(grade_moodle_case, expected_rows):
    feedback = grade_moodle_case("groups-overlapping-ids").read_feedback_zip()
    texts_by_id = {name.split("_")[1]: text for name, text in feedback.items()}
    expected = {row["group_id"]: row["group_grade"] for row in expected_rows if row["group_id"] and row["group_grade"]}
    assert texts_by_id.keys() == expected.keys()
    assert all(f"Total: {total} of 10" in texts_by_id[group_id] for group_id, total in expected.items())
