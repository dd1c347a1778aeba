"""Canvas's downloads, gradebook and feedback."""

import nbformat
import pytest

from tests.support.classwork import CANVAS_EXPORT, CORRECT_SOLUTION, HOMEWORK, MISSING_EPSILON, build_notebook

FILES = {
    "ruizana_4101_880123_hw1.py": CORRECT_SOLUTION,
    "okaforben_LATE_4102_880377_hw1-1.ipynb": build_notebook(MISSING_EPSILON),
    "chenwei_4103_text.html": "<p>I could not upload it.</p>",
}


def read_last_column(run):
    return [row[-1] for row in run.read_csv("gradebook.csv")]


@pytest.mark.parametrize("as_zip", [True, False])
def test_download_gives_gradebook_and_feedback(grade, as_zip):
    run = grade(FILES, assignment=HOMEWORK, roster=CANVAS_EXPORT, as_zip=as_zip)
    assert run.totals == {"4101": 10, "4102": 7.2, "4103": "unreadable", "4104": "missing"}
    assert run.read_csv("gradebook.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "HW1 (9001)"],
        ["    Points Possible", "", "", "", "", "10"],
        ["Ruiz, Ana", "4101", "0012345", "aruiz", "DL-01", "10"],
        ["Okafor, Ben", "4102", "0012346", "bokafor", "DL-01", "7.2"],
    ]
    feedback = run.read_feedback_zip()
    assert "10 of 10" in feedback.pop("ruizana_4101_880123_feedback.txt")
    notebook = nbformat.reads(feedback.pop("okaforben_LATE_4102_880377_feedback.ipynb"), as_version=4)
    nbformat.validate(notebook)
    assert "missing-epsilon" in notebook.cells[0].source
    assert not feedback


@pytest.mark.parametrize("roster", [None, CANVAS_EXPORT])
@pytest.mark.parametrize(
    "name",
    [
        "de_la_müller_4104_880001_my_2_3_hw.py",
        "müllerzoë_4104_880001_1_hw.py",
        "müllerzoë_4104_880001_2027_hw.py",
        "müllerzoë_4104_880001_20271234_hw.py",
        "müllerzoë_4104_880001_hw1_question_1_2_final.py",
        "müllerzoë_LATE_4104_880001_1_hw.py",
        "team_1_4104_880001_hw.py",
        "team_12_LATE_4104_880001_hw.py",
        "team_1_4104_880001_2_hw.py",
        "müller_zoë4104_question_777_880001_hw.py",
    ],
)
def test_user_id_is_parsed_from_any_file_name(grade_with_stub, name, roster):
    run = grade_with_stub({name: CORRECT_SOLUTION}, roster=roster)
    assert [student for student, total in run.totals.items() if total != "missing"] == ["4104"]
    if "4104_question" not in name:
        (feedback_name,) = run.read_feedback_zip()
        assert [part for part in feedback_name.split("_") if part.isdigit()] == ["4104", "880001"]


def test_roster_separates_a_quiz_name_that_ends_in_a_digit_from_the_id(grade_with_stub):
    roster = CANVAS_EXPORT.replace("Ruiz, Ana", "Student 2")
    run = grade_with_stub({"student_24101_question_7_9001_hw.py": CORRECT_SOLUTION}, roster=roster)
    assert run.totals["4101"] == 1


def test_anonymous_download_is_graded_without_a_roster_only(grade_with_stub):
    files = {"LATE_anon_x7Kq2_880400_hw1.py": MISSING_EPSILON}
    assert "anonymous" in grade_with_stub(files, roster=CANVAS_EXPORT, exit_status=2).output
    run = grade_with_stub(files)
    assert (run.totals, run.rows["anon_x7Kq2"]["late"]) == ({"anon_x7Kq2": 0.8}, "yes")


def test_later_file_of_the_same_name_counts_and_renamed_module_is_imported(grade):
    files = {
        "ruizana_4101_1001_hw1.py": MISSING_EPSILON,
        "ruizana_4101_1002_hw1-1.py": CORRECT_SOLUTION,
        "okaforben_4102_1003_hw1-2.py": CORRECT_SOLUTION.replace("torch.relu", "act") + "from layers import act\n",
        "okaforben_4102_1004_layers-2.py": "from torch import relu as act",
        "chenwei_4103_1005_hw1.ipynb": build_notebook(CORRECT_SOLUTION),
        "chenwei_4103_1006_hw1-1.ipynb": build_notebook(CORRECT_SOLUTION)[:50],
    }
    run = grade(files)
    assert run.totals == {"4101": 1, "4102": 1, "4103": 1}
    assert "hw1-1.ipynb" in run.rows["4103"]["notes"]


def test_single_problem_takes_the_points_of_its_column(grade_with_stub):
    run = grade_with_stub(FILES, "--column", "hw1", roster=CANVAS_EXPORT)
    assert read_last_column(run) == ["HW1 (9001)", "10", "10", "8"]
    assert run.totals["4101"] == 10


