"""The requests and responses of `/api/v1`."""

import re

import pytest

from judge.results.model import Result
from tests.support.site_helpers import MISSING_EPSILON_SOURCE


def test_submission_returns_the_record_and_its_location(student):
    response = student.submit(MISSING_EPSILON_SOURCE)
    result = Result.from_dict(response.json())
    assert (result.verdict, result.score, result.pitfalls) == ("wrong_answer", 0.8, ["missing-epsilon"])
    assert student.get(response.headers["Content-Location"]).json() == response.json()


@pytest.mark.parametrize(
    ("body", "expected_status", "expected_text"),
    [
        (b"", 400, "JSON"),
        (b"[]", 400, "Expected `object`"),
        (b'{"source": "\xff"}', 400, "JSON"),
        (b'{"source": "\\ud800"}', 400, "JSON"),
        pytest.param(b'{"other": ' + b"[" * 100_000, 400, "JSON", id="deep nesting"),
        (b'{"problem": "softmax"}', 400, "`source`"),
        (b'{"source": 1}', 400, "$.source"),
        (b'{"source": "x", "key": "\\u0000"}', 400, "$.key"),
        (b'{"source": "x = 1"}', 400, "function"),
        (b'{"source": "x", "problem": "sofmax"}', 404, "'softmax'"),
        pytest.param(b'{"source": "%s"}' % (b"#" * 1_000_001), 413, "1 MB", id="large source"),
        pytest.param(b" " * 8_000_001, 413, "8 MB", id="large body"),
    ],
)
def test_invalid_request_gets_an_error_that_names_the_cause(owner, body, expected_status, expected_text):
    response = owner.request("POST", "/api/v1/submissions", body)
    assert response.status == expected_status
    assert expected_text in response.json()["error"]


@pytest.mark.parametrize(
    ("path", "expected_status"),
    [("submissions", 405), (f"submissions/{10**30}", 404), ("unknown", 404), ("%00", 404)],
)
def test_invalid_url_gets_a_json_error(student, path, expected_status):
    response = student.get(f"/api/v1/{path}")
    assert response.status == expected_status
    assert response.json()["error"]


def test_openapi_document_defines_its_references_and_covers_the_record(student):
    response = student.get("/api/v1/openapi.json")
    schemas = response.json()["components"]["schemas"]
    assert set(re.findall(r"#/components/schemas/(\w+)", response.text)) == schemas.keys()
    assert schemas["Result"]["properties"].keys() == student.submit(MISSING_EPSILON_SOURCE).json().keys()
