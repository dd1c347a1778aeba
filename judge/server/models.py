"""The database models. Every schema change is a migration."""

import json
import re
import secrets
from typing import Any, ClassVar

import msgspec
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models

from judge.course.students.model import Student, normalize_identifier
from judge.results.model import Result
from judge.submission.model import Submission

MAX_IDENTIFIER_LENGTH = 254
GRADE_PERMISSION = "server.grade"  # see every submission and report, regrade, and download grades
MANAGE_PERMISSION = "server.manage"  # edit assignments and accounts

_BACKSLASH_OR_NUL_ESCAPE = re.compile(r"\\\\|\\u0000")


class PortableJsonEncoder(json.JSONEncoder):
    """Replaces NUL characters, which a submission can print and PostgreSQL's jsonb rejects, with U+FFFD."""

    def encode(self, value: Any) -> str:
        """Return `value` as JSON."""
        text = msgspec.json.encode(value).decode()
        if "\\u0000" not in text:
            return text
        return _BACKSLASH_OR_NUL_ESCAPE.sub(lambda match: match[0].replace("0000", "fffd"), text)


def generate_seed() -> str:
    """Return a secret 128-bit seed in hex."""
    return secrets.token_hex(16)


class PersonManager(BaseUserManager["Person"]):
    """Looks up a username regardless of case and spacing."""

    def get_by_natural_key(self, username: str | None) -> Person:
        """Return the account whose normalized username is that of `username`."""
        return self.get(username=normalize_identifier(username or ""))


class Person(AbstractBaseUser):
    """A user account. `roster_id` is not unique, since each section's roster may number its students from 1."""

    class Role(models.TextChoices):
        """What an account may do. The owner is the only user of a single-user site."""

        STUDENT = "student"
        ASSISTANT = "assistant"
        INSTRUCTOR = "instructor"
        OWNER = "owner"

    username = models.CharField(max_length=MAX_IDENTIFIER_LENGTH, unique=True)
    name = models.CharField(max_length=MAX_IDENTIFIER_LENGTH, blank=True)
    role = models.CharField(max_length=10, choices=Role, default=Role.STUDENT)
    is_active = models.BooleanField("may log in", default=True)
    roster_id = models.CharField(max_length=MAX_IDENTIFIER_LENGTH, blank=True)
    login = models.CharField("roster login", max_length=MAX_IDENTIFIER_LENGTH, blank=True)
    email = models.CharField(max_length=MAX_IDENTIFIER_LENGTH, blank=True)
    number = models.CharField("student number", max_length=MAX_IDENTIFIER_LENGTH, blank=True)
    token_digest = models.CharField(max_length=64, blank=True, db_index=True, editable=False)
    password_link_salt = models.CharField(max_length=MAX_IDENTIFIER_LENGTH, blank=True, editable=False)
    modified_at = models.DateTimeField(auto_now=True)

    objects: ClassVar[PersonManager] = PersonManager()
    USERNAME_FIELD = "username"

    class Meta:
        """Django's options for the model."""

        verbose_name_plural = "people"

    def __str__(self) -> str:
        return self.name or self.login or self.username

    @classmethod
    def normalize_username(cls, username: Any) -> Any:
        """Return `username` in the form in which the student matcher compares identifiers."""
        return normalize_identifier(super().normalize_username(username)) if username else username

    def to_student(self) -> Student:
        """Return the account as it appears in grade files."""
        login = self.login or ("" if self.roster_id else self.username)
        return Student(self.roster_id or login, self.name, login, self.email, self.number)

    def to_verified_student(self) -> Student:
        """Return the identifiers by which an assignment file may name the account.

        A name that did not come from a roster is left out: a student could choose it to take another's extension.
        """
        name = self.name if self.roster_id else ""
        return Student(self.roster_id or self.username, name, self.login or self.username, self.email, self.number)

    @property
    def is_owner(self) -> bool:
        """Whether this is the account of a single-user site."""
        return self.role == self.Role.OWNER

    @property
    def is_grader(self) -> bool:
        """Whether the user is an assistant or an instructor."""
        return self.role in (self.Role.ASSISTANT, self.Role.INSTRUCTOR)

    @property
    def is_staff(self) -> bool:
        """Whether the user is an instructor. Django's admin site requires this name."""
        return self.role == self.Role.INSTRUCTOR

    @property
    def can_see_judge_errors(self) -> bool:
        """Whether the user may read the judge's error messages, which can quote a reference or a hidden case."""
        return self.role != self.Role.STUDENT

    def has_perm(self, permission: str, obj: object = None) -> bool:
        """Return whether the role grants `permission`. Instructors have every permission."""
        return self.is_grader if permission == GRADE_PERMISSION else self.is_staff

    def has_perms(self, permissions: list[str], obj: object = None) -> bool:
        """Return whether the role grants all of `permissions`."""
        return all(map(self.has_perm, permissions))

    def has_module_perms(self, app_label: str) -> bool:
        """Return whether the user may open the admin site."""
        return self.is_staff


