"""The one path from a submission to a result."""

import secrets
import threading
from concurrent.futures import Executor, Future

from judge.engine.diagnosis.pitfall_index import PitfallIndex
from judge.engine.executors import SandboxExecutor, SubmissionExecutor
from judge.engine.failures import build_termination_result
from judge.engine.suite import Suite
from judge.engine.verdict import build_result
from judge.problem.model import Handout, Problem
from judge.results.model import Result
from judge.sandbox.base import RunnerTerminatedError, Sandbox
from judge.submission.model import Submission

_MAX_CACHED_SEEDS = 8


class Evaluator:
    """Evaluates submissions to one problem, and caches what they share: public examples, pitfalls and recent seeds."""

    def __init__(self, problem: Problem | Handout) -> None:
        self.problem = problem
        self.public = Suite.from_public_examples(problem)
        self.pitfall_index = PitfallIndex(self.public)
        self._suites_by_seed: dict[int, Suite] = {}  # least recently used first
        self._prefetched_suite: Future[Suite] | None = None
        self._lock = threading.Lock()

    def get_seeded_suite(self, seed: int) -> Suite:
        """Return the hidden cases for `seed`."""
        with self._lock:
            suite = self._suites_by_seed.pop(seed, None) or Suite.from_seed(self.problem, seed)
            self._suites_by_seed[seed] = suite
            if len(self._suites_by_seed) > _MAX_CACHED_SEEDS:
                del self._suites_by_seed[next(iter(self._suites_by_seed))]
        return suite

    def take_fresh_suite(self) -> Suite:
        """Return hidden cases from a random seed, which no other submission receives."""
        with self._lock:
            future, self._prefetched_suite = self._prefetched_suite, None
        return future.result() if future and not future.cancel() else self._generate_fresh_suite()

    def prefetch_suite(self, background: Executor) -> None:
        """Start generating the suite that `take_fresh_suite` returns next."""
        with self._lock:
            self._prefetched_suite = self._prefetched_suite or background.submit(self._generate_fresh_suite)

    def evaluate_submission(self, sandbox: Sandbox, submission: Submission, hidden: Suite | None) -> Result:
        """Evaluate `submission` in `sandbox`. If `hidden` is None, run only the public examples and show them all."""
        return self.evaluate_with_executor(SandboxExecutor(sandbox, submission, self.problem.config), hidden)

    def evaluate_with_executor(self, executor: SubmissionExecutor, hidden: Suite | None) -> Result:
        """Evaluate the submission that `executor` runs, on the public examples and on `hidden` if it is given."""
        base = Result(
            problem=self.problem.id,
            verdict="invalid",
            sandbox=executor.sandbox_name,
            message=executor.submission.read_error,
            graded=hidden is not None,
        )
        if executor.submission.read_error:
            return base
        try:
            runs = executor.execute_suites(self.public, hidden)
        except RunnerTerminatedError as error:
            return build_termination_result(base, error.reason, self.problem.config)
        # The public examples alone are too few to distinguish one pitfall from another.
        pitfall_index = self.pitfall_index if hidden else None
        return build_result(base, executor.submission, runs, pitfall_index, executor.rerun_suites)

    def _generate_fresh_suite(self) -> Suite:
        return Suite.from_seed(self.problem, secrets.randbits(128))
