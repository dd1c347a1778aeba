"""Runs `judge serve` and PostgreSQL as real processes, and provides an HTTP client. The benchmarks use it too."""

import contextlib
import glob
import html
import http.client
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from http.cookies import SimpleCookie
from pathlib import Path
from urllib.parse import urlencode

JUDGE_PROGRAM = str(Path(sys.executable).with_name("judge"))

# Password hashing is slow by design, so this creates sessions directly. The browser tests log in as users do.
CREATE_USERS_CODE = """
import json, sys
from django.db import transaction
from django.test import Client
from judge.server.accounts.services import create_token
from judge.server.models import Person

credentials = {}
with transaction.atomic():
    for username, role in json.load(sys.stdin).items():
        user, client = Person.objects.get_or_create(username=username, role=role)[0], Client()
        client.force_login(user)
        credentials[username] = create_token(user), {name: cookie.value for name, cookie in client.cookies.items()}
print(json.dumps(credentials))
"""
LIST_SUBMISSIONS_CODE = """
import json
from django.db.models import F
from judge.server.models import StoredSubmission

aliases = {"username": F("person__username"), "result": F("result_data"), "previous": F("previous_results_data")}
print(json.dumps(list(StoredSubmission.objects.order_by("pk").values("key", "verdict", **aliases))))
"""


def find_free_port():
    """Return a loopback port that nothing listens on."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class LiveSite:
    """A `judge serve` process with `home` as its data directory. Use it as a context manager."""

    def __init__(self, home, *options, program=JUDGE_PROGRAM, **environment):
        self.program, self.options = program, options
        self.home, self.port = Path(home), find_free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.csrf_cookie_name = f"judge_csrf_{self.port}"
        inherited_variables = {
            name: value for name, value in os.environ.items() if not re.match("JUDGE_|DATABASE_URL", name)
        }
        self.environment = {**inherited_variables, "JUDGE_HOME": str(home), **environment}
        self.home.mkdir(exist_ok=True)

    def start(self):
        """Start the process, and wait until it serves. Set `output` and `login_link` from what it prints."""
        command = [self.program, "serve", "--port", str(self.port), *self.options]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self.process = subprocess.Popen(command, env=self.environment, cwd=self.home, text=True, **pipes)
        self.output = ""
        for line in self.process.stdout:
            self.output += line
            if "Ctrl+C" in line:
                self.login_link = re.findall(r"https?://[^\s,]+", self.output)[-1]
                return self
        self.kill()
        raise RuntimeError(self.output)

    def kill(self):
        """Send SIGKILL, and wait for the process to exit."""
        self.process.kill()
        self.process.communicate()

    __enter__ = start

    def __exit__(self, *_):
        if self.process.returncode is None:
            self.kill()

    def run_manage_command(self, *arguments, stdin=""):
        """Run a Django management command on the site's data, and return its output."""
        environment = {"JUDGE_SITE_PORT": str(self.port), **self.environment}
        if "--plain-http" in self.options:
            environment["JUDGE_PLAIN_HTTP"] = "1"
        command = [sys.executable, "-m", "judge.server.manage", *arguments]
        process = subprocess.run(command, env=environment, cwd=self.home, input=stdin, capture_output=True, text=True)
        assert process.returncode == 0, process.stdout + process.stderr
        return process.stdout

    def run_python(self, code, stdin=""):
        """Run `code` in Django's shell, and return the JSON that it prints."""
        return json.loads(self.run_manage_command("shell", "-v", "0", "-c", code, stdin=stdin))

    def create_users(self, roles):
        """Create an account for each username in `roles`, and return a client with a session and a token for each."""
        credentials = self.run_python(CREATE_USERS_CODE, json.dumps(roles))
        return {username: SiteClient(self, *secrets, username=username) for username, secrets in credentials.items()}

    def list_submissions(self):
        """Return the username, key, verdict, result and previous results of each stored submission."""
        return self.run_python(LIST_SUBMISSIONS_CODE)

    def read_error_log(self):
        """Return the contents of errors.log."""
        return "".join(path.read_text() for path in self.home.glob("*/errors.log"))