class Course(models.Model):
    """The settings of the class, in a single row."""

    join_code = models.CharField(max_length=40, blank=True)


class RosterFile(models.Model):
    """An imported roster, as uploaded. A gradebook takes its LMS's ids and column titles from these."""

    name = models.TextField()
    content = models.BinaryField()


class StoredAssignment(models.Model):
    """The current text of an assignment file, and the seed of its hidden cases."""

    text = models.TextField()
    version = models.PositiveIntegerField(default=1)
    seed = models.CharField(max_length=32, default=generate_seed, editable=False)

    class Meta:
        """Django's options for the model."""

        db_table = "server_assignment"


class AssignmentRevision(models.Model):
    """A text of an assignment that was replaced, or that was rejected because it was based on an old version."""

    assignment = models.ForeignKey(StoredAssignment, models.CASCADE)
    text = models.TextField()
    time = models.DateTimeField(auto_now_add=True)
    is_conflict = models.BooleanField(default=False)


class GradebookDownload(models.Model):
    """The gradebook that was last downloaded for one assignment and LMS."""

    assignment = models.ForeignKey(StoredAssignment, models.CASCADE)
    lms_name = models.CharField(max_length=100)
    content = models.BinaryField()

    class Meta:
        """Django's options for the model."""

        constraints = (models.UniqueConstraint(fields=["assignment", "lms_name"], name="one_for_each_lms"),)


class StoredSubmission(models.Model):
    """A submission and its result. `state` is the only record of pending work, so a crash loses none."""

    class State(models.TextChoices):
        """What remains to be done with a submission."""

        PENDING = "new"
        REGRADE = "regrade"
        REGRADE_KEEP_HIGHER = "upwards"
        DONE = "done"

    person = models.ForeignKey(Person, models.CASCADE)
    assignment = models.ForeignKey(StoredAssignment, models.PROTECT, null=True)  # null for practice
    problem = models.CharField(max_length=200)
    time = models.DateTimeField()
    is_past_deadline = models.BooleanField(default=False)  # at `time` it could earn nothing without an extension
    key = models.CharField(max_length=64, null=True)  # the client's idempotency key
    source_data = models.JSONField(null=True, encoder=PortableJsonEncoder)
    source_digest = models.CharField(max_length=64, default="")
    explain = models.BooleanField(default=False)
    state = models.CharField(max_length=7, choices=State, default=State.PENDING)
    verdict = models.CharField(max_length=20, blank=True)
    costs_attempt = models.BooleanField(default=True)  # cleared if the result shows that it is not an answer
    result_data = models.JSONField(null=True, encoder=PortableJsonEncoder)
    summary_data = models.JSONField(null=True, encoder=PortableJsonEncoder)  # the result without its examples
    previous_results_data = models.JSONField(default=list, encoder=PortableJsonEncoder)  # one for each regrade
    # On a single-user site, a judged submission moves to the terminal's history, and this is its number there.
    history_number = models.BigIntegerField(null=True)

    person_id: int
    assignment_id: int | None

    # What listing and grading many submissions do not need.
    LARGE_FIELDS = ("source_data", "result_data", "previous_results_data")

    class Meta:
        """Django's options for the model."""

        db_table = "server_submission"
        constraints = (models.UniqueConstraint(fields=["person", "key"], name="one_for_each_key"),)
        indexes = (
            models.Index(fields=["person", "problem", "assignment"], name="attempts"),
            models.Index(fields=["assignment", "person", "problem", "time", "state"], name="marks"),
        )

    @property
    def source(self) -> Submission:
        """The submitted files."""
        return msgspec.convert(self.source_data, Submission)

    @property
    def result(self) -> Result | None:
        """The current result, or None while the submission is pending."""
        return self.result_data and Result.from_dict(self.result_data)

    @property
    def summary(self) -> Result | None:
        """The current result without its examples."""
        return self.summary_data and Result.from_dict(self.summary_data)

    @property
    def previous_results(self) -> list[Result]:
        """The result before each regrade, oldest first."""
        return [Result.from_dict(record) for record in self.previous_results_data]


class Workspace(models.Model):
    """One user's draft and hints for one problem. The draft's version is its editor's id and sequence number."""

    person = models.ForeignKey(Person, models.CASCADE)
    problem = models.CharField(max_length=200)
    draft = models.TextField(null=True)
    draft_editor_id = models.CharField(max_length=64, default="")
    draft_sequence = models.PositiveBigIntegerField(default=0)
    hints = models.JSONField(default=list)
    gave_up = models.BooleanField(default=False)

    class Meta:
        """Django's options for the model."""

        constraints = (models.UniqueConstraint(fields=["person", "problem"], name="one_for_each_problem"),)


class DraftBackup(models.Model):
    """One side of a conflict between two drafts."""

    workspace = models.ForeignKey(Workspace, models.CASCADE)
    source = models.TextField()
    time = models.DateTimeField(auto_now_add=True)
