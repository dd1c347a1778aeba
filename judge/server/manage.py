"""Runs Django's management commands, such as `python -m judge.server.manage check --deploy`."""

import os
import sys

from django.core.management import execute_from_command_line

from judge.errors import UsageError
from judge.server.deployment import SETTINGS_MODULE

if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = SETTINGS_MODULE
    try:
        execute_from_command_line()
    except UsageError as error:
        sys.exit(f"Error: {error}")
