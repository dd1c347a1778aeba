"""Fills the new columns from the data of release 0.1.0. It reads plain JSON, so later code cannot change it."""

import hashlib
import json
from typing import Any

from django.db import migrations, models


def convert_accounts(apps: Any, schema_editor: Any) -> None:
    """Keep issued password links valid, which were salted with the email, and keep the last imported roster."""
    people = apps.get_model("server", "Person").objects
    people.update(password_link_salt=models.F("email"))
    for course in apps.get_model("server", "Course").objects.all():
        if course.roster:
            apps.get_model("server", "RosterFile").objects.create(name="roster.csv", content=bytes(course.roster))


def convert_submissions(apps: Any, schema_editor: Any) -> None:
    """Move each submission's JSON text to the JSON columns, and refund the attempts of files that are no answer."""
    submissions = apps.get_model("server", "StoredSubmission").objects
    for submission_id in list(submissions.values_list("pk", flat=True)):
        row = submissions.get(pk=submission_id)
        row.source_data = json.loads(row.code)
        files = [[cell.get("module", ""), cell["text"].rstrip()] for cell in row.source_data["cells"]]
        row.source_digest = hashlib.sha256(json.dumps(files).encode()).hexdigest()
        row.previous_results_data = [json.loads(line) for line in row.earlier.split("\n") if line]
        if row.record:
            row.result_data = json.loads(row.record)
            row.summary_data = row.result_data | {"examples": [], "counterexample": None}
            is_starter = row.result_data["pitfalls"] == ["not-implemented"]
            row.costs_attempt = row.verdict not in ("invalid", "judge_error") and not is_starter
        row.save()


class Migration(migrations.Migration):
    """Convert the data in a transaction of its own, since PostgreSQL cannot always mix that with schema changes."""

    dependencies = [("server", "0002_add_versions_and_json_fields")]

    operations = [migrations.RunPython(convert_accounts), migrations.RunPython(convert_submissions)]
