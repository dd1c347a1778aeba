"""Importing rosters: repeated imports, several sections, and conflicting rows."""

from urllib.parse import urlsplit

import pytest

from judge.server.models import Person
from tests.support.site_helpers import download_grades, parse_csv, upload_roster

ROSTER = "ID,Name,Username\n1,Student Alpha,alpha\n2,Student Beta,beta\n"


def list_accounts():
    return list(Person.objects.order_by("pk").values_list("username", "roster_id", "name", "login", "email", "role"))


@pytest.mark.parametrize(
    "roster",
    ["ID,Username\n1,first\n2,FIRST\n", f"ID,Username\n1,first\n2,{'x' * 300}\n"],
    ids=["duplicate username", "long username"],
)
def test_invalid_roster_creates_no_account(instructor, roster):
    assert "Nothing was changed" in upload_roster(instructor, roster)
    assert Person.objects.count() == 1


def test_reimport_by_username_and_email_keeps_ids_grades_and_links(instructor, save_assignment, anonymous_client):
    upload_roster(instructor, ROSTER)
    report_path = save_assignment(tables="[manual]\n1 = 7")
    links = [row["link"] for row in parse_csv(instructor.get("/people/links.csv").text)]

    message = upload_roster(instructor, "Username,Email\nalpha,a@example.edu\nbeta,b@example.edu\n")

    assert message == "New accounts: 0. Already here: 2."
    assert download_grades(instructor, report_path) == {"1": ("manual", "7"), "2": ("missing", "")}
    assert [anonymous_client.get(urlsplit(link).path).status for link in links] == [200, 200]


@pytest.mark.parametrize(
    "roster",
    [
        "Username,Email\ngamma,a@example.edu\n",
        "ID,Name,Username,Email\n9,Person Gamma,gamma,a@example.edu\n",
        "ID,Name,Email\n9,Person Gamma,a@example.edu\n",
        "ID,Name,Username\n9,Person Gamma,alpha\n",
    ],
)
def test_row_of_another_person_does_not_take_over_an_account(instructor, roster):
    upload_roster(instructor, "ID,Name,Username,Email\n1,Student Alpha,alpha,a@example.edu\n")
    accounts = list_accounts()
    assert "Nothing was changed" in upload_roster(instructor, roster)
    assert list_accounts() == accounts


def test_roster_does_not_change_a_staff_account(instructor):
    accounts = list_accounts()
    upload_roster(instructor, "ID,Name,Username,Email\n1,Student Alpha,instructor,a@example.edu\n")
    assert list_accounts() == accounts


@pytest.mark.parametrize(
    ("first_roster", "second_roster"),
    [
        ("Email\nalpha@example.edu\n", "Username,Email\nalpha,Alpha@example.edu\n"),
        ("ID,Name\n901,Student Nine\n", 'ID,Name,Username\n901,"Nine, Student",nine\n'),
        ("ID,Name,Username\n1,Student Alpha,alpha\n", "ID,Name,Username\n77,Student Alpha,ALPHA\n"),
    ],
)
def test_roster_with_other_columns_keeps_the_account_and_its_id(instructor, first_roster, second_roster):
    upload_roster(instructor, first_roster)
    expected = list(Person.objects.values_list("pk", "username", "roster_id"))
    assert upload_roster(instructor, second_roster) == "New accounts: 0. Already here: 1."
    assert list(Person.objects.values_list("pk", "username", "roster_id")) == expected


def test_sections_with_only_colliding_ids_get_distinct_usernames(instructor, save_assignment):
    sections = ["ID,Name\n1,Student Alpha\n", "ID,Name\n1,Person Beta\n"]
    for roster in sections * 2:
        upload_roster(instructor, roster)
    assert [account[:3] for account in list_accounts()[1:]] == [
        ("1", "1", "Student Alpha"),
        ("1-2", "1", "Person Beta"),
    ]
    report_path = save_assignment(tables="[manual]\n1-2 = 7")
    assert download_grades(instructor, report_path, "name") == {
        "Student Alpha": ("missing", ""),
        "Person Beta": ("manual", "7"),
    }


def test_import_that_would_make_a_manual_grade_ambiguous_is_rejected(instructor, save_assignment):
    upload_roster(instructor, ROSTER)
    save_assignment(tables="[manual]\n1 = 7")
    second_section = "ID,Name,Username\n1,Person Gamma,gamma\n"

    message = upload_roster(instructor, second_section)

    assert "Student Alpha" in message and "Person Gamma" in message
    assert not Person.objects.filter(username="gamma").exists()
    save_assignment(tables="[manual]\nalpha = 7")
    assert upload_roster(instructor, second_section) == "New accounts: 1. Already here: 0."
