"""The practice use cases that the terminal, notebooks and the site share."""

import re
from dataclasses import dataclass

from judge.errors import UsageError, suggest_nearest
from judge.practice.attempt import PracticeAttempt
from judge.practice.hints import Hint, get_next_hint, list_hints
from judge.practice.progress import ProblemProgress, Progress, compute_problem_progress, compute_progress
from judge.practice.store import PracticeStore
from judge.problem.problem_set import ProblemMetadata, ProblemSet
lazy from judge.problem.reference import read_reference_source


@dataclass(frozen=True)
class PracticeState:
    """A learner's data for one problem. `attempts` and `seen_hints` are oldest first."""

    progress: ProblemProgress
    attempts: list[PracticeAttempt]
    seen_hints: list[str]
    has_next_hint: bool


class PracticeService:
    """Hints, solutions and progress for the learner whose data is in `store`."""

    def __init__(self, problem_set: ProblemSet, store: PracticeStore) -> None:
        self.problem_set = problem_set
        self._store = store

    def resolve_problem(self, problem_id: str | None) -> ProblemMetadata:
        """Return the named problem, or that of the latest attempt if `problem_id` is None."""
        if problem_id is not None:
            return self.problem_set[problem_id]
        problem_ids = set(self.problem_set.ids)
        for attempt in reversed(self._store.list_attempts()):
            if attempt.problem in problem_ids:
                return self.problem_set[attempt.problem]
        first_id = self.problem_set.list_problems()[0].id
        raise UsageError(f"You have not attempted a problem yet. Give a problem id, such as {first_id}.")

    def get_state(self, problem: ProblemMetadata) -> PracticeState:
        """Return the learner's progress, attempts and hints for `problem`."""
        attempts = self._store.list_attempts(problem.id)
        seen_hints = self._store.list_seen_hints(problem.id)
        progress = compute_problem_progress(problem, attempts, self._store.get_given_up_ids())
        return PracticeState(progress, attempts, seen_hints, get_next_hint(problem, attempts, seen_hints) is not None)

    def reveal_next_hint(self, problem: ProblemMetadata) -> Hint | None:
        """Return the first unseen hint and record it as seen. Return None if all have been seen."""
        hint = get_next_hint(problem, self._store.list_attempts(problem.id), self._store.list_seen_hints(problem.id))
        if hint:
            self._store.add_seen_hint(problem.id, hint.text)
        return hint

    def reveal_hint_markdown(self, problem: ProblemMetadata) -> str:
        """Return the next hint as Markdown, or all hints again once every one has been seen."""
        if next_hint := self.reveal_next_hint(problem):
            return next_hint.markdown
        if hints := list_hints(problem, self._store.list_attempts(problem.id)):
            return "\n\n".join([f"You have seen every hint for {problem.id}.", *(hint.markdown for hint in hints)])
        return f"There are no hints for {problem.id}."

    def get_solution(self, problem: ProblemMetadata, *, give_up: bool = False) -> str | None:
        """Return the reference source, or None while it is locked. `give_up` unlocks it permanently."""
        problem.require_full_problem()
        progress = compute_problem_progress(
            problem, self._store.list_attempts(problem.id), self._store.get_given_up_ids()
        )
        if not progress.is_solution_unlocked and not give_up:
            return None
        source = read_reference_source(problem.reference_path)
        if not progress.is_solution_unlocked:
            self._store.mark_given_up(problem.id)
        return source

    def get_progress(self) -> Progress:
        """Return the progress on every track, the problem to do next, and the recurring mistakes."""
        problems = self.problem_set.list_problems()
        return compute_progress(problems, self._store.list_attempts(), self._store.get_given_up_ids())

    def list_problems(self, track: str | None = None, difficulty: str | None = None) -> list[ProblemProgress]:
        """Return the progress on each problem in teaching order, filtered by `track` and `difficulty`."""
        problems = self.problem_set.list_problems()
        if track:
            track_slug = slugify_track(track)
            tracks = {slugify_track(problem.config.track): problem.config.track for problem in problems}
            if track_slug not in tracks:
                advice = suggest_nearest(track_slug, tracks) or f" The tracks are {', '.join(tracks.values())}."
                raise UsageError(f"There is no track {track!r}.{advice}")
            problems = [problem for problem in problems if slugify_track(problem.config.track) == track_slug]
        attempts, given_up_ids = self._store.list_attempts(), self._store.get_given_up_ids()
        return [
            compute_problem_progress(problem, attempts, given_up_ids)
            for problem in problems
            if difficulty in (None, problem.config.difficulty)
        ]


def slugify_track(name: str) -> str:
    """Normalize a track name, so that `Dense layers`, `dense-layers` and `DENSE_LAYERS` are equal."""
    return re.sub(r"[\s_-]+", "-", name.strip().casefold())
