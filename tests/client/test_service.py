"""`judge login` and `judge submit --server`, against a mock site."""

import contextlib
import json
import socket
import stat
import threading

import httpx
import msgspec
import pytest
from click.testing import CliRunner

from judge.cli.main import cli
from judge.client import http
from judge.client.credentials import load_token, save_token
from judge.client.service import log_in, submit_to_site
from judge.config import get_data_directory
from judge.errors import JudgeError, UnsupportedFormatError, UsageError
from judge.submission.reader import read_submission
from tests.rendering.records import build_result_filled_with, build_wrong_answer

ESCAPE_CODES = "<\x1b]0;title\x07\x9b2J\r\u202e>"
SUBMISSION = read_submission("x = 1")
RESULT = build_wrong_answer()


def build_response(body, status=200, headers=b""):
    content = msgspec.json.encode(body)
    return b"HTTP/1.0 %d -\r\n%sContent-Length: %d\r\n\r\n%s" % (status, headers, len(content), content)


def fail_to_read_token(account_url):
    pytest.fail(f"The token from {account_url} was requested.")


@pytest.mark.parametrize(
    ("url", "expected_origin"),
    [
        (" HTTPS://Judge.Example.edu:443/problems/softmax/?a=b ", "https://judge.example.edu"),
        ("judge.example.edu", "https://judge.example.edu"),
        ("localhost:8000/account/", "http://localhost:8000"),
        ("[::1]:80", "http://[::1]"),
    ],
)
def test_any_page_url_is_reduced_to_its_origin(url, expected_origin):
    assert http.parse_origin(url) == expected_origin


@pytest.mark.parametrize("url", ["", "ftp://localhost", "http://localhost:port", "http://[", "a b", "me@localhost"])
def test_invalid_url_is_rejected(url):
    with pytest.raises(UsageError, match="not the URL of a site"):
        http.parse_origin(url)


def test_login_stores_the_token_privately_for_its_origin_only(mock_site, monkeypatch):
    monkeypatch.delenv("JUDGE_TOKEN")
    mock_site.responses = [build_response({"username": "student1"})]
    assert log_in(f"{mock_site.url}/login/?token=secret&next=/", fail_to_read_token).username == "student1"
    assert mock_site.requests[0].headers["Authorization"] == "Bearer secret"
    assert (load_token(mock_site.url), load_token("http://localhost")) == ("secret", None)
    assert stat.S_IMODE((get_data_directory() / "logins.json").stat().st_mode) == 0o600


def test_rejected_token_is_not_stored(mock_site):
    mock_site.responses = [build_response({}, 401)]
    with pytest.raises(UsageError, match="rejected the token"):
        log_in(mock_site.url, fail_to_read_token)
    assert load_token(mock_site.url) is None


@pytest.mark.parametrize(
    ("content", "error_type"), [('{"format": 2, "tokens": []}', UnsupportedFormatError), ('{"tok', UsageError)]
)
def test_unreadable_credentials_file_is_not_overwritten(content, error_type):
    path = get_data_directory() / "logins.json"
    path.parent.mkdir()
    path.write_text(content)
    with pytest.raises(error_type):
        save_token("http://localhost", "secret")
    assert path.read_text() == content


@pytest.mark.parametrize("reply", [b"", b"HTTP/1.0 400 Bad Request\r\n\r\n"], ids=["no response", "HTTP error"])
def test_https_to_a_plain_http_site_fails_without_retries(monkeypatch, reply):
    monkeypatch.setattr(http, "TIMEOUT", httpx.Timeout(60, connect=0.2 if not reply else 30))
    monkeypatch.setattr(http.time, "sleep", lambda _: pytest.fail("The request was retried."))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        authority = f"127.0.0.1:{listener.getsockname()[1]}"

        def send_reply():
            with listener.accept()[0] as connection, contextlib.suppress(ConnectionResetError):
                connection.recv(65536)
                connection.sendall(reply)
                connection.recv(65536)

        threading.Thread(target=send_reply, daemon=True).start()
        with pytest.raises(JudgeError, match=f"use http://{authority}"):
            log_in(f"https://{authority}", lambda _: "token")


