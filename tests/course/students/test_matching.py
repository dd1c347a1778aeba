"""Pairing two lists of people, and resolving typed names."""

import pytest

from judge.course.students.matching import (
    AmbiguousMatchError,
    IdScope,
    StudentIndex,
    UnknownStudentError,
    match_students,
    resolve_student_names,
)
from judge.course.students.model import Student

ANA = Student("1", "Ana Ruiz", "aruiz", "ana@example.edu", "0012345")
WEI_1 = Student("2", "Wei Chen", "wchen1", "wei1@example.edu")
WEI_2 = Student("3", "Chen, Wei", "wchen2", "wei2@example.edu")
CLASS = [ANA, WEI_1, WEI_2]


@pytest.mark.parametrize(
    ("student", "expected_index"),
    [
        (Student("9", login="ARuiz"), 0),
        (Student("9", "Wei Chen", email="Wei2@example.edu"), 2),
        (Student("9", "Anita Ruiz", number="12345"), 0),
        (Student("9", "Ana Ruiz", "aruiz", "new@example.edu"), 0),
        (Student("9", "陈伟", email="wei1@example.edu"), 1),
        (Student("3", "ruizana"), 0),
        (Student("Ruiz, Ána"), 0),
        (Student("wei1"), 1),
        (Student("12345"), 0),
        (Student("2", "Wei Chen"), 1),
        (Student("1", "Bo Berg"), None),
        (Student("2", "Wei Li"), None),
        (Student("1", login="bberg"), None),
        (Student("1", "Ana Ruiz", "aruiz2"), None),
        (Student("9", "Bo Berg", number="12345"), None),
    ],
)
def test_match_requires_identifiers_that_agree(student, expected_index):
    assert match_students([student], CLASS).get(0) == expected_index


@pytest.mark.parametrize(
    ("students", "expected_names"),
    [
        ([Student("9", "Wei Chen")], ["wchen1", "wchen2"]),
        ([Student("9", login="mallory", email="ana@example.edu")], ["mallory", "aruiz"]),
        ([Student("9", "Bo Berg", "aruiz")], ["Bo Berg", "Ana Ruiz"]),
        ([Student("8", "Ana Ruiz"), Student("9", "Ana Ruiz")], ["(8)", "(9)"]),
        ([Student("aruiz"), Student("12345")], ["aruiz", "12345"]),
    ],
)
def test_ambiguity_raises_and_names_the_people(students, expected_names):
    with pytest.raises(AmbiguousMatchError) as raised:
        match_students(students, CLASS)
    assert all(name in str(raised.value) for name in expected_names)


def test_separate_ids_are_never_compared():
    assert match_students([Student("1")], CLASS, IdScope.SEPARATE) == {}
    with pytest.raises(AmbiguousMatchError):
        match_students([Student("2", "Wei Chen")], CLASS, IdScope.SEPARATE)


def test_shared_ids_decide_alone():
    assert match_students([Student("3", "team_1"), Student("9", "Ana Ruiz")], CLASS, IdScope.SHARED) == {0: 2}


def test_duplicate_name_does_not_displace_a_confirmed_match():
    assert match_students([Student("8", "Ana Ruiz"), Student("9", login="aruiz")], CLASS) == {1: 0}


def test_name_only_match_can_be_rejected():
    with pytest.raises(AmbiguousMatchError):
        match_students([Student("9", "Ana Ruiz")], CLASS, allow_name_only=False)


def test_login_derived_from_the_email_contradicts_no_username():
    account = Student("1", "Ana Ruiz", "ana@example.edu", "ana@example.edu")
    assert match_students([ANA], [account]) == {0: 0}


@pytest.mark.parametrize("name", ["1", "ARUIZ", "ana@example.edu", "12345", "Ruiz, Ana", "ana"])
def test_typed_name_resolves_by_any_identifier(name):
    assert StudentIndex(CLASS).resolve(name) == 0


@pytest.mark.parametrize("name", ["Wei Chen", "1"])
def test_typed_name_that_fits_two_students_raises(name):
    with pytest.raises(AmbiguousMatchError, match="fits 2 students"):
        StudentIndex([*CLASS, Student("1", "Bo Berg")]).resolve(name)


def test_unknown_name_raises_unless_ignored():
    with pytest.raises(UnknownStudentError, match="Did you mean 'aruiz'"):
        resolve_student_names(["aruis"], CLASS)
    assert resolve_student_names(["aruis", "wchen2"], CLASS, ignore_unknown=True) == {"wchen2": "3"}
