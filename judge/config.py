"""The environment variables that the judge reads, and the directories that it uses."""

import os
from enum import StrEnum
from pathlib import Path

lazy import platformdirs

PACKAGE_ROOT = Path(__file__).resolve().parent


class Variable(StrEnum):
    """An environment variable. The manual documents all but the two that `judge serve` sets for Django."""

    DATABASE_URL = "DATABASE_URL"
    DEBUG = "JUDGE_DEBUG"
    HOME = "JUDGE_HOME"
    INSTRUCTOR_PASSWORD = "JUDGE_INSTRUCTOR_PASSWORD"
    PLAIN_HTTP = "JUDGE_PLAIN_HTTP"
    PUBLIC_URL = "JUDGE_PUBLIC_URL"
    SET = "JUDGE_SET"
    SITE_HOST = "JUDGE_SITE_HOST"
    SITE_PORT = "JUDGE_SITE_PORT"
    TOKEN = "JUDGE_TOKEN"

    def read(self) -> str:
        """Return the variable's value, or an empty string if it is unset."""
        return os.environ.get(self, "")


def get_data_directory() -> Path:
    """Return the directory of the user's history, logins and site. It may not exist yet."""
    return Path(Variable.HOME.read() or platformdirs.user_data_dir("layerjudge", appauthor=False)).expanduser()
