"""Judges a learner's own files on their machine, and records the attempts."""

import contextlib
import logging
import signal
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from judge.config import get_data_directory
from judge.errors import NoSandboxError
from judge.practice.history import HistoryStore
from judge.problem.problem_set import ProblemMetadata, ProblemSet
from judge.results.model import Result
from judge.submission.detection import detect_problem
from judge.submission.model import Submission
from judge.submission.reader import read_submission_file
lazy from judge.engine.judge import Judge

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class PracticeOutcome:
    """A result, and whether it was added to the history."""

    result: Result
    is_recorded: bool


@dataclass
class PracticeSession:
    """Judges successive versions of one solution, and records each distinct one in `history`."""

    judge: Judge
    history: HistoryStore
    problem_id: str
    seed: int | None = None
    explain: bool = False
    _previous_attempt: tuple[Submission, str] | None = None

    def submit(self, submission: Submission, show_result: Callable[[Result], None]) -> PracticeOutcome:
        """Judge `submission`, and call `show_result` before writing to the history, which may be locked or slow."""
        result = self.judge.submit(submission, self.problem_id, seed=self.seed, explain=self.explain)
        _logger.debug("Judged %s: %s, score %s", submission.name, result.verdict, result.score)
        is_repeat = (submission, result.verdict) == self._previous_attempt
        self._previous_attempt = submission, result.verdict
        with _defer_keyboard_interrupt():
            try:
                show_result(result)
            finally:
                number = None if is_repeat else self.history.add_attempt(result, _concatenate_sources(submission))
        return PracticeOutcome(result, is_recorded=number is not None)

    def start_pitfall_indexing(self) -> None:
        """Index combinations of pitfalls in the background, so that no later diagnosis has to wait for it."""
        pitfall_index = self.judge.get_evaluator(self.problem_id).pitfall_index
        threading.Thread(target=pitfall_index.warm_up, daemon=True).start()


def load_submission(path: Path, problem_id: str | None, problem_set: ProblemSet) -> tuple[Submission, ProblemMetadata]:
    """Read the file at `path`, and return it with its problem, which is detected if `problem_id` is None."""
    submission = read_submission_file(path)
    problem = problem_set[problem_id] if problem_id else detect_problem(submission, problem_set)
    _logger.debug("Read %s as a submission to %s in the set %s", path, problem.id, problem_set.root)
    return submission, problem


def open_local_judge(
    problem_set: ProblemSet, sandbox: str | None, problem_id: str, ask_consent: Callable[[NoSandboxError], bool]
) -> Judge:
    """Return a ready judge for the user's own files.

    If no sandbox is available and none was requested, the judge is unconfined, provided that the user has consented
    before or `ask_consent` returns True. Consent is stored in the data directory.
    """
    try:
        with contextlib.ExitStack() as cleanup:
            judge = cleanup.enter_context(Judge(problem_set, sandbox))
            judge.get_evaluator(problem_id)  # overlaps with the sandbox's start-up
            judge.sandbox.wait_until_ready()
            _logger.debug("Loaded the problem %s, and the sandbox is ready", problem_id)
            cleanup.pop_all()
            return judge
    except NoSandboxError as error:
        consent_path = get_data_directory() / "allow-unconfined"
        if sandbox or not (consent_path.exists() or ask_consent(error)):
            raise
    if not consent_path.exists():
        consent_path.parent.mkdir(parents=True, exist_ok=True)
        consent_path.write_text("Delete this file to be asked again.\n", encoding="utf-8")
    return Judge(problem_set, "none")


def _concatenate_sources(submission: Submission) -> str:
    """Return the main source, followed by each imported module under a comment with its name."""
    modules = [f"# {cell.label}\n{cell.text}" for cell in submission.cells if cell.module]
    return "\n\n".join([submission.text, *modules])


@contextlib.contextmanager
def _defer_keyboard_interrupt() -> Iterator[None]:
    """Delay SIGINT until the block ends, so that pressing Ctrl-C on seeing a verdict does not lose the attempt."""
    was_interrupted = threading.Event()
    previous_handler = signal.signal(signal.SIGINT, lambda *_: was_interrupted.set())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous_handler)
    if was_interrupted.is_set():
        signal.raise_signal(signal.SIGINT)