@pytest.mark.usefixtures("mock_site")
def test_refused_connection_is_reported_as_not_submitted():
    with socket.socket() as unused_socket:
        unused_socket.bind(("127.0.0.1", 0))
        with pytest.raises(JudgeError, match="Cannot reach") as raised:
            submit_to_site(f"127.0.0.1:{unused_socket.getsockname()[1]}", SUBMISSION, None)
    assert "may have stored" not in str(raised.value)


def test_lost_response_is_retried_with_the_same_idempotency_key(mock_site):
    truncated_response = build_response(RESULT)[:-5]
    mock_site.responses = [b"", truncated_response, *[build_response("", 502)] * 4, build_response(RESULT)]
    assert submit_to_site(mock_site.url, SUBMISSION, None).result == RESULT
    assert len({json.loads(request.body)["key"] for request in mock_site.requests[:7]}) == 1


def test_exhausted_retries_warn_that_the_submission_may_be_stored(mock_site):
    mock_site.responses = [b""]
    with pytest.raises(JudgeError, match="may have stored the submission"):
        submit_to_site(mock_site.url, SUBMISSION, None)


def test_pending_submission_is_polled(mock_site):
    mock_site.responses = [build_response({"id": 7}, 202), build_response(RESULT), build_response([])]
    assert submit_to_site(mock_site.url, SUBMISSION, None).result == RESULT
    assert mock_site.requests[1].path == "/api/v1/submissions/7"


def test_redirect_is_not_followed(mock_site):
    mock_site.responses = [build_response("", 307, b"Location: /elsewhere\r\n")]
    with pytest.raises(UsageError, match="status 307"):
        submit_to_site(mock_site.url, SUBMISSION, None)
    assert len(mock_site.requests) == 1


def test_oversized_response_is_rejected(mock_site, monkeypatch):
    monkeypatch.setattr(http, "MAX_RESPONSE_BYTES", 100)
    mock_site.responses = [build_response(RESULT)]
    with pytest.raises(JudgeError, match="exceeds"):
        submit_to_site(mock_site.url, SUBMISSION, None)


def test_record_of_a_later_format_is_rejected(mock_site):
    mock_site.responses = [build_response(build_wrong_answer(format=99))]
    with pytest.raises(UnsupportedFormatError):
        submit_to_site(mock_site.url, SUBMISSION, None)


@pytest.mark.parametrize(
    ("problem_fields", "expected_phrase"),
    [({"allows_explain": False}, "was ignored"), ({"allows_explain": True}, "found no"), ({}, "or withholds")],
)
def test_missing_counterexample_gets_a_notice(mock_site, problem_fields, expected_phrase):
    problems = [{"id": RESULT.problem, "notice": ""} | problem_fields]
    mock_site.responses = [build_response(RESULT), build_response(problems)] * 2
    [notice] = submit_to_site(mock_site.url, SUBMISSION, None, explain=True).notices
    assert expected_phrase in notice
    assert submit_to_site(mock_site.url, SUBMISSION, None).notices == ()


@pytest.mark.parametrize(
    ("response", "command"),
    [
        pytest.param(build_response(build_result_filled_with(ESCAPE_CODES)), "submit mine.py --server", id="result"),
        pytest.param(
            build_response(build_result_filled_with(ESCAPE_CODES)), "submit mine.py --json --server", id="json"
        ),
        pytest.param(build_response({"error": ESCAPE_CODES}, 403), "submit mine.py --server", id="error"),
        pytest.param(build_response({"verdict": ESCAPE_CODES}), "submit mine.py --server", id="invalid record"),
        pytest.param(build_response({"username": ESCAPE_CODES}), "login", id="login"),
    ],
)
def test_site_cannot_send_escape_codes_to_the_terminal(mock_site, tmp_path, monkeypatch, response, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text("x = 1")
    mock_site.responses = [response, build_response([{"id": ESCAPE_CODES, "notice": ESCAPE_CODES}])]
    output = CliRunner().invoke(cli, [*command.split(), mock_site.url], color=True).output
    assert "0;title" in output
    assert "JUDGE_DEBUG" not in output
    assert not set(output) & set("\x07\x1b\x9b\r\u202e")
