"""A single-user site: its token, its routes, and its use of the terminal's history."""

import contextlib
import sqlite3
from concurrent.futures import ThreadPoolExecutor

from tests.support.live_site import SiteClient
from tests.support.site_helpers import MISSING_EPSILON_SOURCE, PROBLEM_PAGE, vary_source


def test_token_from_the_environment_works_but_is_never_displayed(single_user_site, owner):
    assert owner.get("/api/v1/account").status == 200
    account_page = owner.get("/account/").text
    assert owner.token not in single_user_site.output + account_page
    login_token = single_user_site.login_link.rpartition("=")[2]
    assert login_token in account_page
    assert SiteClient(single_user_site, login_token).get("/api/v1/account").status == 200


def test_owner_is_not_limited_to_ten_queued_submissions(owner):
    with ThreadPoolExecutor(20) as pool:
        statuses = pool.map(
            lambda variant: owner.submit(vary_source(MISSING_EPSILON_SOURCE, variant)).status, range(20)
        )
    assert set(statuses) == {200}


def test_submission_is_stored_once_in_the_terminals_history(single_user_site, owner, cli):
    source = vary_source(MISSING_EPSILON_SOURCE, "stored once")
    response = owner.submit(source)
    assert owner.get(response.headers["Content-Location"]).json() == response.json()

    with contextlib.closing(sqlite3.connect(single_user_site.home / "site/site.sqlite3")) as database:
        query = "SELECT history_number, source_data, result_data FROM server_submission ORDER BY id DESC"
        number, *stored_data = database.execute(query).fetchone()
    assert stored_data == [None, None]
    assert cli("progress", "composite-layer", "--source", number, env=single_user_site.environment).stdout == source
    assert 'data-pitfall="missing-epsilon"' in owner.get(f"{PROBLEM_PAGE}history/{number}").text


def test_foreign_host_header_is_rejected(owner):
    assert owner.get("/api/v1/account", Host="another.example").status == 400


def test_submission_inherits_no_secret_and_no_file_descriptor(owner):
    source = """import os
def composite_layer(*_, **__):
    for descriptor in range(3, 200):
        try:
            print(os.pread(descriptor, 15, 0))
        except OSError:
            pass
    print(dict(os.environ))
    return 1
"""
    output = owner.post(f"{PROBLEM_PAGE}run", source=source).text
    assert "OMP_NUM_THREADS" in output
    assert "SQLite" not in output and owner.token not in output
