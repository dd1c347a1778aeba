"""`report.html`, in a browser."""

import re
import shutil

import pytest

from judge.course.sample import write_sample
from tests.support.classwork import CORRECT_SOLUTION, CRASHING_SOLUTION, HALVED_OUTPUT, HOMEWORK, MISSING_EPSILON

MARKUP = "<img src=x onerror=window.hit=1>"
LOOP_SOLUTION = """import torch

def composite_layer(x, bn_gamma, bn_beta, bn_mean, bn_var, conv_weight, eps=1e-5):
    padded = torch.zeros(x.shape[0], x.shape[1], x.shape[2] + 2, x.shape[3] + 2, dtype=x.dtype)
    for c in range(x.shape[1]):
        plane = (x[:, c] - bn_mean[c]) * (bn_var[c] + eps) ** -0.5 * bn_gamma[c] + bn_beta[c]
        padded[:, c, 1:-1, 1:-1] = plane.clamp(min=0)
    windows = padded.unfold(2, 3, 1).unfold(3, 3, 1)
    return torch.einsum("nchwij,kcij->nkhw", windows, conv_weight)
"""


@pytest.fixture(scope="module")
def browser(skip_or_fail):
    from playwright.sync_api import sync_playwright

    executable_path = shutil.which("chromium") or skip_or_fail("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable_path)


def list_visible_ids(page):
    return page.locator("#rows td:first-child").all_inner_texts()


def test_report_links_to_each_submission_and_escapes_markup(grade, browser):
    printing_solution = HALVED_OUTPUT.replace("    return", f"    print('</script><!--{MARKUP}')\n    return")
    files = {"ana.py": CORRECT_SOLUTION, "ben.py": MISSING_EPSILON, "zoe.py": HALVED_OUTPUT}
    files |= {f"wei/{MARKUP}.py": printing_solution, f"{MARKUP}.pdf": "%PDF"}
    run = grade(files, assignment=HOMEWORK.replace("HW1", MARKUP), roster=f"id,name\nwei,{MARKUP}\n")
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto((run.output_directory / "report.html").as_uri())
    assert len(list_visible_ids(page)) == 5
    assert "25%" in page.locator(".pitfall").inner_text()
    page.click(".pitfall button")
    assert list_visible_ids(page) == ["ben"]
    page.click("#reteach [data-student-indices] >> nth=1")
    assert list_visible_ids(page) == ["wei", "zoe"]
    page.click("#clear-filter")
    page.fill("#search", "wei")
    page.click("#rows button")
    dialog_text = page.inner_text("dialog")
    assert all(text in dialog_text for text in (f"{MARKUP} (wei)", f"{MARKUP}.py", f"  </script><!--{MARKUP}"))
    assert (page.locator("img").count(), len(requests), errors) == (0, 1, [])


def test_report_shows_shared_crash_and_lateness_and_searches_identifiers(grade, browser):
    files = {
        "HW1_aruiz_attempt_2027-01-04-10-00-00_hw.py": CRASHING_SOLUTION,
        "HW1_wchen_attempt_2027-01-04-10-00-00_hw.py": CRASHING_SOLUTION + "# mine",
        "HW1_zmuller_attempt_2027-01-06-10-00-00_hw.py": CORRECT_SOLUTION,
    }
    roster = "ID,Username,Name\n7001,aruiz,Ana Ruiz\n7002,wchen,Wei Chen\n7003,zmuller,Zoë Müller\n"
    run = grade(files, assignment=HOMEWORK, roster=roster)
    page = browser.new_page()
    page.goto((run.output_directory / "report.html").as_uri())
    assert "AttributeError" in page.inner_text("#reteach summary")
    page.click("#reteach [data-student-indices]")
    assert list_visible_ids(page) == ["aruiz", "wchen"]
    page.click("#clear-filter")
    for query in "7003", "muller zoe", "late":
        page.fill("#search", query)
        assert page.locator("#rows td").all_inner_texts()[::4] == ["zmuller", "2 days"]


def test_similarity_finds_renamed_copy_and_ignores_common_code(grade_with_stub, root):
    renamed_copy = (
        LOOP_SOLUTION.replace("padded", "big").replace("plane", "p").replace("    for", "    # loop\n    for")
    )
    files = {f"s{index}.py": f"{CORRECT_SOLUTION}# {index}" for index in range(6)}
    files |= {"ana.py": LOOP_SOLUTION, "ben.py": renamed_copy, "wei.py": "x = 1"}
    files["copier.py"] = (root / "reference/composite_layer.py").read_text()
    assignment = 'groups = [["ana", "zoe"]]\n[problems]\ncomposite-layer = 1'
    roster = "\n".join(["id", "zoe", *(name.removesuffix(".py") for name in files)])
    expected_rows = grade_with_stub(files, assignment=assignment, roster=roster).rows
    run = grade_with_stub(files, "--similarity", assignment=assignment, roster=roster)
    page = (run.output_directory / "report.html").read_text()
    pairs = re.findall(r"similar in composite-layer: <bdi>(.*?)</bdi> and <bdi>(.*?)</bdi>", page)
    assert sorted(pairs) == [("ana", "ben"), ("copier", "the reference")]
    assert "<mark>        big[:, c, 1:-1, 1:-1]" in page
    assert run.rows == expected_rows
    assert [student_id for student_id, row in run.rows.items() if "reference" in row["notes"]] == ["copier"]


def test_sample_class_is_graded_and_labelled_synthetic(grade, tmp_path):
    write_sample(tmp_path / "sample", 12)
    run = grade(
        "sample/submissions.zip", "--assignment", "sample/homework.toml", "--roster", "sample/gradebook-export.csv"
    )
    assert sorted(row["status"] for row in run.rows.values()) == ["graded"] * 10 + ["missing", "unreadable"]
    assert all("Synthetic" in row["name"] for row in run.rows.values())
