"""A gradebook changes this assignment's grades and nothing else."""

import csv

import pytest

from judge.course.assignment.model import Assignment, AssignmentProblem
from judge.course.grades.model import GradeStatus, StudentGrade
from judge.course.lms.gradebook import GradebookError, build_gradebook
from judge.course.lms.registry import read_roster
from judge.course.students.matching import AmbiguousMatchError
from judge.course.students.model import Student
from tests.support.classwork import CANVAS_EXPORT, WORKSHEET

ASSIGNMENT = Assignment(title="HW1", parts=(AssignmentProblem("composite-layer", 10),))
CANVAS_HEADER = "Student,ID,SIS User ID,SIS Login ID,Section,{}\nPoints Possible,,,,,{}\n"
ANA = Student("1", "Ana Ruiz", "aruiz")
BEN = Student("1", "Ben Okafor", "bokafor")


def build_rows(lms_name, totals, *exports, **options):
    """Return the gradebook's rows, for `totals` out of 10 by student."""
    grades = [StudentGrade(student, GradeStatus.GRADED, total, 10, ()) for student, total in totals.items()]
    rosters = [read_roster(export.encode()) for export in exports]
    gradebook = build_gradebook(lms_name, ASSIGNMENT, grades, rosters, **options)
    return list(csv.reader(gradebook.content.decode().splitlines()))


def build_canvas_export(heading="HW1 (9)", points="10", row='"Ruiz, Ana",4101,,aruiz,A,'):
    return CANVAS_HEADER.format(heading, points) + row


def test_section_exports_are_merged_and_an_unlisted_student_is_added():
    exports = build_canvas_export(), build_canvas_export(row='"Okafor, Ben",4102,,bokafor,B,')
    totals = {ANA: 9, BEN: 4, Student("new", login="new"): 7}
    assert [row[1:] for row in build_rows("canvas", totals, *exports, allow_new_column=True)[2:]] == [
        ["4101", "", "aruiz", "A", "9"],
        ["4102", "", "bokafor", "B", "4"],
        ["", "", "new", "", "7"],
    ]


@pytest.mark.parametrize(
    ("points", "expected_cell"),
    [("100", "83.3"), ("1.0E+02", "83.3"), ("\uff11\uff10", "8.33"), ('"2,5"', "2.08"), ('"1,000.00"', "833")],
)
def test_total_is_scaled_to_the_column(points, expected_cell):
    assert build_rows("canvas", {ANA: 8.33}, build_canvas_export(points=points))[2][-1] == expected_cell


def test_translated_points_row_gives_the_scale():
    export = build_canvas_export(points="20").replace("Points Possible", "Puntos posibles")
    assert build_rows("canvas", {ANA: 9}, export)[2][-1] == "18"


@pytest.mark.parametrize("heading", ["Quiz (8)", "HW 1.1 (8)", "HW11 (8)"])
def test_another_assignments_column_is_used_only_if_named(heading):
    with pytest.raises(GradebookError) as raised:
        build_rows("canvas", {ANA: 9}, build_canvas_export(heading))
    assert raised.value.column_titles == (heading,)
    assert build_rows("canvas", {ANA: 9}, build_canvas_export(heading), column=heading)[0][-1] == heading


@pytest.mark.parametrize(
    ("lms_name", "export"),
    [
        ("canvas", build_canvas_export(points="")),
        ("canvas", build_canvas_export("HW1 (8),HW1 (9)", "10,10")),
        ("canvas", WORKSHEET),
        ("blackboard", "Username,HW1 [Total Pts: 10 Percentage] |7\naruiz,\n"),
        ("brightspace", "Username,HW1 Points Grade,End-of-Line Indicator\n#aruiz,,#\n"),
        ("moodle", WORKSHEET.replace("Maximum Grade", "Scale")),
    ],
)
def test_unknown_scale_or_column_raises(lms_name, export):
    with pytest.raises(GradebookError):
        build_rows(lms_name, {ANA: 9}, export)


def test_student_without_a_total_or_excused_in_canvas_gets_no_row():
    export = CANVAS_EXPORT.replace("DL-01,5,,", "DL-01,5,EX,")
    totals = {ANA: 9, BEN: 4, Student("3", login="wchen"): None}
    assert [row[3] for row in build_rows("canvas", totals, export)[2:]] == ["aruiz"]


def test_participant_numbers_are_never_compared_with_other_ids():
    totals = {Student("55013", "Ana Ruiz"): 9, Student("55012", "Ben Okafor"): 4}
    assert [(row[0], row[3]) for row in build_rows("moodle", totals, WORKSHEET)[1:]] == [
        ("Participant 55012", "9"),
        ("Participant 55013", "4"),
    ]


def test_row_that_fits_two_students_raises():
    with pytest.raises(AmbiguousMatchError):
        build_rows("moodle", {Student("55012", "Ana Ruiz"): 9, Student("2", "Ana Ruiz"): 4}, WORKSHEET)


@pytest.mark.parametrize("lms_name", ["canvas", "blackboard", "brightspace"])
def test_new_column_needs_no_export(lms_name):
    header, *_, row = build_rows(lms_name, {ANA: 9}, allow_new_column=True)
    assert row[next(index for index, title in enumerate(header) if title.startswith("HW1"))] == "9"


def test_moodle_cannot_add_a_column():
    with pytest.raises(GradebookError):
        build_rows("moodle", {ANA: 9}, WORKSHEET, allow_new_column=True)


def test_blackboards_calculated_columns_are_not_offered():
    export = "Username,Total [Total Pts: up to 50 Score] |6,Quiz [Total Pts: 50 Score] |7\naruiz,,\n"
    with pytest.raises(GradebookError) as raised:
        build_rows("blackboard", {ANA: 9}, export)
    assert raised.value.column_titles == ("Quiz [Total Pts: 50 Score] |7",)