@dataclass
class SiteResponse:
    """An HTTP response with its body decoded."""

    status: int
    headers: http.client.HTTPMessage
    text: str

    def json(self):
        return json.loads(self.text)


class SiteClient:
    """An HTTP client that keeps cookies, sends a CSRF token and an API token, and follows no redirect."""

    def __init__(self, site, token="", cookies=None, username=""):
        self.port, self.token, self.username = site.port, token, username
        self.csrf_cookie_name = site.csrf_cookie_name
        self.cookies = {self.csrf_cookie_name: "c" * 32, **(cookies or {})}

    def request(self, method, path, body=None, **headers):
        """Send a request. Underscores in the names of `headers` become hyphens."""
        all_headers = {
            "Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items()),
            "X-CSRFToken": self.cookies[self.csrf_cookie_name],
            **({"Authorization": f"Bearer {self.token}"} if self.token else {}),
            **{name.replace("_", "-"): value for name, value in headers.items()},
        }
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)) as connection:
            connection.request(method, path, body, all_headers)
            response = connection.getresponse()
            for header in response.headers.get_all("Set-Cookie", ()):
                self.cookies |= {name: cookie.value for name, cookie in SimpleCookie(header).items()}
            return SiteResponse(response.status, response.headers, response.read().decode("utf-8-sig", "replace"))

    def get(self, path, **headers):
        return self.request("GET", path, **headers)

    def post(self, path, **fields):
        """Post `fields` as JSON."""
        return self.request("POST", path, json.dumps(fields), Content_Type="application/json")

    def post_form(self, path, **fields):
        """Post `fields` as a URL-encoded form."""
        return self.request("POST", path, urlencode(fields), Content_Type="application/x-www-form-urlencoded")

    def post_multipart(self, path, **fields):
        """Post `fields` as a multipart form, in which each bytes value is a file."""
        body = b""
        for name, value in fields.items():
            file_parameter = f'; filename="{name}.csv"' if isinstance(value, bytes) else ""
            body += f'--boundary\r\nContent-Disposition: form-data; name="{name}"{file_parameter}\r\n\r\n'.encode()
            body += (value if file_parameter else value.encode()) + b"\r\n"
        content_type = "multipart/form-data; boundary=boundary"
        return self.request("POST", path, body + b"--boundary--\r\n", Content_Type=content_type)

    def submit(self, source, problem="composite-layer", **fields):
        """Submit `source` through the API."""
        return self.post("/api/v1/submissions", problem=problem, source=source, **fields)

    def save_assignment(self, text, path="/assignments/new/"):
        """Post `text` to the editor at `path`, and return the path of the assignment's report."""
        response = self.post_form(path, text=text)
        assert response.status == 302, html.unescape(str(re.findall(r'role="alert">(.*)', response.text)))
        return response.headers["Location"]


def find_postgres_directory():
    """Return the directory that holds initdb, or None. Debian does not put it on PATH."""
    program = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default=None)
    return program and Path(program).parent


@contextlib.contextmanager
def run_postgres():
    """Start a new PostgreSQL server on loopback, and yield its URL."""
    program_directory, port = find_postgres_directory(), find_free_port()
    user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL does not run as root
    with tempfile.TemporaryDirectory() as directory:
        if user:
            shutil.chown(directory, user)

        def run_program(program, *arguments):
            command = [program_directory / program, "-D", f"{directory}/data", *arguments]
            subprocess.run(command, user=user, cwd=directory, check=True, stdout=subprocess.DEVNULL)

        run_program("initdb", "--username=judge", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        run_program("pg_ctl", "start", "-l", f"{directory}/log", "-o", f"-h 127.0.0.1 -p {port} -k {directory}")
        try:
            yield f"postgres://judge@127.0.0.1:{port}/postgres"
        finally:
            run_program("pg_ctl", "stop", "-m", "immediate")
