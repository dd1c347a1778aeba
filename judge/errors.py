"""Exceptions whose message is written for the user."""

from collections.abc import Iterable
lazy from difflib import get_close_matches


class UsageError(Exception):
    """The request is invalid. The command exits with status 2."""


class UnsupportedFormatError(UsageError):
    """Stored data has a later format than this release reads."""

    def __init__(self, subject: str, actual_format: int, supported_format: int) -> None:
        super().__init__(
            f"{subject} has format {actual_format}, but this release reads formats up to {supported_format}. "
            "Upgrade layerjudge."
        )


class JudgeError(Exception):
    """The judge failed for a reason that no submission caused. The command exits with status 3."""


class ProblemError(JudgeError):
    """A problem's own files contain an error."""


class RunnerKilledError(JudgeError):
    """An external signal killed the runner on every attempt."""


class NoSandboxError(JudgeError):
    """This machine cannot confine a submission."""


def suggest_nearest(word: str, valid_words: Iterable[str]) -> str:
    """Return " Did you mean ...?" with the valid word closest to `word`, or an empty string if none is close."""
    matches = get_close_matches(word.lower(), list(valid_words), n=1, cutoff=0.5)
    return f" Did you mean {matches[0]!r}?" if matches else ""
