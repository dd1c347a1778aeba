"""The summary of one submission that hints and progress are computed from."""

from typing import Self

from msgspec import Struct

from judge.results.general_mistakes import GeneralMistake
from judge.results.model import Mistake, Result, Verdict


class PracticeAttempt(Struct, frozen=True):
    """One judged submission or notebook check. The field names are the keys of `judge progress ID --json`."""

    problem: str
    verdict: Verdict
    score: float = 0.0
    mistakes: tuple[Mistake, ...] = ()
    graded: bool = True  # false for `judge.check`
    number: int = 0  # the key in the store
    time: float = 0.0  # Unix time

    @classmethod
    def from_result(cls, result: Result, number: int = 0, time: float = 0.0) -> Self:
        """Summarize `result`."""
        return cls(result.problem, result.verdict, result.score, result.mistakes, result.graded, number, time)

    @property
    def instructive_mistakes(self) -> list[Mistake]:
        """The mistakes, excluding that of submitting the unchanged starter."""
        return [mistake for mistake in self.mistakes if mistake.id != GeneralMistake.NOT_IMPLEMENTED]
