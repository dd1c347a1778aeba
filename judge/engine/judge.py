"""The Python API: `Judge` and `submit`."""

import atexit
import contextlib
import functools
import logging
import os
import secrets
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from msgspec.structs import replace

from judge.config import Variable
from judge.errors import JudgeError, NoSandboxError, RunnerKilledError, UsageError
from judge.problem.problem_set import ProblemSet
from judge.results.model import Result
from judge.sandbox.base import Sandbox
from judge.sandbox.factory import open_sandbox
from judge.submission.detection import detect_problem
from judge.submission.model import Source, Submission
from judge.submission.reader import load_submission
from judge.util.locks import ReadWriteLock
lazy from judge.engine.counterexample.search import find_counterexample
lazy from judge.engine.evaluator import Evaluator
lazy from judge.engine.executors import SandboxExecutor
lazy from judge.problem.loader import ProblemLoader

# How far `map` reads ahead. A slow submission delays the others only once this many are waiting behind it.
_MAX_PENDING_RESULTS = 2048

_logger = logging.getLogger(__name__)
_logger.addHandler(logging.NullHandler())
_shared_judge_lock = threading.Lock()


class Judge:
    """Keeps a sandbox running, and judges submissions from any number of threads.

    Close it, or use it in a `with` block. A submission always gets a result, which is `judge_error` if the judge
    failed. The methods raise `UsageError` for an unknown problem or an unreadable path, and `NoSandboxError` if no
    sandbox works.

    Args:
        problem_set: A problem set, or its directory. The default is `JUDGE_SET`, or else the built-in set.
        sandbox: A back end, or its name: "native", "docker" or "none". The default is the first that works.
        jobs: How many submissions `map` judges at a time. The default is the number of processors.
    """

    def __init__(
        self,
        problem_set: ProblemSet | str | os.PathLike[str] | None = None,
        sandbox: Sandbox | str | None = None,
        jobs: int | None = None,
    ) -> None:
        self.problem_set = problem_set if isinstance(problem_set, ProblemSet) else ProblemSet(problem_set)
        self.jobs = jobs or os.process_cpu_count() or 1
        if sandbox is None or isinstance(sandbox, str):
            # The zygote starts now, and imports torch while this process does.
            sandbox = open_sandbox(sandbox, [self.problem_set.root])
        self.sandbox: Sandbox = sandbox
        self._prefetch_pool = ThreadPoolExecutor(1, "judge-cases")
        self._problem_loader: ProblemLoader | None = None
        self._evaluators: dict[str, Evaluator] = {}
        self._evaluators_lock = threading.Lock()
        self._evaluation_lock = ReadWriteLock()

    def submit(
        self, source: Source, problem: str | None = None, *, seed: int | None = None, explain: bool = False
    ) -> Result:
        """Judge a submission on the hidden cases.

        Args:
            source: Code or a notebook's JSON, as text or bytes, or a `Path`.
            problem: The problem's id. By default it is detected from the names that the source defines.
            seed: The seed of the hidden cases. By default each call uses a new random seed.
            explain: Whether to search for the smallest failing input.
        """

        def evaluate(evaluator: Evaluator, submission: Submission) -> Result:
            hidden = evaluator.take_fresh_suite() if seed is None else evaluator.get_seeded_suite(seed)
            executor = SandboxExecutor(self.sandbox, submission, evaluator.problem.config)
            result = evaluator.evaluate_with_executor(executor, hidden)
            if explain and result.groups and result.verdict not in ("accepted", "time_limit"):
                counterexample = find_counterexample(self.sandbox, evaluator, submission, result, executor.load_options)
                result = replace(result, counterexample=counterexample)
            if seed is None:
                evaluator.prefetch_suite(self._prefetch_pool)
            return result

        return self._evaluate_source(source, problem, evaluate)

    def run(self, source: Source, problem: str | None = None) -> Result:
        """Run a submission on the public examples, and include them all in the result. The result is not a grade."""
        return self._evaluate_source(
            source, problem, lambda evaluator, submission: evaluator.evaluate_submission(self.sandbox, submission, None)
        )

    def map(
        self, sources: Iterable[Source], problem: str | None = None, *, seed: int | None = None
    ) -> Iterator[Result]:
        """Judge `jobs` submissions at a time, all with one seed, and yield the results in order."""
        seed = secrets.randbits(128) if seed is None else seed
        pending: deque[Future[Result]] = deque()
        pool = ThreadPoolExecutor(self.jobs, "judge")
        try:
            for source in sources:
                pending.append(pool.submit(self.submit, source, problem, seed=seed))
                while pending and (len(pending) >= _MAX_PENDING_RESULTS or pending[0].done()):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def get_evaluator(self, problem: str) -> Evaluator:
        """Return the evaluator of a problem, loading it on first use. The first call imports torch."""
        problem_id = self.problem_set[problem].id
        if problem_id not in self._evaluators:
            with self._evaluators_lock:
                self._problem_loader = self._problem_loader or ProblemLoader(self.problem_set)
                if problem_id not in self._evaluators:
                    self._evaluators[problem_id] = Evaluator(self._problem_loader.load(problem_id))
        return self._evaluators[problem_id]

    def close(self) -> None:
        """Stop the sandbox's processes."""
        self._prefetch_pool.shutdown(wait=False, cancel_futures=True)
        self.sandbox.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _evaluate_source(
        self, source: Source, problem: str | None, evaluate: Callable[[Evaluator, Submission], Result]
    ) -> Result:
        """Read `source` and call `evaluate`. Convert a failure of the judge to a `judge_error` result."""
        submission = load_submission(source)
        problem_id = (self.problem_set[problem] if problem else detect_problem(submission, self.problem_set)).id
        try:
            evaluator = self.get_evaluator(problem_id)
            with contextlib.suppress(RunnerKilledError), self._evaluation_lock.acquire_shared():
                return evaluate(evaluator, submission)
            # Repeated kills suggest memory pressure, so retry with no other evaluation running.
            with self._evaluation_lock.acquire_exclusive():
                return evaluate(evaluator, submission)
        except NoSandboxError, UsageError:
            raise
        except JudgeError as error:
            message = str(error)
        except Exception as error:
            _logger.exception("The judge failed on a submission to %s", problem_id)
            message = f"The judge failed with {type(error).__name__}. The submission did not cause this."
        return Result(problem=problem_id, verdict="judge_error", sandbox=self.sandbox.name, message=message)


def submit(
    source: Source,
    problem: str | None = None,
    *,
    seed: int | None = None,
    problem_set: str | os.PathLike[str] | None = None,
    sandbox: str | None = None,
) -> Result:
    """Judge one submission, as `Judge.submit` does. Later calls reuse the judge that the first call starts."""
    with _shared_judge_lock:
        judge = _get_shared_judge(os.fspath(problem_set or Variable.SET.read()), sandbox, os.getpid())
    return judge.submit(source, problem, seed=seed)


@functools.cache
def _get_shared_judge(problem_set: str, sandbox: str | None, pid: int) -> Judge:
    """Start a judge that lasts until exit. `pid` is in the cache key because a fork loses its parent's threads."""
    judge = Judge(problem_set, sandbox)
    atexit.register(lambda: judge.close() if os.getpid() == pid else None)
    return judge
