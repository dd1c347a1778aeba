"""Starts the site on waitress, in one process."""

import contextlib
import gc
import logging
import os
import signal
import socket
import sys
from collections.abc import Callable
from typing import Any, cast

import django
import filelock
from django.apps import apps
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import call_command
from django.db import Error as DatabaseError
from django.db import connection
from waitress.server import create_server
lazy from django.db.migrations.loader import MigrationLoader

from judge.config import Variable
from judge.engine.judge import Judge
from judge.errors import JudgeError, NoSandboxError, UsageError
from judge.server.apps import ServerConfig
from judge.server.deployment import MAX_REQUEST_BYTES, Deployment

# These import the models, which Django allows only after `django.setup()`.
lazy from judge.server.accounts.services import build_password_path, ensure_instructor, ensure_owner
lazy from judge.server.assignments.model import load_assignments
lazy from judge.server.submissions.services import SubmissionService

_THREAD_COUNT = 400  # a request holds a thread until its verdict, and a whole class may submit at once
_MAX_CONNECTIONS = 4000


class TerminalLogHandler(logging.Handler):
    """Prints one line for each logged error. The traceback goes to errors.log."""

    def emit(self, record: logging.LogRecord) -> None:
        """Print the message of `record` and the path of the log file."""
        print(f"{record.getMessage()!r}: see {settings.DEPLOYMENT.data_directory / 'errors.log'}", file=sys.stderr)


def create_listener(host: str, port: int) -> socket.socket:
    """Return a socket that listens on `host` and `port`. Raise `UsageError` if it cannot be bound."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise UsageError(f"Cannot listen on {host} port {port}: {reason}. Try another --port or --host.") from None


def run_site(judge: Judge, listener: socket.socket, print_message: Callable[[str], None]) -> None:
    """Migrate the database, resume pending submissions, and serve on `listener` until SIGINT or SIGTERM."""
    os.umask(0o077)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    django.setup()
    deployment: Deployment = settings.DEPLOYMENT
    directory = deployment.data_directory
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(filelock.FileLock(directory / "lock", timeout=1))
        except filelock.Timeout:
            raise UsageError(f"Another `judge serve` uses {directory}. Stop that process first.") from None
        _migrate_database()
        service = stack.enter_context(contextlib.closing(SubmissionService(judge)))
        cast(ServerConfig, apps.get_app_config("server")).submission_service = service
        _preload_problems(service)
        lines = _set_up_class(deployment, judge) if deployment.is_multi_user else _set_up_owner(deployment)
        server = _create_wsgi_server(listener, is_behind_proxy=bool(deployment.public_url))
        if pending_count := service.resume_pending():
            lines.append(f"Judging {pending_count} pending submissions.")
        connection.close()
        gc.freeze()
        print_message("\n".join([*lines, f"Data is in {directory}. Ctrl+C stops the site."]))
        server.run()


def _migrate_database() -> None:
    """Apply pending migrations and delete expired sessions. Reject a database that a later release has migrated."""
    driver = connection.Database  # type: ignore[attr-defined]
    try:
        if connection.vendor == "postgresql":  # fail now, since the pool would retry silently for a minute
            driver.connect(**connection.get_connection_params()).close()
        loader = MigrationLoader(connection)
        if any(label == "server" for label, _ in loader.applied_migrations.keys() - loader.disk_migrations.keys()):
            raise UsageError("A newer version of layerjudge has migrated this database. Upgrade, or restore a backup.")
        call_command("migrate", verbosity=0, skip_checks=True)
        call_command("clearsessions", skip_checks=True)
    except (DatabaseError, driver.Error) as error:
        raise JudgeError(f"The site's database cannot be used: {' '.join(str(error).split())}") from None


def _preload_problems(service: SubmissionService) -> None:
    """Load the problems of the newest assignment, and run the sandbox's self-test."""
    judge = service.judge
    try:
        assignments = load_assignments(judge.problem_set)
    except UsageError as error:
        raise UsageError(f"{error} Serve its original problem set, and edit it before changing the set.") from None
    judge.get_evaluator(judge.problem_set.list_problems()[0].id)  # imports torch, in parallel with the zygote
    for problem_id in assignments[-1].problem_ids if assignments else ():
        service.preload_problem(problem_id)
    judge.sandbox.wait_until_ready()


def _set_up_owner(deployment: Deployment) -> list[str]:
    """Create the account of a single-user site, and return the lines that say how to log in."""
    login_token = deployment.load_login_token()
    ensure_owner(login_token, Variable.TOKEN.read().strip() or login_token)
    return ["Open this link, which logs you in:", f"  {deployment.url}/?token={login_token}"]


def _set_up_class(deployment: Deployment, judge: Judge) -> list[str]:
    """Create the first instructor of a multi-user site, and return the lines that say how to log in."""
    if judge.sandbox.name == "none":
        raise NoSandboxError("The selected sandbox does not confine submissions.")
    lines = [f"Serving a class at {deployment.url}, listening on {deployment.host} port {deployment.port}."]
    if instructor := ensure_instructor(Variable.INSTRUCTOR_PASSWORD.read()):
        lines.append(f"The instructor's username is {instructor.username}.")
        if not instructor.has_usable_password():
            lines += ["Choose their password at:", f"  {deployment.url}{build_password_path(instructor)}"]
    return lines


def _create_wsgi_server(listener: socket.socket, *, is_behind_proxy: bool) -> Any:
    """Return a waitress server for the Django application."""
    _raise_open_file_limit(2 * _MAX_CONNECTIONS)
    # The proxy's address is often unknown, as in a container. Only the last X-Forwarded-For entry is trusted.
    proxy_options: dict[str, Any] = {
        "trusted_proxy": "*",
        "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
    }
    return create_server(
        WSGIHandler(),
        sockets=[listener],
        threads=_THREAD_COUNT,
        connection_limit=_MAX_CONNECTIONS,
        asyncore_use_poll=True,
        max_request_body_size=4 * MAX_REQUEST_BYTES,  # below this size, the middleware explains the rejection
        ident="layerjudge",
        **(proxy_options if is_behind_proxy else {}),
    )


def _raise_open_file_limit(file_count: int) -> None:
    """Raise the soft limit on file descriptors towards `file_count`, where the platform has one."""
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
        new_limit = file_count if hard_limit == resource.RLIM_INFINITY else min(hard_limit, file_count)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft_limit, new_limit), hard_limit))
