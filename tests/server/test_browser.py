"""Whole workflows in Chromium, as a learner, a student and an instructor perform them."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from judge.server.models import StoredSubmission
from tests.support.live_site import LiveSite, SiteClient
from tests.support.site_helpers import (
    CORRECT_SOURCE,
    MISSING_EPSILON_SOURCE,
    PASSWORD,
    PROBLEM_PAGE,
    copy_cookies,
    get_editor_text,
    get_submission_id,
    parse_csv,
    set_editor_text,
    upload_roster,
)

PROBLEM_LINK = f"a[href='{PROBLEM_PAGE}']"


def choose_password(page, link):
    page.goto(link)
    page.get_by_label("New password").fill(PASSWORD)
    page.get_by_label("Repeat the password").fill(PASSWORD)
    page.get_by_role("button", name="Save and log in").dblclick()
    expect(page.get_by_role("heading", name="Problems")).to_be_visible()


def download_csv(page, role, name):
    with page.expect_download() as download:
        page.get_by_role(role, name=name).click()
    return parse_csv(Path(download.value.path()).read_text(encoding="utf-8-sig"))


def create_csv_upload(content):
    return {"name": "class.csv", "mimeType": "text/csv", "buffer": content}


def test_learner_reads_a_diagnosis_and_fixes_the_mistake(single_user_site, open_page, cli):
    page = open_page(path=single_user_site.login_link)
    assert "token" not in page.url
    page.locator(PROBLEM_LINK).last.click()
    expect(page.locator("#statement math").first).to_be_visible()
    assert page.evaluate("""async () => (await document.fonts.load('1em "Site Math"')).length""") == 1
    assert "raise NotImplementedError" in get_editor_text(page)

    set_editor_text(page, MISSING_EPSILON_SOURCE)
    page.get_by_role("button", name="Submit").click()
    expect(page.locator(".mistake")).to_have_attribute("data-pitfall", "missing-epsilon")
    expect(page.locator("#status")).to_contain_text("Missing epsilon")
    expect(page.locator(".heat-map mark").first).to_be_visible()
    page.get_by_role("button", name="Find the smallest failing input").click()
    expect(page.locator("#counterexample")).to_contain_text("bn_var = torch.tensor(")
    expect(page.locator("#counterexample summary").first).to_be_in_viewport()
    page.get_by_role("tab", name="Hints").click()
    page.get_by_role("button", name="Show a hint").click()
    expect(page.locator("#hints .notice")).to_contain_text("variance")

    page.evaluate("editor.gotoLine(7); editor.focus()")
    for key in "End", "ArrowLeft":
        page.keyboard.press(key)
    page.keyboard.type(" + eps")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".verdict .success")).to_be_visible()
    page.keyboard.press("Control+Shift+Enter")
    expect(page.locator(".verdict")).to_contain_text("Accepted")

    page.get_by_role("tab", name="Solution").click()
    expect(page.locator("#solution")).to_contain_text("def composite_layer(")
    page.get_by_role("tab", name="History").click()
    page.get_by_role("button", name="View").nth(1).click()
    page.get_by_role("button", name="Put this in the editor").click()
    assert get_editor_text(page) == MISSING_EPSILON_SOURCE
    assert "def composite_layer(" in cli("solution", "composite-layer", env=single_user_site.environment).stdout


def test_instructor_creates_an_assignment_and_downloads_its_grades(tmp_path, native_sandbox, open_page):
    with LiveSite(tmp_path / "class", "--plain-http") as site:
        instructor_page = open_page(timezone_id="Asia/Tokyo")
        choose_password(instructor_page, site.login_link)
        instructor_page.get_by_role("link", name="People").click()
        roster = "ID;Name;Username\n007;Student Ä;alpha\n008;Student B;beta\n".encode("utf-16")
        instructor_page.get_by_label("Roster").set_input_files(create_csv_upload(roster))
        instructor_page.get_by_role("button", name="Import").click()
        links = {row["username"]: row["link"] for row in download_csv(instructor_page, "link", "Download the links")}
        instructor_page.get_by_role("link", name="Assignments").click()
        instructor_page.get_by_role("link", name="New assignment").click()
        instructor_page.wait_for_load_state()
        text_area = instructor_page.get_by_label("The assignment file")
        assert 'timezone = "Asia/Tokyo"' in text_area.input_value()
        text_area.fill('title = "Layers"\nattempts = 1\n[problems]\ncomposit-layer = 10')
        instructor_page.get_by_role("button", name="Save").click()
        expect(instructor_page.get_by_role("alert")).to_contain_text("'composite-layer'")
        text_area.fill(text_area.input_value().replace("composit-", "composite-"))
        instructor_page.get_by_role("button", name="Save").click()

        student_page = open_page()
        choose_password(student_page, links["alpha"])
        student_page.locator(PROBLEM_LINK).first.click()
        student_page.wait_for_load_state()
        set_editor_text(student_page, MISSING_EPSILON_SOURCE)
        student_page.get_by_role("button", name="Submit").click()
        expect(student_page.locator("#terms")).to_contain_text("1 of 1 attempts used")
        expect(student_page.get_by_role("button", name="Find the smallest failing input")).to_have_count(0)
        set_editor_text(student_page, CORRECT_SOURCE)
        student_page.get_by_role("button", name="Submit").click()
        expect(student_page.get_by_role("alert")).to_contain_text("no attempts left")
        expect(student_page.locator(".verdict")).to_have_count(0)
        student_page.goto(site.url)
        expect(student_page.get_by_text("8 of 10 points")).to_be_visible()
        assert SiteClient(site).get(links["alpha"].removeprefix(site.url)).status == 404

        expect(instructor_page.locator("#pitfalls")).to_contain_text("Missing epsilon")  # without a reload
        rows = download_csv(instructor_page, "link", "Download grades")
        assert [(row["student"], row["name"], row["status"], row["total"]) for row in rows] == [
            ("007", "Student Ä", "graded", "8"),
            ("008", "Student B", "missing", ""),
        ]
        assert not site.read_error_log()


def test_gradebook_form_asks_for_the_column_and_shows_the_notes(instructor, student, save_assignment, open_page):
    page = open_page(instructor, save_assignment('title = "Layers"', "[manual]\nstudent = 8"))
    export = b"Student,ID,SIS Login ID,Section,HW 1 (7)\nPoints Possible,,,,100\nSome Name,42,student,A,\n"
    page.locator("#export").set_input_files(create_csv_upload(export))
    page.get_by_label("LMS").select_option("canvas")
    page.get_by_role("button", name="Download gradebook").click()
    expect(page.locator("#gradebook-notes .error")).to_be_visible()
    page.get_by_label("Column to fill in").select_option("HW 1 (7)")
    assert download_csv(page, "button", "Download gradebook")[-1]["HW 1 (7)"] == "80"
    expect(page.locator("#gradebook-notes")).to_contain_text("scaled")


def test_save_from_an_older_edit_tab_shows_a_conflict(instructor, student, save_assignment, open_page):
    page = open_page(instructor, f"{save_assignment()}edit/")
    save_assignment(tables="[manual]\nstudent = 8")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#diff")).to_contain_text("+student = 8")


@pytest.mark.parametrize("gesture", ["double click", "held shortcut"])
def test_repeated_submit_gesture_is_one_attempt(student, save_assignment, open_page, gesture):
    save_assignment("attempts = 3")
    page = open_page(student, PROBLEM_PAGE)
    set_editor_text(page, CORRECT_SOURCE)
    for _ in range(3):  # each repeat comes after the previous response, as on a fast server
        if gesture == "double click":
            page.get_by_role("button", name="Submit").dblclick()
        else:
            for key in "Control", "Shift", "Enter":
                page.keyboard.down(key)
        expect(page.locator(".verdict")).to_contain_text("Accepted")
    expect(page.locator("#terms")).to_contain_text("1 of 3 attempts used")
    assert StoredSubmission.objects.count() == 1


def test_retry_after_a_lost_response_is_one_attempt(student, save_assignment, open_page):
    save_assignment("attempts = 1")
    page = open_page(student, PROBLEM_PAGE)
    page.route("**/draft", lambda route: route.abort())
    set_editor_text(page, CORRECT_SOURCE)
    page.route("**/submit", lambda route: (route.fetch(), route.abort()), times=1)
    page.get_by_role("button", name="Submit").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.get_by_role("button", name="Submit").click()
    expect(page.locator(".verdict")).to_contain_text("Accepted")
    assert StoredSubmission.objects.count() == 1


def test_page_opened_before_the_due_time_confirms_a_late_submission(student, save_assignment, open_page):
    save_assignment('due = "2999-01-01"', '[late]\nper_day = "10%"')
    page, questions = open_page(student, PROBLEM_PAGE), []
    page.on("dialog", lambda dialog: questions.append(dialog.message))
    set_editor_text(page, CORRECT_SOURCE)
    page.clock.set_fixed_time("2999-01-03T00:00:00Z")
    page.get_by_role("button", name="Submit").click()
    expect(page.locator(".verdict")).to_be_visible()
    assert "10%" in questions[0]


def test_pages_work_by_keyboard_in_dark_mode_on_a_narrow_screen(student, instructor, save_assignment, open_page):
    report_path = save_assignment()
    page = open_page(student, PROBLEM_PAGE, viewport={"width": 340, "height": 640}, color_scheme="dark")
    page.evaluate("localStorage.theme = 'auto'")  # as the admin pages store it
    page.reload()
    background_expression = "getComputedStyle(document.body).backgroundColor"
    dark_background = page.evaluate(background_expression)
    page.get_by_role("button", name="Light mode").click()
    page.reload()
    assert page.evaluate(background_expression) != dark_background

    page.get_by_role("tab", name="Statement").press("ArrowLeft")
    expect(page.locator("#solution")).to_be_visible()
    page.keyboard.press("Home")
    set_editor_text(page, MISSING_EPSILON_SOURCE)
    page.evaluate("editor.focus()")
    for key in "Escape", "Tab":
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Run")).to_be_focused()
    page.get_by_role("button", name="Plain editor").press("Enter")
    expect(page.get_by_role("textbox", name="Your solution")).to_have_value(MISSING_EPSILON_SOURCE)
    page.keyboard.press("Control+Shift+Enter")
    expect(page.locator(".verdict")).to_be_in_viewport()

    overflow_expression = "document.documentElement.scrollWidth - innerWidth"
    assert page.evaluate(overflow_expression) <= 0
    copy_cookies(instructor, page)
    for path in "/", "/account/", "/people/", "/assignments/", report_path, f"{report_path}edit/":
        page.goto(path)
        assert page.evaluate(overflow_expression) <= 0, path


def test_markup_in_names_code_and_output_is_shown_as_text(student, instructor, save_assignment, open_page):
    markup = "</code></pre></textarea></script><img src=x id=injected onerror=alert(1)>[a](/link)"
    report_path = save_assignment(f'title = "{markup}"')
    upload_roster(instructor, f"Username,Name\nstudent,{markup}\n")
    source = MISSING_EPSILON_SOURCE.replace("    return", f"    print('{markup}')\n    return")
    source += f"raise OSError('{markup}')\n"
    submission_id = get_submission_id(student.submit(source, name=markup))

    def assert_markup_is_text():
        expect(page.locator("main")).to_contain_text(markup)
        assert page.locator("#injected, a[href='/link']").count() == 0

    page = open_page(student, PROBLEM_PAGE)
    set_editor_text(page, source)
    page.get_by_role("button", name="Run").click()
    expect(page.locator(".example pre").first).to_contain_text(markup)
    assert_markup_is_text()
    instructor_paths = [report_path, "/assignments/", "/people/", f"/submissions/{submission_id}/"]
    instructor_paths += [f"/admin/server/person/{student.user_id}/change/", f"/people/{student.user_id}/submissions/"]
    for client, paths in (student, ["/", "/account/"]), (instructor, instructor_paths):
        copy_cookies(client, page)
        for path in paths:
            page.goto(path)
            assert_markup_is_text()
