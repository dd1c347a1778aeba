"""The `judge serve` command."""

import os

import click

from judge.cli.options import open_learner_judge, problem_set_option, sandbox_option
from judge.config import Variable
from judge.errors import NoSandboxError, UsageError
from judge.problem.problem_set import ProblemSet
from judge.sandbox.factory import open_sandbox
from judge.util.extras import require_extra
lazy from judge.engine.judge import Judge
lazy from judge.server.deployment import Deployment
lazy from judge.server.startup import create_listener, run_site


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="The port to listen on. 0 selects a free one.",
)
@click.option(
    "--public-url",
    metavar="URL",
    envvar=Variable.PUBLIC_URL.value,
    help="Serve a class behind a TLS proxy that has this https:// URL.",
)
@click.option(
    "--plain-http",
    is_flag=True,
    envvar=Variable.PLAIN_HTTP.value,
    help="Serve a class without TLS. Anyone on the network can read its passwords.",
)
@problem_set_option
@sandbox_option
def serve(
    host: str, port: int, public_url: str | None, plain_http: bool, set_directory: str | None, sandbox: str | None
) -> None:
    """Serve the site to a single user, or to a class with --public-url or --plain-http.

    Data is stored in SQLite under $JUDGE_HOME, or in the PostgreSQL database that $DATABASE_URL names.
    """
    require_extra("server", "The site")
    deployment = Deployment.from_options(host, public_url, plain_http)
    problem_set = ProblemSet(set_directory)
    for problem in problem_set.list_problems():
        problem.require_full_problem()
    if deployment.is_multi_user and sandbox == "none":
        raise UsageError("A class requires a sandbox, or any student could read the database. Remove --sandbox none.")
    with create_listener(host, port) as listener:
        os.environ.update(deployment.to_environment(listener.getsockname()[1]))
        if deployment.is_multi_user:
            judge = Judge(problem_set, open_sandbox(sandbox, [problem_set.root, deployment.data_directory]))
        else:
            judge = open_learner_judge(problem_set, sandbox, problem_set.list_problems()[0].id)
        with judge:
            try:
                run_site(judge, listener, click.echo)
            except NoSandboxError as error:
                raise NoSandboxError(f"{error} A class requires a sandbox: run `judge doctor`.") from None
