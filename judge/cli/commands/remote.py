"""`judge login`."""

import sys

import click

from judge.cli.terminal import print_line
lazy from judge.client.service import log_in


@click.command()
@click.argument("url")
def login(url: str) -> None:
    """Store an API token for the site at URL, for `judge submit --server URL`.

    The token is on the site's account page. It is read from $JUDGE_TOKEN, from stdin, or from a prompt.
    """
    site_login = log_in(url, _read_token)
    print_line(f"Logged in to {site_login.origin} as {site_login.username}.")


def _read_token(account_url: str) -> str:
    if sys.stdin.isatty():
        return str(click.prompt(f"Your token, from {account_url}", hide_input=True, err=True))
    return sys.stdin.readline()
