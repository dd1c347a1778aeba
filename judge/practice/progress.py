"""Computes a learner's progress from their attempts.

The encoded field names are the keys of `judge list --json` and `judge progress --json`.
"""

from collections import defaultdict
from collections.abc import Container, Sequence
from enum import StrEnum

from msgspec import Struct, field

from judge.practice.attempt import PracticeAttempt
from judge.problem.problem_set import ProblemMetadata

_MAX_RECURRING_MISTAKES = 5


class ProblemStatus(StrEnum):
    """How far a learner has come with a problem."""

    NEW = "new"
    TRIED = "tried"
    GIVEN_UP = "given up"
    CHECKED = "checked"  # it passed `judge.check`, which is not a grade
    SOLVED = "solved"


class ProblemProgress(Struct, frozen=True):
    """A learner's progress on one problem. `best_score` counts graded attempts only."""

    id: str
    title: str
    track: str
    difficulty: str
    status: ProblemStatus
    attempt_count: int = field(name="attempts")
    best_score: float = field(name="best")

    @property
    def is_passed(self) -> bool:
        """Whether a submission or a notebook check was accepted."""
        return self.status in (ProblemStatus.CHECKED, ProblemStatus.SOLVED)

    @property
    def is_solution_unlocked(self) -> bool:
        """Whether the problem is passed or given up."""
        return self.is_passed or self.status is ProblemStatus.GIVEN_UP

    @property
    def status_label(self) -> str:
        """The status as shown in a list of problems, where a new problem has no label."""
        return "" if self.status is ProblemStatus.NEW else self.status

    @property
    def suggested_command(self) -> str:
        """The command to continue with: `hint` after a failed attempt, otherwise `show`."""
        return "hint" if self.status is ProblemStatus.TRIED else "show"


class TrackProgress(Struct, frozen=True):
    """A learner's progress on the problems of one track."""

    name: str
    solved_count: int = field(name="solved")
    problems: tuple[ProblemProgress, ...]

    @property
    def checked_count(self) -> int:
        """The number of problems that passed only a notebook check."""
        return sum(problem.status is ProblemStatus.CHECKED for problem in self.problems)


class RecurringMistake(Struct, frozen=True):
    """A mistake that was made in more than one attempt."""

    id: str
    explanation: str
    attempt_count: int = field(name="attempts")
    problems: tuple[str, ...]


class Progress(Struct, frozen=True):
    """A learner's progress on a problem set. `next_problem` is None once every problem is passed."""

    tracks: tuple[TrackProgress, ...]
    next_problem: ProblemProgress | None = field(name="next")
    recurring_mistakes: tuple[RecurringMistake, ...] = field(name="habits")

    @property
    def problems(self) -> dict[str, ProblemProgress]:
        """The progress on every problem, by id."""
        return {problem.id: problem for track in self.tracks for problem in track.problems}

    @property
    def solved_count(self) -> int:
        """The number of solved problems in all tracks."""
        return sum(track.solved_count for track in self.tracks)


def compute_problem_progress(
    problem: ProblemMetadata, attempts: Sequence[PracticeAttempt], given_up_ids: Container[str] = ()
) -> ProblemProgress:
    """Return the progress on `problem`. Attempts at other problems are ignored."""
    attempts = [attempt for attempt in attempts if attempt.problem == problem.id]
    if accepted_attempts := [attempt for attempt in attempts if attempt.verdict == "accepted"]:
        is_graded = any(attempt.graded for attempt in accepted_attempts)
        status = ProblemStatus.SOLVED if is_graded else ProblemStatus.CHECKED
    elif problem.id in given_up_ids:
        status = ProblemStatus.GIVEN_UP
    else:
        status = ProblemStatus.TRIED if attempts else ProblemStatus.NEW
    best_score = max((attempt.score for attempt in attempts if attempt.graded), default=0.0)
    config = problem.config
    return ProblemProgress(problem.id, config.title, config.track, config.difficulty, status, len(attempts), best_score)


def compute_progress(
    problems: Sequence[ProblemMetadata], attempts: Sequence[PracticeAttempt], given_up_ids: Container[str] = ()
) -> Progress:
    """Return the progress on `problems`, which are in teaching order. `attempts` are oldest first."""
    progress_by_id = {problem.id: compute_problem_progress(problem, attempts, given_up_ids) for problem in problems}
    attempts = [attempt for attempt in attempts if attempt.problem in progress_by_id]
    progress_by_track = defaultdict(list)
    for progress in progress_by_id.values():
        progress_by_track[progress.track].append(progress)
    tracks = tuple(
        TrackProgress(name, sum(member.status is ProblemStatus.SOLVED for member in members), tuple(members))
        for name, members in progress_by_track.items()
    )
    latest_progress = progress_by_id[attempts[-1].problem] if attempts else None
    return Progress(
        tracks, _select_next_problem(problems, progress_by_id, latest_progress), _find_recurring_mistakes(attempts)
    )


def _select_next_problem(
    problems: Sequence[ProblemMetadata],
    progress_by_id: dict[str, ProblemProgress],
    latest_progress: ProblemProgress | None,
) -> ProblemProgress | None:
    """Return the latest problem if unfinished, else the first whose prerequisites are done, preferring its track."""
    if latest_progress and latest_progress.status is ProblemStatus.TRIED:
        return latest_progress

    def get_sort_key(problem: ProblemMetadata) -> tuple[bool, ...]:
        progress = progress_by_id[problem.id]
        prerequisites = [progress_by_id[name] for name in problem.config.prerequisites if name in progress_by_id]
        is_blocked = not all(prerequisite.is_solution_unlocked for prerequisite in prerequisites)
        is_other_track = latest_progress is not None and progress.track != latest_progress.track
        return progress.status is ProblemStatus.GIVEN_UP, is_blocked, is_other_track

    remaining = [problem for problem in problems if not progress_by_id[problem.id].is_passed]
    return progress_by_id[min(remaining, key=get_sort_key).id] if remaining else None


def _find_recurring_mistakes(attempts: Sequence[PracticeAttempt]) -> tuple[RecurringMistake, ...]:
    """Return the mistakes made more than once, those that affect the most problems first."""
    occurrences, explanations = defaultdict(list), {}
    for attempt in attempts:
        for mistake in attempt.instructive_mistakes:
            occurrences[mistake.id].append(attempt.problem)
            explanations[mistake.id] = mistake.explanation
    mistakes = [
        RecurringMistake(mistake_id, explanations[mistake_id], len(problem_ids), tuple(dict.fromkeys(problem_ids)))
        for mistake_id, problem_ids in occurrences.items()
        if len(problem_ids) > 1
    ]
    # Under --watch, one unfixed mistake is recorded on every save, so the attempt count is only the tie-breaker.
    mistakes.sort(key=lambda mistake: (-len(mistake.problems), -mistake.attempt_count))
    return tuple(mistakes[:_MAX_RECURRING_MISTAKES])
