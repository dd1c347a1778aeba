"""Joining, logging in, passwords and the admin pages."""

import re

from judge.server.models import Person
from tests.support.live_site import SiteClient
from tests.support.site_helpers import CORRECT_SOURCE, PASSWORD

JOIN_FIELDS = {"name": "Student J", "username": "Joiner", "password": PASSWORD}


def create_join_code(instructor):
    instructor.post_form("/people/join-code", open="")
    return re.search(r'id="code">(.*?)<', instructor.get("/people/").text)[1]


def create_password_link(instructor, username):
    instructor.post_form("/people/link", username=username)
    return re.search(r"/join/\d+/[\w-]+/", instructor.get("/people/").text)[0]


def test_join_requires_the_current_code_a_free_username_and_a_strong_password(site, instructor):
    def join(code, **fields):
        return SiteClient(site).post_form("/join/", code=code, **JOIN_FIELDS | fields)

    assert join("-").status == 200
    code = create_join_code(instructor)
    assert "has an account" not in join("wrong", username="instructor").text
    assert "has an account" in join(code, username="INSTRUCTOR").text
    assert join(code, password="password1").status == 200
    assert join(code.lower().replace("-", " ")).status == 302
    instructor.post_form("/people/join-code", close="")
    assert join(code, username="second").status == 200
    assert list(Person.objects.filter(role="student").values_list("username", "login")) == [("joiner", "Joiner")]


def test_password_change_revokes_other_sessions_and_the_token(site, instructor, anonymous_client):
    anonymous_client.post_form("/join/", code=create_join_code(instructor), **JOIN_FIELDS)
    client = SiteClient(site)
    response = client.post_form("/login/?next=//elsewhere.example/", username=" JOINER ", password=PASSWORD)
    assert response.headers["Location"] == "/"
    token = re.search(r'id="token">(\w+)', client.post_form("/account/", token="").text)[1]
    assert SiteClient(site, token).get("/api/v1/account").json() == {"username": "joiner", "role": "student"}

    def change_password(old, new):
        return client.post_form("/account/", old_password=old, new_password1=new, new_password2=new).status

    assert change_password("wrong", PASSWORD[::-1]) == 200
    assert {change_password(PASSWORD, "short") for _ in range(11)} == {200}  # these are not failed logins
    assert change_password(PASSWORD, PASSWORD[::-1]) == 302
    assert [client.get("/").status, anonymous_client.get("/").status] == [200, 302]
    assert SiteClient(site, token).get("/api/v1/account").status == 401


def test_failed_logins_are_rate_limited(anonymous_client):
    usernames = ["Nobody" + " " * space_count for space_count in range(11)]
    responses = [anonymous_client.post_form("/login/", username=username, password="") for username in usernames]
    assert [response.status for response in responses] == [200] * 10 + [429]
    assert int(responses[-1].headers["Retry-After"]) > 0


def test_logout_without_a_session_redirects_to_login(anonymous_client):
    assert anonymous_client.post_form("/logout/").headers["Location"] == "/login/?next=/"


def test_account_with_submissions_cannot_be_deleted(site, instructor, student):
    inactive_student = site.log_in("inactive")
    student.submit(CORRECT_SOURCE)
    for client in inactive_student, student:
        instructor.post_form(f"/admin/server/person/{client.user_id}/delete/", post="yes")
    assert set(Person.objects.values_list("username", flat=True)) == {"instructor", "student"}


def test_instructor_adds_and_disables_an_assistant(instructor, anonymous_client):
    fields = {"username": "Assistant", "role": "assistant", "is_active": "on"}
    assert instructor.post_form("/admin/server/person/add/", **fields | {"role": "owner"}).status == 200
    assert [instructor.post_form("/admin/server/person/add/", **fields).status for _ in range(2)] == [302, 200]
    link = create_password_link(instructor, "assistant")
    assert anonymous_client.post_form(link, new_password1=PASSWORD, new_password2=PASSWORD).status == 302
    assert anonymous_client.get("/assignments/").status == 200

    user_id = link.split("/")[2]
    assert instructor.post_form(f"/admin/server/person/{user_id}/change/", **fields | {"is_active": ""}).status == 302
    assert anonymous_client.get("/assignments/").status == 302
    assert instructor.post_form("/people/link", username="assistant").status == 404


def test_new_password_link_invalidates_the_previous_one(instructor, student, anonymous_client):
    links = [create_password_link(instructor, "student") for _ in range(2)]
    assert [anonymous_client.get(link).status for link in links] == [404, 200]
