"""The database of release 0.1.0 migrates whole, on SQLite and on PostgreSQL."""

import contextlib
import json
import shutil
import sqlite3

import pytest
from django.core.management import call_command

from tests.support.live_site import LiveSite
from tests.support.site_helpers import download_grades, get_submission_id, parse_csv

TABLES = ("person", "course", "assignment", "submission", "workspace")
BOOLEAN_COLUMNS = {"is_active", "explain", "gave_up"}

# Django's own token generator made the password links of release 0.1.0.
OLD_LINK_CODE = """
import json
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from judge.server.models import Person
user = Person.objects.get(username="s12")
print(json.dumps(f"/join/{user.pk}/{PasswordResetTokenGenerator().make_token(user)}/"))
"""


def copy_to_postgres(database, site, database_url):
    """Create the schema of release 0.1.0 in PostgreSQL, and copy the rows of the SQLite `database` into it."""
    import psycopg

    site.run_manage_command("migrate", "server", "0001")
    with psycopg.connect(database_url, options="-c timezone=UTC") as connection:
        for table in TABLES:
            for row in database.execute(f"SELECT * FROM server_{table}"):
                values = {name: bool(value) if name in BOOLEAN_COLUMNS else value for name, value in dict(row).items()}
                columns, placeholders = ", ".join(f'"{name}"' for name in values), ", ".join(["%s"] * len(values))
                connection.execute(
                    f"INSERT INTO server_{table} ({columns}) VALUES ({placeholders})", [*values.values()]
                )
            connection.execute(f"SELECT setval(pg_get_serial_sequence('server_{table}', 'id'), 100)")


def test_database_of_the_previous_release_keeps_its_data_and_grades(root, tmp_path, native_sandbox, database_url):
    fixture_directory = root / "tests/fixtures/format_1"
    home = shutil.copytree(fixture_directory / "home", tmp_path / "home")
    site = LiveSite(home, "--plain-http", DATABASE_URL=database_url)
    with contextlib.closing(sqlite3.connect(home / "class/site.sqlite3", isolation_level=None)) as database:
        database.row_factory = sqlite3.Row
        database.execute("UPDATE server_person SET email = 's12@example.edu' WHERE username = 's12'")
        # PostgreSQL accepts this escape in text, but not in jsonb.
        database.execute(
            """UPDATE server_submission SET record = replace(record, '"printed":"', '"printed":"\\u0000')"""
        )
        old_rows = database.execute("SELECT * FROM server_submission ORDER BY id").fetchall()
        if database_url:
            copy_to_postgres(database, site, database_url)

    with site:
        instructor, student = site.create_users({"teacher": "instructor", "s1": "student"}).values()
        expected_rows = parse_csv((fixture_directory / "site-grades.csv").read_text(encoding="utf-8-sig"))
        expected_grades = {row["student"]: (row["status"], row["total"]) for row in expected_rows}
        assert download_grades(instructor, "/assignments/1/") == expected_grades
        for old_row, new_row in zip(old_rows, site.list_submissions(), strict=True):
            assert new_row["result"] == json.loads(old_row["record"].replace("\\u0000", "\\ufffd"))
            assert new_row["previous"] == [json.loads(line) for line in old_row["earlier"].splitlines()]
            assert instructor.get(f"/submissions/{old_row['id']}/").status == 200
        assert "# saved draft" in student.get("/problems/softmax/").text
        assert student.get(site.run_python(OLD_LINK_CODE)).status == 200
        assert ",4001," in instructor.post_multipart("/assignments/1/gradebook", system="canvas").text

        old_source = json.loads(old_rows[1]["code"])["cells"][0]["text"]
        assert get_submission_id(student.submit(old_source)) == old_rows[1]["id"]
        response = student.submit("def softmax(x, dim=-1):\n    print('\\0 \\\\u0000')\n    return x", "softmax")
        assert " \\\\u0000" in student.get(response.headers["Content-Location"]).text
        assert not site.read_error_log()


@pytest.mark.django_db
@pytest.mark.slow
def test_migrations_match_the_models():
    call_command("makemigrations", "--check", "--dry-run")  # exits if they differ
