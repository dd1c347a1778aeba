"""Sources and functions that the site's tests share."""

import csv
import html
import re

PROBLEM_PAGE = "/problems/composite-layer/"
PASSWORD = "correct horse battery"

CORRECT_SOURCE = """import torch
import torch.nn.functional as F


def composite_layer(x, bn_gamma, bn_beta, bn_mean, bn_var, conv_weight, eps=1e-5):
    shape = (1, -1, 1, 1)
    x = (x - bn_mean.view(shape)) / torch.sqrt(bn_var.view(shape) + eps)
    x = F.relu(bn_gamma.view(shape) * x + bn_beta.view(shape))
    return F.conv2d(x, conv_weight, padding=1)
"""
MISSING_EPSILON_SOURCE = CORRECT_SOURCE.replace(" + eps", "")  # scores 0.8
CRASHING_SOURCE = "def composite_layer(*arguments, **options):\n    return 1 / 0\n"  # scores 0


def vary_source(source, variant):
    """Return `source` with a comment added, so that the site treats it as new code."""
    return f"{source}# variant {variant}\n"


def parse_csv(text):
    """Return the rows of a CSV file as dictionaries."""
    return list(csv.DictReader(text.splitlines()))


def download_grades(grader, report_path, key_column="student"):
    """Return the status and the total in `grades.csv` for each value of `key_column`."""
    rows = parse_csv(grader.get(f"{report_path}grades.csv").text)
    return {row[key_column]: (row["status"], row["total"]) for row in rows}


def get_submission_id(response):
    """Return the id of the submission that an API response describes."""
    return int(response.headers["Content-Location"].rpartition("/")[2])


def upload_roster(instructor, text):
    """Import a roster, and return the message that the People page then shows."""
    instructor.post_multipart("/people/roster", roster=text.encode())
    return html.unescape(re.search(r'role="status">(.*)</p>', instructor.get("/people/").text)[1])


def copy_cookies(client, page):
    """Give the browser profile of `page` the session of `client`."""
    url = f"http://127.0.0.1:{client.port}"
    page.context.add_cookies([{"name": name, "value": value, "url": url} for name, value in client.cookies.items()])


def set_editor_text(page, source):
    """Replace the text in the problem page's editor."""
    page.evaluate("source => editor.setValue(source, -1)", source)


def get_editor_text(page):
    """Return the text in the problem page's editor."""
    return page.evaluate("editor.getValue()")
