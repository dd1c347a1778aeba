"""The Django application."""

from typing import TYPE_CHECKING

from django.apps import AppConfig

if TYPE_CHECKING:
    from judge.server.submissions.services import SubmissionService


class ServerConfig(AppConfig):
    """The application's configuration. Startup sets `submission_service`, which all requests share."""

    name = "judge.server"
    label = "server"  # stored in existing databases, in table names and migration records
    submission_service: SubmissionService