def test_no_gradebook_is_written_if_no_column_has_the_title(grade_with_stub):
    run = grade_with_stub(FILES, assignment=HOMEWORK.replace("HW1", "HW2"), roster=CANVAS_EXPORT)
    assert not run.has_gradebook
    assert "Quiz (8001); HW1 (9001)" in run.output


def test_assignment_collected_elsewhere_gets_a_new_column(grade_with_stub):
    run = grade_with_stub(
        {"aruiz.py": CORRECT_SOLUTION}, assignment=HOMEWORK.replace("HW1", "HW2"), roster=CANVAS_EXPORT
    )
    assert read_last_column(run) == ["HW2", "10", "10"]


def test_group_members_share_a_grade_and_an_excusal_is_exported(grade_with_stub):
    assignment = 'groups = [["aruiz", "zmuller"]]\nexcused = [12347]\n' + HOMEWORK
    run = grade_with_stub(FILES, assignment=assignment, roster=CANVAS_EXPORT)
    assert read_last_column(run)[2:] == ["10", "7.2", "EX", "10"]


def test_retyped_heading_is_filled_in_and_changed_grades_are_counted(grade_with_stub):
    roster = CANVAS_EXPORT.replace(" (9001)", "\uff089001\uff09")
    run = grade_with_stub({"chenwei_4103_1_hw1.py": CORRECT_SOLUTION}, assignment=HOMEWORK, roster=roster)
    assert read_last_column(run) == ["HW1 (9001)", "10", "10"]
    assert "changes 1 of the grades" in run.output


def test_user_ids_are_never_compared_with_a_plain_rosters_ids(grade_with_stub):
    run = grade_with_stub(FILES, roster="Student ID,Name\n4102,Ana Ruiz\n0099,Ben Okafor\n4103,Somebody Else\n")
    assert {key: row["number"] for key, row in run.rows.items() if row["total"]} == {"4101": "4102", "4102": "0099"}
    assert run.totals["4103 (roster)"] == "missing"


@pytest.mark.parametrize("groups", ['groups = [["aruiz", "zmuller"]]\n', ""])
@pytest.mark.parametrize(
    "exception", ["manual.aruiz = 3.25", "manual.aruiz.composite-layer = 3.25", 'excused = ["aruiz"]']
)
def test_group_feedback_is_independent_of_the_senders_exceptions(grade_with_stub, groups, exception):
    files = {"team1_4101_880123_hw1.py": MISSING_EPSILON}
    expected_feedback = grade_with_stub(files, assignment=groups + HOMEWORK, roster=CANVAS_EXPORT).read_feedback_zip()
    run = grade_with_stub(files, assignment=f"{groups}{exception}\n{HOMEWORK}", roster=CANVAS_EXPORT)
    assert run.totals["4101"] != 8
    assert run.read_feedback_zip() == expected_feedback
    assert "8 of 10" in expected_feedback["team1_4101_880123_feedback.txt"]


def test_listed_group_gets_shared_feedback_without_a_roster(grade_with_stub):
    run = grade_with_stub(FILES, assignment=f"groups = [[4101, 4103]]\nmanual.4101 = 3.25\n{HOMEWORK}")
    assert "3.25" not in run.read_feedback_zip()["ruizana_4101_880123_feedback.txt"]


def test_later_version_that_does_not_parse_replaces_nothing(grade):
    sources = CORRECT_SOLUTION, MISSING_EPSILON, "def composite_layer(x:\n"
    run = grade({f"ruizana_4101_100{index}_hw1-{index + 1}.py": source for index, source in enumerate(sources)})
    assert run.totals == {"4101": 0.8}
    assert "an earlier one counts" in run.rows["4101"]["notes"]


@pytest.mark.parametrize(
    ("title", "column_title", "is_filled"),
    [
        ("", "Lab 3", True),
        ("Lab 3", "Lab 3: DenseNet", True),
        ("Lab 3", "Lab 3 Quiz", False),
        ("Lab 3", "Lab 2: DenseNet", False),
    ],
)
def test_only_column_is_filled_unless_the_title_contradicts_it(grade_with_stub, title, column_title, is_filled):
    roster = f"Student,ID,SIS User ID,Section,{column_title} (7)\nPoints Possible,,,,10\nAna Ruiz,4101,,A,\n"
    assignment = HOMEWORK.replace('title = "HW1"', f'title = "{title}"' if title else "")
    assert grade_with_stub(FILES, assignment=assignment, roster=roster).has_gradebook == is_filled


@pytest.mark.parametrize(
    ("name", "expected_id"),
    [
        ("project_2027_1_4104_880001_hw.py", "4104"),
        ("cs_231_2027_1_4104_880001_hw.py", "4104"),
        ("project_2027_1_LATE_4104_880001_hw.py", "4104"),
        ("dropped_6000_880001_4104_3_hw.py", "6000"),
    ],
)
def test_roster_separates_a_group_name_with_several_numbers_from_the_id(grade_with_stub, name, expected_id):
    run = grade_with_stub({name: CORRECT_SOLUTION, "ruizana_4101_9001_hw.py": MISSING_EPSILON}, roster=CANVAS_EXPORT)
    assert [student for student, total in run.totals.items() if total == 1] == [expected_id]
