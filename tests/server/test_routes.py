"""Requests every route in the URL configuration, so that a new route is covered too."""

import itertools
import json
import re

import numpy as np
from django.conf import settings
from django.urls import get_resolver

from judge.server.models import StoredAssignment
from tests.support.live_site import SiteClient
from tests.support.site_helpers import CORRECT_SOURCE, MISSING_EPSILON_SOURCE, PROBLEM_PAGE, get_submission_id

# It prints every input that it receives, and puts them in an exception.
LEAKING_SOURCE = (
    MISSING_EPSILON_SOURCE.replace("    shape =", "    inputs.append(x.tolist()); print(inputs)\n    shape =").replace(
        "    return", "    assert len(inputs) < 30, inputs\n    return"
    )
    + "inputs = []\n"
)


def list_routes(patterns, prefix="/"):
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        yield from list_routes(pattern.url_patterns, route) if hasattr(pattern, "url_patterns") else [route]


def list_paths(problem_ids, object_ids):
    """Return every route but logout, with each combination of the ids substituted for its parameters."""
    paths = set()
    for route, problem_id, object_id in itertools.product(
        list_routes(get_resolver().url_patterns), problem_ids, object_ids
    ):
        path = re.sub(r"\(\?P<\w+>[^)]*\)|<[^>]*>", str(object_id), route.replace("<str:problem_id>", problem_id))
        paths.add(path.replace("^", "").replace("$", ""))
    return sorted(path for path in paths if "logout" not in path)


def request_all(client, paths, source):
    """Yield each path with its response to GET, and with its response to POST."""
    body = json.dumps({"source": source, "problem": "composite-layer", "explain": True})
    for path in paths:
        yield path, client.get(path)
        yield path, client.request("POST", path, body, Content_Type="application/json")


def extract_numbers(text):
    """Return the decimal numbers in `text`, rounded to the four digits that a page shows."""
    return {f"{float(number):.4g}" for number in re.findall(r"-?\d+\.\d{3,}(?:e-?\d+)?", text)}


def is_login_required(response):
    return response.status == 401 or response.headers["Location"].startswith("/login/")


def test_single_user_site_serves_only_the_login_page_without_the_token(single_user_site):
    client = SiteClient(single_user_site, "wrong-token")
    paths = [path for path in list_paths(["composite-layer"], [1]) if not path.startswith("/join/")]
    responses = request_all(client, [*paths, "/?token=wrong"], CORRECT_SOURCE)
    assert {path for path, response in responses if response.status == 200 or not is_login_required(response)} == {
        "/login/"
    }
    assert client.get("/join/").status == 404
    assert client.get("/static/judge/site.css").status == 200


def test_multi_user_site_requires_a_login(anonymous_client):
    for path, response in request_all(anonymous_client, list_paths(["composite-layer"], [1]), CORRECT_SOURCE):
        assert path.startswith(("/login/", "/join/")) or is_login_required(response), path


def test_no_route_leaks_submissions_hidden_cases_seeds_or_references(site, instructor, save_assignment, judge):
    student, other_student = site.log_in("first"), site.log_in("second")
    student.post("/problems/dense-block/give-up")  # before the assignment withholds it
    report_path = save_assignment('due = "2001-01-01"', "[late]\ncutoff_days = 9e4")
    exam_text = 'title = "Secret exam"\nrelease = 2999-01-01T00:00:00Z\n[problems]\ndense-layer = 1'
    assignment_ids = [int(path.split("/")[2]) for path in (report_path, instructor.save_assignment(exam_text))]
    object_ids = {*assignment_ids, other_student.user_id}
    for client in student, other_student:
        for editor_id in "ab":  # the second save conflicts, which creates backups
            draft = {"editorId": editor_id, "versions": {editor_id: 1}}
            client.post(f"{PROBLEM_PAGE}draft", source=f"# {editor_id} draft of {client.username}.", **draft)
        object_ids.add(get_submission_id(client.submit(f"{CORRECT_SOURCE}print('code of {client.username}.')")))
    object_ids.add(int(re.search(r"backups/(\d+)", other_student.get(PROBLEM_PAGE).text)[1]))
    seed = StoredAssignment.objects.get(pk=assignment_ids[0]).seed
    suite = judge.get_evaluator("composite-layer").get_seeded_suite(int(seed, 16))
    inputs = [extract_numbers(str(np.frombuffer(case[0].arguments["x"].data).tolist())) for case in suite.cases]
    hidden_inputs = [numbers for numbers in inputs if len(numbers) >= 8]
    assert len(hidden_inputs) > 20

    all_text = ""
    paths = list_paths(["composite-layer", "dense-block", "dense-layer"], object_ids)
    for path, response in request_all(student, paths, LEAKING_SOURCE):
        assert response.status < 500 and response.status != 429, path
        if path.startswith(("/assignments/", "/people/", "/admin/")) or "dense-layer" in path:
            assert response.status in (302, 403, 404, 405), path
        if "dense-layer" not in path:
            assert not re.search(r"(?<![\w-])dense-layer(?![\w-])", response.text), path
        shown_numbers = extract_numbers(response.text)
        assert not any(numbers <= shown_numbers for numbers in hidden_inputs), path
        all_text += response.text

    assert "code of first." in all_text and "draft of first." in all_text
    reference_marker = "def scale_and_shift("
    for secret in "of second.", settings.SECRET_KEY, seed, str(int(seed, 16)), "Secret exam", reference_marker:
        assert secret not in all_text
    assert "The smallest failing input" not in all_text
    assert not re.search(r'"counterexample":\{"label"|"behaviour":"\w', all_text)
    assert reference_marker in instructor.get("/problems/dense-block/").text


def test_assistant_can_grade_but_not_manage(site, save_assignment):
    assistant, report_path = site.log_in("assistant", "assistant"), save_assignment()
    assert [assistant.get(path).status for path in (report_path, f"{report_path}grades.csv")] == [200, 200]
    assert assistant.post_form(f"{report_path}regrade").status == 302
    for path in "/people/", "/people/links.csv", f"{report_path}edit/", "/assignments/new/", "/admin/login/":
        assert assistant.get(path).status == 403


def test_cross_site_request_cannot_submit(student):
    body = json.dumps({"source": CORRECT_SOURCE})
    assert student.request("POST", f"{PROBLEM_PAGE}submit", body, X_CSRFToken="").status == 403
    assert student.request("POST", "/api/v1/submissions", body, Authorization="").status == 401
