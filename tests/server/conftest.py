"""Fixtures for the site's tests.

`site` is a multi-user site in this process, on pytest-django's live server, the shared judge and an empty database.
Tests of startup, restarts and process isolation run `judge serve` through `LiveSite`.
"""

import contextlib
import os
import shutil
import tempfile
from datetime import UTC, datetime, timedelta
from unittest import mock

import django
import pytest
from django.apps import apps
from django.conf import settings
from django.test import Client
from django.utils import timezone

from judge.sandbox.factory import find_missing_native_requirement
from tests.support.live_site import LiveSite, SiteClient, find_postgres_directory, run_postgres
from tests.support.site_helpers import copy_cookies

OWNER_TOKEN = "token-from-the-environment"

_data_directory = tempfile.TemporaryDirectory(prefix="layerjudge-site-")


def configure_django():
    """Configure Django with the site's own settings, but a temporary database and a fast password hasher."""
    environment = {"JUDGE_HOME": _data_directory.name, "JUDGE_PLAIN_HTTP": "1", "JUDGE_PUBLIC_URL": ""}
    with mock.patch.dict(os.environ, environment, DATABASE_URL=""):
        from judge.server import settings as site_settings
    values = {name: value for name, value in vars(site_settings).items() if name.isupper() and name[0] != "_"}
    database = values["DATABASES"]["default"]
    database["TEST"] = {"NAME": f"{_data_directory.name}/test.sqlite3"}  # a file, so that threads can share it
    database["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
    overrides = {
        "LOGGING_CONFIG": None,
        "PASSWORD_HASHERS": ["django.contrib.auth.hashers.MD5PasswordHasher"],
        "SESSION_COOKIE_AGE": 100 * 365 * 86400,  # so that sessions outlast `set_time`
    }
    settings.configure(**values | overrides)
    django.setup()


configure_django()


class InProcessSite:
    """The address of the live server, and a way to act as its users."""

    def __init__(self, live_server, service):
        self.port, self.service = live_server.thread.port, service
        self.url = f"http://127.0.0.1:{self.port}"
        self.csrf_cookie_name = settings.CSRF_COOKIE_NAME

    def log_in(self, username, role="student"):
        """Return a client with a session and a token for `username`, creating the account if necessary."""
        from judge.server.accounts.services import create_token

        user, _ = apps.get_model("server.Person").objects.get_or_create(username=username, defaults={"role": role})
        session_client = Client()
        session_client.force_login(user)
        cookies = {name: cookie.value for name, cookie in session_client.cookies.items()}
        client = SiteClient(self, create_token(user), cookies, username)
        client.user_id = user.pk
        return client


@pytest.fixture(scope="session")
def submission_service(judge):
    from judge.server.submissions.services import SubmissionService

    service = apps.get_app_config("server").submission_service = SubmissionService(judge)
    yield service
    service.close()


@pytest.fixture
def site(submission_service, live_server, monkeypatch):
    from judge.server import rate_limits

    monkeypatch.setattr("judge.server.submissions.services.RESULT_TIMEOUT_SECONDS", 280)  # no status 202 under load
    rate_limits.STORAGE.reset()
    return InProcessSite(live_server, submission_service)


@pytest.fixture
def instructor(site):
    return site.log_in("instructor", "instructor")


@pytest.fixture
def student(site):
    return site.log_in("student")


@pytest.fixture
def anonymous_client(site):
    return SiteClient(site)


@pytest.fixture
def save_assignment(instructor):
    """Return a function that creates an assignment, or edits the one that it created, and returns its report's path."""
    report_path = None

    def save(keys="", tables="", problem="composite-layer"):
        nonlocal report_path
        text = f'timezone = "UTC"\n{keys}\n[problems]\n{problem} = 10\n{tables}'
        report_path = instructor.save_assignment(text, f"{report_path}edit/" if report_path else "/assignments/new/")
        return report_path

    return save


@pytest.fixture
def set_time(monkeypatch):
    """Return a function that sets the site's clock to a UTC time. The clock then advances by 1 ms on each reading."""
    current_time = None

    def read_clock():
        nonlocal current_time
        current_time += timedelta(milliseconds=1)
        return current_time

    def set_clock(time):
        nonlocal current_time
        current_time = datetime.fromisoformat(time).replace(tzinfo=UTC) if isinstance(time, str) else time
        monkeypatch.setattr(timezone, "now", read_clock)

    return set_clock


@pytest.fixture(scope="session")
def native_sandbox(skip_or_fail):
    if requirement := find_missing_native_requirement():
        skip_or_fail(f"The native sandbox needs {requirement}.")


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def database_url(request, skip_or_fail):
    """Yield the value of DATABASE_URL for each supported database."""
    if request.param == "PostgreSQL" and not find_postgres_directory():
        skip_or_fail("PostgreSQL is not installed.")
    with run_postgres() if request.param == "PostgreSQL" else contextlib.nullcontext("") as url:
        yield url


@pytest.fixture(scope="session")
def single_user_site(tmp_path_factory, native_sandbox):
    with LiveSite(tmp_path_factory.mktemp("single-user"), JUDGE_TOKEN=OWNER_TOKEN) as live_site:
        yield live_site
        assert not live_site.read_error_log()


@pytest.fixture
def owner(single_user_site):
    """Return a client with the token and a session of the single-user site."""
    client = SiteClient(single_user_site, OWNER_TOKEN)
    client.get(single_user_site.login_link.removeprefix(single_user_site.url))
    return client


@pytest.fixture(scope="module")
def chromium(skip_or_fail):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)

    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        skip_or_fail("Chromium is not on PATH.")
    # Playwright keeps an event loop in this thread, which Django would take for asynchronous code.
    with mock.patch.dict(os.environ, DJANGO_ALLOW_ASYNC_UNSAFE="1"), sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_page(chromium):
    """Return a function that opens a page in a new browser profile, logged in as `client` if one is given.

    A script error, a policy violation or a request to another host fails the test.
    """
    errors, contexts = [], []

    def watch_page(page):
        page.on("pageerror", errors.append)
        page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
        page.on("dialog", lambda dialog: dialog.accept())

    def check_request(request):
        if not request.url.removeprefix("blob:").startswith(("http://127.0.0.1:", "data:")):
            errors.append(request.url)

    def open_new_page(client=None, path=None, **options):
        context = chromium.new_context(base_url=client and f"http://127.0.0.1:{client.port}", **options)
        contexts.append(context)
        context.on("page", watch_page)
        context.on("request", check_request)
        page = context.new_page()
        if client:
            copy_cookies(client, page)
        if path:
            page.goto(path)
        return page

    yield open_new_page
    for context in contexts:
        context.close()
    assert not errors
