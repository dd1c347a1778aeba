"""The `judge serve` command: its options, its files, and the documented deployments."""

import contextlib
import os
import re
import socket
import sqlite3
import stat
import subprocess
import sys
import sysconfig
import venv

import pytest

from tests.support.live_site import LiveSite, SiteClient, find_free_port
from tests.support.site_helpers import CORRECT_SOURCE, MISSING_EPSILON_SOURCE, PASSWORD, PROBLEM_PAGE

PUBLIC_URL = "https://judge.example.edu"


@pytest.fixture(scope="module")
def multi_user_site(tmp_path_factory, native_sandbox):
    with LiveSite(tmp_path_factory.mktemp("class"), "--plain-http", JUDGE_TOKEN="token-of-a-course") as site:
        site.student = site.create_users({"student": "student"})["student"]
        yield site
        assert not site.read_error_log()


@pytest.mark.parametrize(
    ("options", "expected_text"),
    [
        (["--host", "0.0.0.0"], "--plain-http"),
        (["--plain-http", "--sandbox", "none"], "--sandbox none"),
        (["--public-url", "http://judge.example.edu"], "https://"),
        (["--public-url", PUBLIC_URL, "--plain-http"], "not both"),
    ],
)
def test_unsafe_options_are_rejected(cli, options, expected_text):
    process = cli("serve", *options)
    assert process.returncode == 2 and expected_text in process.stderr


def test_port_in_use_is_reported(cli):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        process = cli("serve", "--port", port)
    assert process.returncode == 2 and str(port) in process.stderr


def test_second_server_on_the_same_directory_is_rejected(cli, multi_user_site):
    process = cli("serve", "--plain-http", "--port", "0", env=multi_user_site.environment)
    assert process.returncode == 2 and "Another `judge serve`" in process.stderr


def test_unreachable_database_is_reported_without_its_password(cli, native_sandbox):
    environment = {**os.environ, "DATABASE_URL": f"postgres://judge:hunter2@127.0.0.1:{find_free_port()}/judge"}
    process = cli("serve", "--plain-http", "--port", "0", env=environment)
    assert process.returncode == 3 and "database" in process.stderr and "hunter2" not in process.stderr


def test_multi_user_site_neither_prints_nor_accepts_the_token_variable(multi_user_site):
    assert "token-of-a-course" not in multi_user_site.output
    assert SiteClient(multi_user_site, "token-of-a-course").get("/api/v1/account").status == 401


@pytest.mark.parametrize("file_name", ["secret-key", "site.sqlite3", "site.sqlite3-wal"])
def test_other_users_and_submissions_cannot_read_the_sites_files(multi_user_site, file_name):
    path = multi_user_site.home / "class" / file_name
    source = f"def composite_layer(*_, **__):\n    print(open({str(path)!r}, 'rb').read(99))"
    assert multi_user_site.student.submit(source).json()["error"]["exception"] == "PermissionError"
    assert not stat.S_IMODE(path.stat().st_mode | path.parent.stat().st_mode) & 0o077


def test_deployment_behind_a_tls_proxy(tmp_path, native_sandbox):
    with LiveSite(tmp_path / "class", JUDGE_PUBLIC_URL=PUBLIC_URL, JUDGE_INSTRUCTOR_PASSWORD=PASSWORD) as site:
        assert "no issues" in site.run_manage_command("check", "--deploy", "--fail-level", "DEBUG")
        client = SiteClient(site)
        assert client.get("/login/").headers["Location"] == f"{PUBLIC_URL}/login/"
        assert client.get("/static/judge/site.css").status == 200

        proxy_headers = {"Host": "judge.example.edu", "X_Forwarded_Proto": "https", "Origin": PUBLIC_URL}
        csrf_token = re.search(r'csrfmiddlewaretoken" value="(\w+)', client.get("/login/", **proxy_headers).text)[1]

        def log_in(password, forwarded_for):
            body = f"username=instructor&password={password}&csrfmiddlewaretoken={csrf_token}"
            headers = {"Content_Type": "application/x-www-form-urlencoded", "X_Forwarded_For": forwarded_for}
            return client.request("POST", "/login/", body, **headers, **proxy_headers)

        # A client controls every entry but the last, and cannot lock out a user at another address.
        assert [log_in("", f"192.0.2.{n}, 192.0.2.99").status for n in range(11)] == [200] * 10 + [429]
        response = log_in(PASSWORD, "192.0.2.1")
        assert response.status == 302
        assert all("Secure" in cookie for cookie in response.headers.get_all("Set-Cookie"))
        assert "max-age" in response.headers["Strict-Transport-Security"]


def test_backup_restores_and_a_newer_database_is_rejected(multi_user_site, tmp_path, cli):
    submission_path = multi_user_site.student.submit(CORRECT_SOURCE).headers["Content-Location"]
    backup_path = tmp_path / "copy/class/site.sqlite3"
    backup_path.parent.mkdir(parents=True)
    with (
        contextlib.closing(sqlite3.connect(multi_user_site.home / "class/site.sqlite3")) as database,
        contextlib.closing(sqlite3.connect(backup_path, isolation_level=None)) as backup,
    ):
        database.backup(backup)
        with LiveSite(tmp_path / "copy", "--plain-http") as restored_site:
            response = SiteClient(restored_site, multi_user_site.student.token).get(submission_path)
        assert response.json()["verdict"] == "accepted"
        single_user_environment = restored_site.environment | {"DATABASE_URL": f"sqlite:///{backup_path}"}
        assert "holds a class" in cli("serve", "--port", "0", env=single_user_environment).stderr
        backup.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('server', '9999', '2030-01-01')")
    assert "newer version" in cli("serve", "--plain-http", "--port", "0", env=restored_site.environment).stderr


def test_site_runs_from_the_installed_wheel(root, tmp_path, native_sandbox):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=root, check=True)
    venv.create(tmp_path / "env", symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", tmp_path / "env/bin/python"]
    subprocess.run([*pip, "install", "-q", "--no-deps", "--no-index", *tmp_path.glob("*.whl")], check=True)
    # This provides the dependencies but not the checkout, because .pth files are not processed recursively.
    (next(tmp_path.glob("env/lib/*/site-packages")) / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    with LiveSite(tmp_path / "home", program=tmp_path / "env/bin/judge") as site:
        owner = SiteClient(site)
        owner.get(site.login_link.removeprefix(site.url))
        asset_paths = re.findall(r'"(/static/[^"]+)"', owner.get(PROBLEM_PAGE).text)
        assert len(asset_paths) >= 7 and {owner.get(path).status for path in asset_paths} == {200}
        response = owner.post(f"{PROBLEM_PAGE}submit", source=MISSING_EPSILON_SOURCE)
        assert 'data-pitfall="missing-epsilon"' in response.text
