"""Assignment files as people type and save them."""

import contextlib
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judge.course.assignment.parser import parse_assignment
from judge.course.grades.policy import GradingPolicy
from judge.course.students.model import Student
from judge.errors import UnsupportedFormatError, UsageError
from tests.support.attempts import ASSIGNMENT_TEXT, PROBLEM_SET, TWO_PROBLEM_TEXT, build_attempt

SETTINGS = {
    "title": '"HW1"',
    "timezone": '"America/New_York"',
    "release": "2027-01-01T09:00:00",
    "due": '"2027-01-04 23:59"',
    "attempts": "3",
    "count": '"best"',
    "accept_float32": "true",
    "excused": '["wei", 12347]',
    "groups": '[["ana", "zoe"]]',
    "problems.softmax": "10",
    "problems.dense-layer.points": '"2,5"',
    "problems.dense-layer.deductions.mutates-input": '"5%"',
    "late.flat": "0.1",
    "late.per_day": '"10%"',
    "late.grace_minutes": "15",
    "late.cutoff_days": "3",
    "extensions.ana": '"2 days"',
    "extensions.ben": '"Jan 9, 2027 5 PM EST"',
    "manual.zoe": "8.5",
    "manual.ben.dense-layer": "1",
}
UNUSUAL_VALUES = [
    *("0", "-1", "+1", "1e308", "5e-324", "nan", "inf", "999999999", "true", "12:00:00", "2027-01-04", '""', '"٣"'),
    *("[]", "[[]]", "[1.5]", "{}", "{a = {b = 1}}", '"../../escaped"', '"\\u001b[2J"', '"2900000 days"', '"100%"'),
    *('"8999-12-31 23:59"', '"0001-01-01 00:00 +23:59"', '"2027-01-04 12:00 +99:00"', '"2027-03-14 02:30"'),
]


def parse_text(content=ASSIGNMENT_TEXT, **options):
    return parse_assignment(content, PROBLEM_SET, "hw1.toml", **options)


@pytest.mark.parametrize(
    "due",
    [
        "2027-01-04",
        "2027-01-04T23:59:00",
        "2027-01-04 23:59:59",
        '"2027/01/04 23:59"',
        '"4.1.2027 23:59"',
        '"Jan 4, 2027 11:59 pm"',
        '"Monday 4 January 2027, 11:59PM EST"',
        '"2027-01-04 23:59 UTC-5"',
        "2027-01-05T04:59:00Z",
    ],
)
def test_date_spellings_give_same_due_time(due):
    assert parse_text(ASSIGNMENT_TEXT.replace('"2027-01-04 23:59"', due)).due == parse_text().due


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encoding_and_key_spelling_give_same_assignment(encoding):
    text = ASSIGNMENT_TEXT.replace("flat = 0.1", 'Flat = "0,1"').replace("per_day = 0.1", 'per-day = "10 %"')
    text = text.replace("[problems]\ndense-layer", "[Problems]\nDense_Layer").replace("New_York", "new york")
    assert parse_text(f"# Übung für März\n{text}".replace("\n", "\r\n").encode(encoding)) == parse_text()


@pytest.mark.parametrize(
    ("old", "new", "expected_cause"),
    [
        ("2027-01-04 23:59", "01/04/2027 23:59", "due: .*01/04/2027"),
        ("2027-01-04 23:59", "January 4", "due: .*January 4"),
        ("23:59", "23:59 IST", "due: .*IST"),
        ('timezone = "America/New_York"', "", "needs a time zone"),
        ("New_York", "New_Yrok", "Did you mean 'america/new_york'"),
        ("= 10", "= 7,5", "decimal comma"),
        ("= 10", "= -1", "problems: dense-layer: .*-1"),
        ("= 10", "= {}", "`points` is missing"),
        ("flat = 0.1", "flat = 10", "late: flat: .*10"),
        ("flat = 0.1", "flat = 0.1\nFlat = 0.2", "given twice"),
        ("title", "titel", "Did you mean 'title'"),
        ('"HW1"', '["HW1"]', "title: expected text in quotes; got a list"),
        ("title", 'excused = "ana"\ntitle', "excused: expected a list"),
        ("title", 'groups = ["ana", "ben"]\ntitle', r"groups\[0\]: expected a list"),
        ("title", 'count = "first"\ntitle', 'count: expected "latest" or "best"'),
        ("title", "attempts = 1.5\ntitle", "attempts: expected an integer"),
        ("dense-layer", "dense", "'dense'"),
        ("[late]", 'excused = ["a"]\n[late]', "above the first"),
        ("flat = 0.1", "attempts = 3", "above the first"),
        ("[late]", "attempts = 3\n[late]", "above the first"),
        ("[late]", '[extensions]\na.ruiz = "2 days"\n[late]', "needs quotes"),
        ("[late]", "[extensions]\naruiz = 2026-01-06\n[late]", "before the due date"),
        ('due = "2027-01-04 23:59"', "", "needs a due date"),
    ],
)
def test_invalid_file_is_rejected_with_its_cause(old, new, expected_cause):
    with pytest.raises(UsageError, match=f"^hw1.toml: .*{expected_cause}"):
        parse_text(ASSIGNMENT_TEXT.replace(old, new))


