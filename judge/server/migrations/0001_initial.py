"""The schema of release 0.1.0."""

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    """Create the tables."""

    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Person",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                ("username", models.CharField(max_length=254, unique=True)),
                ("name", models.CharField(blank=True, max_length=254)),
                (
                    "role",
                    models.CharField(
                        choices=[("student", "Student"), ("assistant", "Assistant"), ("instructor", "Instructor")],
                        default="student",
                        max_length=10,
                    ),
                ),
                ("is_active", models.BooleanField(default=True, verbose_name="may log in")),
                ("roster_id", models.CharField(blank=True, max_length=254)),
                ("login", models.CharField(blank=True, max_length=254, verbose_name="roster login")),
                ("email", models.CharField(blank=True, max_length=254)),
                ("number", models.CharField(blank=True, max_length=254, verbose_name="student number")),
                ("token_digest", models.CharField(blank=True, db_index=True, editable=False, max_length=64)),
            ],
            options={
                "verbose_name_plural": "people",
            },
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("seed", models.CharField(editable=False, max_length=32)),
            ],
        ),
        migrations.CreateModel(
            name="Course",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("join_code", models.CharField(blank=True, max_length=40)),
                ("roster", models.BinaryField(default=b"")),
            ],
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("problem", models.CharField(max_length=200)),
                ("time", models.DateTimeField()),
                ("key", models.CharField(max_length=64, null=True)),
                ("code", models.TextField()),
                ("explain", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("new", "New"),
                            ("regrade", "Regrade"),
                            ("upwards", "Regrade Upwards"),
                            ("done", "Done"),
                        ],
                        default="new",
                        max_length=7,
                    ),
                ),
                ("verdict", models.CharField(blank=True, max_length=20)),
                ("record", models.TextField(blank=True)),
                ("earlier", models.TextField(blank=True)),
                (
                    "assignment",
                    models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, to="server.assignment"),
                ),
                ("person", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["person", "problem", "assignment"], name="attempts"),
                    models.Index(fields=["assignment", "person", "problem", "time", "state"], name="marks"),
                ],
                "constraints": [models.UniqueConstraint(fields=("person", "key"), name="one_for_each_key")],
            },
        ),
        migrations.CreateModel(
            name="Workspace",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("problem", models.CharField(max_length=200)),
                ("draft", models.TextField(null=True)),
                ("hints", models.JSONField(default=list)),
                ("gave_up", models.BooleanField(default=False)),
                ("person", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("person", "problem"), name="one_for_each_problem")],
            },
        ),
    ]
