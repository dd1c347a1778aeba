"""`judge login` and `judge submit --server`, against a real site."""

import json
import os

from judge.client.service import submit_to_site
from judge.submission.reader import read_submission, read_submission_file
from tests.support.site_helpers import CORRECT_SOURCE, MISSING_EPSILON_SOURCE


def test_login_then_submit_imports_neither_torch_nor_django(site, student, cli, tmp_path):
    (tmp_path / "mine.py").write_text(MISSING_EPSILON_SOURCE)
    assert "judge login" in cli("submit", "mine.py", "--server", site.url).stderr
    assert cli("login", site.url, stdin=None, input="wrong\n").returncode == 2
    login = cli("login", f"127.0.0.1:{site.port}/account/", stdin=None, input=student.token)
    assert (login.returncode, student.username in login.stdout) == (0, True)

    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    completed = cli("submit", "mine.py", "--server", site.url, "--json", "--explain", env=environment)
    assert completed.returncode == 1
    assert json.loads(completed.stdout)["counterexample"]
    imported_modules = {line.rpartition("|")[2].strip() for line in completed.stderr.splitlines()}
    assert imported_modules & {"httpx", "torch", "django"} == {"httpx"}


def test_open_assignment_gives_notices_for_attempts_and_ignored_explain(site, student, save_assignment, monkeypatch):
    monkeypatch.setenv("JUDGE_TOKEN", student.token)
    save_assignment("attempts = 3")
    remote_result = submit_to_site(site.url, read_submission(MISSING_EPSILON_SOURCE), None, explain=True)
    attempts_notice, explain_notice = remote_result.notices
    assert remote_result.result.counterexample is None
    assert "1 of 3" in attempts_notice
    assert "--explain was ignored" in explain_notice


def test_notebook_is_sent_with_the_modules_that_it_imports(site, student, tmp_path, monkeypatch):
    monkeypatch.setenv("JUDGE_TOKEN", student.token)
    (tmp_path / "layers.py").write_text(CORRECT_SOURCE)
    cells = [{"cell_type": "code", "source": source} for source in ("!ls", "from layers import composite_layer")]
    (tmp_path / "work.ipynb").write_text(json.dumps({"cells": cells}))
    assert submit_to_site(site.url, read_submission_file(tmp_path / "work.ipynb"), None).result.verdict == "accepted"


def test_https_login_to_a_plain_http_site_suggests_the_http_url(single_user_site, cli):
    authority = f"127.0.0.1:{single_user_site.port}"
    completed = cli("login", f"https://{authority}", stdin=None, input="token\n", timeout=30)
    assert (completed.returncode, f"http://{authority}" in completed.stderr) == (3, True)