@pytest.mark.slow
def test_unknown_pitfall_id_is_rejected():
    with pytest.raises(UsageError, match="Did you mean 'missing-bias'"):
        parse_text(ASSIGNMENT_TEXT + "[deductions]\nmising-bias = 0.1")


def test_later_format_is_rejected_before_its_unknown_keys():
    with pytest.raises(UnsupportedFormatError):
        parse_text("format = 2\nnew_key = 1\n" + ASSIGNMENT_TEXT)


@pytest.mark.parametrize(
    "grade", ['"+4"', "+4", "+4.5", '" +4"', "-2", '"-2"', "{ softmax = +4 }", '{ softmax = "+4" }']
)
def test_signed_manual_grade_is_rejected(grade):
    with pytest.raises(UsageError, match=r"manual: ana: .*has a sign"):
        parse_text(f"{TWO_PROBLEM_TEXT}[Manual]\nana = {grade}")


@pytest.mark.parametrize("grade", ["15.01", '"185"', "{ softmax = 6 }"])
def test_manual_grade_above_maximum_is_rejected(grade):
    with pytest.raises(UsageError, match=r"manual: ana: .*above the maximum"):
        parse_text(f"{TWO_PROBLEM_TEXT}[manual]\nana = {grade}")


def test_plus_sign_outside_manual_grades_is_accepted():
    text = TWO_PROBLEM_TEXT.replace("= 5", "= +5") + "[manual]\nana = 15  # bonus = +1\nben.softmax = 5"
    assert parse_text(text).manual == {"ana": 15, "ben": {"softmax": 5}}


def test_stored_assignment_keeps_signed_and_excessive_manual_grades():
    assignment = parse_text(ASSIGNMENT_TEXT + '[manual]\nana = "+4"\nben = 185', is_stored=True)
    assert assignment.manual == {"ana": 4, "ben": 185}


def test_any_value_of_any_key_is_graded_or_rejected():
    outcomes = set()
    for key in SETTINGS:
        for value in UNUSUAL_VALUES:
            try:
                assignment = parse_text("\n".join(map(" = ".join, (SETTINGS | {key: value}).items())))
            except UsageError:
                outcomes.add("rejected")
                continue
            outcomes.add("graded")
            assert assignment.closes is None or assignment.closes >= assignment.due
            policy = GradingPolicy(assignment, {name: name for name in assignment.student_names})
            assert 0 <= policy.compute_grade(Student("ana"), [build_attempt(1, 60)]).total <= assignment.points
    assert outcomes == {"graded", "rejected"}


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    st.integers(0, 200), st.text('",;\n=[]{}.()#-+:0129aZ ü\t', max_size=4), st.integers(0, 9), st.binary(max_size=40)
)
def test_corrupted_file_is_parsed_or_rejected(offset, insertion, deleted_count, noise):
    text = ASSIGNMENT_TEXT + '[extensions]\na = "2 days"\n[manual]\nb = 1'
    for content in text[:offset] + insertion + text[offset + deleted_count :], noise:
        with contextlib.suppress(UsageError):
            assert parse_text(content).parts


@pytest.mark.parametrize(
    "content",
    [
        "a." * 7000 + "a = 1",
        '"a".' * 7000 + "a = 1",
        "[problems]\nsoftmax = 1\n[title." + "a." * 2000 + "a]",
        'timezone = "' + "a/" * 3000 + 'b"',
        "title = " + "[" * 100_000,
        "#" * 1_000_001,
    ],
    ids=["dotted-key", "quoted-dotted-key", "deep-table", "deep-zone", "deep-list", "oversized"],
)
def test_pathological_file_is_rejected_in_bounded_memory(content):
    tracemalloc.start()
    try:
        with pytest.raises(UsageError):
            parse_text(content)
        assert tracemalloc.get_traced_memory()[1] < 100 * 10**6
    finally:
        tracemalloc.stop()
