"""Drafts survive reloads and outages, and an older copy never overwrites a newer one."""

import pytest
from playwright.sync_api import expect

from judge.server.models import DraftBackup, Workspace
from judge.server.practice.drafts import MAX_BACKUPS
from tests.support.site_helpers import PROBLEM_PAGE, copy_cookies, get_editor_text, set_editor_text


def post_draft(client, source, editor_id, **versions):
    """Post a draft, and return the text that the server then holds."""
    return client.post(f"{PROBLEM_PAGE}draft", source=source, editorId=editor_id, versions=versions).json()["source"]


def list_backups():
    return set(DraftBackup.objects.values_list("source", flat=True))


def save_text(page, source):
    set_editor_text(page, source)
    expect(page.locator("#save-status")).to_have_text("Saved")


def test_draft_is_replaced_only_by_a_descendant(student):
    assert post_draft(student, "first", "a", a=1) == "first"
    assert post_draft(student, "third", "a", a=3) == "third"
    assert post_draft(student, "delayed second", "a", a=2) == "third"
    assert post_draft(student, "stale", "b", a=1, b=9) == "third"
    assert post_draft(student, "fourth", "c", a=3, c=1) == "fourth"
    assert student.post(f"{PROBLEM_PAGE}draft", source="unversioned").json()["source"] == "fourth"
    assert list_backups() == {"third", "delayed second", "stale", "fourth", "unversioned"}


def test_backups_are_limited_to_the_newest(student):
    post_draft(student, "current", "a", a=1)
    for index in range(MAX_BACKUPS + 5):
        post_draft(student, str(index), "b", b=index)
    assert list_backups() == {"current", *map(str, range(6, MAX_BACKUPS + 5))}


def test_a_draft_survives_a_reload_a_lost_connection_and_an_expired_login(site, student, open_page):
    page = open_page(student, PROBLEM_PAGE)
    set_editor_text(page, "\n# one </script></textarea>")
    page.reload()
    assert get_editor_text(page) == "\n# one </script></textarea>"
    page.wait_for_function("() => localStorage.length === 0")
    assert get_editor_text(open_page(student, PROBLEM_PAGE)) == "\n# one </script></textarea>"

    page.context.set_offline(True)
    set_editor_text(page, "# two")
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    page.reload()
    assert get_editor_text(page) == "# two"

    page.context.clear_cookies()
    set_editor_text(page, "# three")
    page.get_by_role("link", name="Log in again").click()
    copy_cookies(site.log_in("other"), page)
    page.goto(PROBLEM_PAGE)
    assert "NotImplementedError" in get_editor_text(page)
    copy_cookies(student, page)
    page.reload()
    assert get_editor_text(page) == "# three"
    assert not list_backups()


def test_save_that_completes_while_the_page_reloads_is_not_lost(student, open_page):
    """The server renders the page, then the previous page's save succeeds and clears its local copy."""
    page = open_page(student, PROBLEM_PAGE)
    save_text(page, "# old")
    stale_html = student.get(PROBLEM_PAGE).text
    save_text(page, "# new")
    assert page.evaluate("localStorage.length") == 0

    page.route(f"**{PROBLEM_PAGE}", lambda route: route.fulfill(body=stale_html, content_type="text/html"))
    page.reload()

    assert get_editor_text(page) == "# new"
    save_text(page, "# newer")
    assert (Workspace.objects.get().draft, list_backups()) == ("# newer", set())


def test_lost_acknowledgement_is_not_a_conflict(student, open_page):
    page = open_page(student, PROBLEM_PAGE)
    page.route("**/draft", lambda route: (route.fetch(), route.abort()), times=1)
    set_editor_text(page, "# one")
    expect(page.locator("#save-status")).to_have_text("Saved in this browser")
    save_text(page, "# two")
    assert (Workspace.objects.get().draft, list_backups()) == ("# two", set())


@pytest.mark.parametrize("second_editor", ["tab", "browser"])
def test_typing_in_an_older_editor_keeps_the_newer_draft_and_both_are_recoverable(student, open_page, second_editor):
    old_page = open_page(student, PROBLEM_PAGE)
    save_text(old_page, "# old")
    new_page = old_page.context.new_page() if second_editor == "tab" else open_page(student)
    new_page.goto(PROBLEM_PAGE)
    save_text(new_page, "# new")

    old_page.evaluate("editor.focus()")
    old_page.keyboard.type(" ")

    expect(old_page.locator("#conflict")).to_be_visible()
    assert get_editor_text(old_page) == Workspace.objects.get().draft == "# new"
    old_page.get_by_role("button", name="Use the other text").click()
    expect(old_page.locator("#save-status")).to_have_text("Saved")
    assert Workspace.objects.get().draft == " # old"
    old_page.get_by_role("tab", name="History").click()
    old_page.get_by_role("button", name="Open backup").nth(1).click()
    old_page.get_by_role("button", name="Put this in the editor").click()
    assert get_editor_text(old_page) == "# new"


def test_opening_the_problem_with_an_older_unsaved_draft_keeps_the_newer_one(student, open_page):
    old_page = open_page(student, PROBLEM_PAGE)
    old_page.route("**/draft", lambda route: route.abort())
    set_editor_text(old_page, "# typed offline")
    old_page.goto("/")
    old_page.unroute("**/draft")
    save_text(open_page(student, PROBLEM_PAGE), "# new")

    old_page.goto(PROBLEM_PAGE)

    expect(old_page.locator("#conflict")).to_be_visible()
    assert get_editor_text(old_page) == Workspace.objects.get().draft == "# new"
    assert list_backups() == {"# new", "# typed offline"}


def test_two_offline_tabs_both_keep_their_text(student, open_page):
    first_tab = open_page(student, PROBLEM_PAGE)
    context = first_tab.context
    second_tab = context.new_page()
    second_tab.goto(PROBLEM_PAGE)
    context.set_offline(True)
    for tab, source in (first_tab, "# first"), (second_tab, "# second"):
        set_editor_text(tab, source)
        tab.close()
    context.set_offline(False)

    page = context.new_page()
    page.goto(PROBLEM_PAGE)

    expect(page.locator("#conflict")).to_be_visible()
    assert list_backups() == {"# first", "# second"}


def test_unsaved_draft_of_the_previous_release_is_restored(student, open_page):
    page = open_page(student, "/")
    page.evaluate(f"localStorage['draft/{student.user_id}/composite-layer'] = '# unsaved'")
    page.goto(PROBLEM_PAGE)
    expect(page.locator("#save-status")).to_have_text("Saved")
    assert get_editor_text(page) == Workspace.objects.get().draft == "# unsaved"
