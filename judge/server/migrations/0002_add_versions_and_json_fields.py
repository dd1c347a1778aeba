"""Adds the tables and columns for versioned edits, several rosters, and submissions stored as JSON."""

from typing import Any, cast

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

from judge.server.models import PortableJsonEncoder, generate_seed

ROLES = [("student", "Student"), ("assistant", "Assistant"), ("instructor", "Instructor"), ("owner", "Owner")]
STATES = [("new", "Pending"), ("regrade", "Regrade"), ("upwards", "Regrade Keep Higher"), ("done", "Done")]


def build_id_field() -> tuple[str, models.BigAutoField]:
    """Return the primary key that Django adds to every model."""
    return "id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


class Migration(migrations.Migration):
    """Extend the schema. The next migration fills the new columns."""

    dependencies = [("server", "0001_initial")]

    operations = [
        # Fixing the table names first makes the renames change nothing in the database.
        migrations.AlterModelTable("assignment", "server_assignment"),
        migrations.AlterModelTable("submission", "server_submission"),
        migrations.RenameModel("Assignment", "StoredAssignment"),
        migrations.RenameModel("Submission", "StoredSubmission"),
        migrations.AlterField("person", "role", models.CharField(choices=ROLES, default="student", max_length=10)),
        migrations.AddField(
            "person", "password_link_salt", models.CharField(blank=True, editable=False, max_length=254)
        ),
        migrations.AddField(
            "person",
            "modified_at",
            models.DateTimeField(auto_now=True, default=django.utils.timezone.now),
            preserve_default=False,
        ),
        migrations.AlterField(
            "storedassignment", "seed", models.CharField(default=generate_seed, editable=False, max_length=32)
        ),
        migrations.AddField("storedassignment", "version", models.PositiveIntegerField(default=1)),
        migrations.AlterField(
            "storedsubmission", "state", models.CharField(choices=STATES, default="new", max_length=7)
        ),
        *(
            migrations.AddField("storedsubmission", name, cast("models.Field[Any, Any]", field))
            for name, field in {
                "is_past_deadline": models.BooleanField(default=False),
                "source_data": models.JSONField(encoder=PortableJsonEncoder, null=True),
                "source_digest": models.CharField(default="", max_length=64),
                "costs_attempt": models.BooleanField(default=True),
                "result_data": models.JSONField(encoder=PortableJsonEncoder, null=True),
                "summary_data": models.JSONField(encoder=PortableJsonEncoder, null=True),
                "previous_results_data": models.JSONField(default=list, encoder=PortableJsonEncoder),
                "history_number": models.BigIntegerField(null=True),
            }.items()
        ),
        migrations.AddField("workspace", "draft_editor_id", models.CharField(default="", max_length=64)),
        migrations.AddField("workspace", "draft_sequence", models.PositiveBigIntegerField(default=0)),
        migrations.CreateModel(
            "RosterFile", [build_id_field(), ("name", models.TextField()), ("content", models.BinaryField())]
        ),
        migrations.CreateModel(
            "AssignmentRevision",
            [
                build_id_field(),
                ("assignment", models.ForeignKey("server.storedassignment", django.db.models.deletion.CASCADE)),
                ("text", models.TextField()),
                ("time", models.DateTimeField(auto_now_add=True)),
                ("is_conflict", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            "GradebookDownload",
            [
                build_id_field(),
                ("assignment", models.ForeignKey("server.storedassignment", django.db.models.deletion.CASCADE)),
                ("lms_name", models.CharField(max_length=100)),
                ("content", models.BinaryField()),
            ],
            {"constraints": [models.UniqueConstraint(fields=("assignment", "lms_name"), name="one_for_each_lms")]},
        ),
        migrations.CreateModel(
            "DraftBackup",
            [
                build_id_field(),
                ("workspace", models.ForeignKey("server.workspace", django.db.models.deletion.CASCADE)),
                ("source", models.TextField()),
                ("time", models.DateTimeField(auto_now_add=True)),
            ],
        ),
    ]
