"""Selects the hints for a problem."""

from collections.abc import Container, Sequence

from msgspec import Struct

from judge.practice.attempt import PracticeAttempt
from judge.problem.problem_set import ProblemMetadata


class Hint(Struct, frozen=True):
    """A hint. `text` is Markdown with TeX."""

    title: str
    text: str

    @property
    def markdown(self) -> str:
        """The title and the text as one paragraph."""
        return f"**{self.title}.** {self.text}"


def list_hints(problem: ProblemMetadata, attempts: Sequence[PracticeAttempt]) -> list[Hint]:
    """Return the hints for the latest attempt's mistakes, then the statement's. `attempts` are oldest first."""
    # A file that does not parse says nothing about whether the previous mistake was fixed.
    valid_attempts = [attempt for attempt in attempts if attempt.problem == problem.id and attempt.verdict != "invalid"]
    mistakes = valid_attempts[-1].instructive_mistakes if valid_attempts else []
    statement_hints = problem.hints
    return [
        *(
            Hint(f"Hint for your last mistake, {mistake.id}", mistake.hint or mistake.explanation)
            for mistake in mistakes
        ),
        *(Hint(f"Hint {number} of {len(statement_hints)}", text) for number, text in enumerate(statement_hints, 1)),
    ]


def get_next_hint(
    problem: ProblemMetadata, attempts: Sequence[PracticeAttempt], seen_hints: Container[str]
) -> Hint | None:
    """Return the first hint whose text is not in `seen_hints`, or None."""
    return next((hint for hint in list_hints(problem, attempts) if hint.text not in seen_hints), None)
