"""Judges the attempts of a class, reusing the results that the cache already holds."""

import hashlib
import importlib.metadata
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Protocol

import msgspec

import judge
from judge.course.grades.model import JudgedAttempt, PendingAttempt
from judge.course.grades.records import StudentRecord
from judge.course.grades.result_cache import ResultCache
from judge.problem.dependencies import find_dependencies
from judge.problem.problem_set import ProblemSet
from judge.results.model import Result
from judge.submission.model import Submission
from judge.util.code_digest import compute_code_digest

type ProgressCallback = Callable[[int, int], None]
"""Receives the number of submissions judged so far, and the number to judge."""


class JudgePool(Protocol):
    """A `Judge` or a `Cluster`."""

    def map(self, sources: Iterable[Submission], problem: str, *, seed: int) -> Iterator[Result]:
        """Yield the result of each of `sources`, in order."""
        ...


class BatchJudge:
    """Judges attempts on a pool, and appends each new result to the cache."""

    def __init__(
        self, pool: JudgePool, problem_set: ProblemSet, seed: int, sandbox_name: str, cache: ResultCache
    ) -> None:
        self._pool = pool
        self._problem_set = problem_set
        self._seed = seed
        self._sandbox_name = sandbox_name
        self._cache = cache
        self.judged_count = 0

    def judge_attempts(
        self,
        attempts: Sequence[PendingAttempt],
        submissions: Mapping[int, Submission],
        on_progress: ProgressCallback = lambda judged_count, total_count: None,
        *,
        scores_unreadable_as_zero: bool = False,
    ) -> list[JudgedAttempt]:
        """Return the judged form of each of `attempts`, in order. Identical submissions are judged once.

        Args:
            attempts: The attempts of the whole class.
            submissions: The submission of each attempt, by `Attempt.id`.
            on_progress: Called before each problem and after each submission that was not cached.
            scores_unreadable_as_zero: Whether unreadable code scores zero, as a model's empty completion
                does. By default it is left for staff to grade.
        """
        cache_keys = {
            problem: self._compute_cache_key(problem) for problem in {attempt.problem for attempt in attempts}
        }
        digests = {attempt.id: _compute_submission_digest(submissions[attempt.id]) for attempt in attempts}
        records: dict[tuple[str, str], StudentRecord] = {}
        uncached_attempts: defaultdict[str, dict[str, PendingAttempt]] = defaultdict(dict)
        for attempt in attempts:
            digest = digests[attempt.id]
            if record := self._cache.find_record(attempt.problem, digest, cache_keys[attempt.problem]):
                records[attempt.problem, digest] = record
            else:
                uncached_attempts[attempt.problem].setdefault(digest, attempt)

        total_count = self.judged_count + sum(map(len, uncached_attempts.values()))
        for problem, attempts_by_digest in uncached_attempts.items():
            on_progress(self.judged_count, total_count)
            sources = (submissions[attempt.id] for attempt in attempts_by_digest.values())
            results = self._pool.map(sources, problem, seed=self._seed)
            for (digest, attempt), result in zip(attempts_by_digest.items(), results, strict=True):
                file_name = submissions[attempt.id].name
                record = StudentRecord.from_result(result, attempt.student_id, file_name, digest, cache_keys[problem])
                if record.verdict != "judge_error":
                    self._cache.append_record(record)
                records[problem, digest] = record
                self.judged_count += 1
                on_progress(self.judged_count, total_count)

        return [
            self._attach_record(
                attempt,
                records[attempt.problem, digests[attempt.id]],
                is_unreadable=bool(submissions[attempt.id].read_error) and not scores_unreadable_as_zero,
            )
            for attempt in attempts
        ]

    def _attach_record(self, attempt: PendingAttempt, record: StudentRecord, *, is_unreadable: bool) -> JudgedAttempt:
        """Return `attempt` with `record`, or if the judge failed, with an earlier record of the same code."""
        if record.verdict == "judge_error" and (
            earlier_record := self._cache.find_record(record.problem, record.files)
        ):
            return attempt.with_result(earlier_record, is_unreadable=is_unreadable, judge_failure=record.message)
        return attempt.with_result(record, is_unreadable=is_unreadable)

    def _compute_cache_key(self, problem: str) -> str:
        """Return a digest of all that decides a result besides the submission. It reveals nothing of the seed."""
        libraries = [f"{name} {_get_version(name)}" for name in ("torch", "numpy")]
        versions = [judge.__version__, compute_code_digest(), self._sandbox_name, *libraries]
        digest = hashlib.blake2b("\0".join(versions).encode(), key=self._seed.to_bytes(16), digest_size=16)
        for path in find_dependencies(self._problem_set, problem):
            # Relative, so that moving the problem set regrades nothing.
            digest.update(os.fsencode(os.path.relpath(path, self._problem_set.root)) + b"\0")
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "blake2b").digest())
        return digest.hexdigest()


def _get_version(distribution: str) -> str:
    try:
        return importlib.metadata.version(distribution)
    except importlib.metadata.PackageNotFoundError:
        return ""


def _compute_submission_digest(submission: Submission) -> str:
    return hashlib.blake2b(msgspec.json.encode(submission), digest_size=16).hexdigest()
