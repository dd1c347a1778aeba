"""The storage interface of the practice service."""

from typing import Protocol

from judge.practice.attempt import PracticeAttempt


class PracticeStore(Protocol):
    """One learner's practice data for one problem set: the local SQLite history, or the site's database."""

    def list_attempts(self, problem_id: str | None = None) -> list[PracticeAttempt]:
        """Return the attempts at one problem, or at all, oldest first. A `judge_error` is not an attempt."""

    def list_seen_hints(self, problem_id: str) -> list[str]:
        """Return the texts of the hints that were shown, oldest first."""

    def add_seen_hint(self, problem_id: str, text: str) -> None:
        """Record that a hint was shown."""

    def get_given_up_ids(self) -> set[str]:
        """Return the ids of the problems that were given up."""

    def mark_given_up(self, problem_id: str) -> None:
        """Record that a problem was given up."""
