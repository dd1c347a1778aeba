"""The client that judges submissions on a Dask cluster, with the interface of `Judge.map`."""

import contextlib
import logging
import operator
import os
import pkgutil
import secrets
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import Any, Self

import msgspec
lazy from distributed import Client, KilledWorker

from judge.cluster.archive import read_set_files
from judge.cluster.worker import VersionMismatchError, WorkerBatch, get_code_version, judge_batch, release_judge
from judge.errors import JudgeError, UsageError
from judge.problem.problem_set import ProblemSet
from judge.results.model import Result
from judge.submission.detection import detect_problem
from judge.submission.model import Source, Submission
from judge.submission.reader import load_submission
from judge.util.extras import require_extra
from judge.util.files import create_zip

_MAX_BATCH_SUBMISSIONS = 32
_MAX_BATCH_BYTES = 1_000_000
_MAX_PENDING_BATCHES_PER_THREAD = 16  # keeps the other threads busy while one submission runs into its time limit
_MAX_PENDING_BYTES = 256_000_000
_POLL_INTERVAL_SECONDS = 2
_MAX_ATTEMPTS = 3  # within each attempt, Dask itself retries on several workers

_logger = logging.getLogger(__name__)
_decode_results = msgspec.msgpack.Decoder(list[Result]).decode


@dataclass(frozen=True)
class _PendingBatch:
    """A submitted task. The encoded batch is kept for resubmission."""

    future: Any
    encoded_batch: bytes


class Cluster:
    """Judges submissions on the workers of a Dask scheduler. Close it, or use it in a `with` block.

    Anyone who can connect to the scheduler can read the problem set and the submissions.

    Args:
        address: The scheduler's address, such as `tcp://HOST:8786`.
        problem_set: The problem set, which is sent to the workers. The default is that of `Judge`.
        sandbox: The name of the workers' sandbox back end.
        patience: The timeout, in seconds, for waiting while the scheduler has no workers.
    """

    def __init__(
        self,
        address: str,
        problem_set: ProblemSet | str | os.PathLike[str] | None = None,
        sandbox: str | None = None,
        patience: float = 600,
    ) -> None:
        require_extra("cluster", "Judging on a cluster")
        self.problem_set = problem_set if isinstance(problem_set, ProblemSet) else ProblemSet(problem_set)
        self._address = address
        self._sandbox = sandbox
        self._no_worker_timeout = patience
        self._client_id = secrets.token_hex(16)
        self._thread_count, self._next_poll_time = 0, 0.0
        set_archive = create_zip(read_set_files(self.problem_set))
        self._client = _connect_scheduler(address)
        try:
            with self._translate_disconnection():
                self._check_versions()
                # The scheduler can recompute a task's result when a worker is lost, but not scattered data.
                self._set_archive = self._client.submit(bytes, set_archive, key=f"set-{self._client_id}")
        except BaseException:
            self._client.close()
            raise

    def map(
        self, sources: Iterable[Source], problem: str | None = None, *, seed: int | None = None
    ) -> Iterator[Result]:
        """Judge all `sources` with one seed, and yield the results in order."""
        seed = secrets.randbits(128) if seed is None else seed
        pending: deque[_PendingBatch] = deque()
        pending_bytes = 0
        try:
            for submissions in self._split_into_batches(sources, problem):
                batch = WorkerBatch(self._client_id, self._sandbox, str(seed), submissions)
                pending.append(self._submit_batch(msgspec.msgpack.encode(batch)))
                pending_bytes += len(pending[-1].encoded_batch)
                while pending and (
                    len(pending) > _MAX_PENDING_BATCHES_PER_THREAD * max(self._count_threads(), 1)
                    or pending_bytes > _MAX_PENDING_BYTES
                    or pending[0].future.done()
                ):
                    pending_bytes -= len(pending[0].encoded_batch)
                    yield from self._collect_results(pending.popleft())
            while pending:
                yield from self._collect_results(pending.popleft())
        finally:
            for pending_batch in pending:
                pending_batch.future.release()

    def close(self) -> None:
        """Delete the problem set from the workers, and disconnect."""
        if self._client.status == "running":
            with contextlib.suppress(OSError):
                self._client.run(release_judge, self._client_id, on_error="ignore")
        self._client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _check_versions(self) -> None:
        """Raise `VersionMismatchError` unless the scheduler has the judge and every worker has this version."""
        expected_version = get_code_version()
        try:
            self._client.run_on_scheduler(pkgutil.resolve_name, "judge:__version__")
        except ImportError, AttributeError:
            raise VersionMismatchError("The scheduler", None, expected_version) from None
        for address, reply in self._client.run(operator.call, get_code_version, on_error="return").items():
            if reply != expected_version and not isinstance(reply, OSError):  # OSError: the worker has just died
                actual_version = reply if isinstance(reply, str) else None
                raise VersionMismatchError(f"The worker {address}", actual_version, expected_version)

    def _split_into_batches(
        self, sources: Iterable[Source], problem: str | None
    ) -> Iterator[list[tuple[str, Submission]]]:
        """Yield batches of (problem id, submission). The first are small, so that a small job uses every worker."""
        problem_id = problem and self.problem_set[problem].id
        batch: list[tuple[str, Submission]] = []
        batch_bytes = 0
        for index, submission in enumerate(map(load_submission, sources)):
            batch.append((problem_id or detect_problem(submission, self.problem_set).id, submission))
            batch_bytes += sum(len(cell.text) for cell in submission.cells)
            target_length = min(_MAX_BATCH_SUBMISSIONS, index / (4 * max(self._count_threads(), 1)))
            if batch_bytes >= _MAX_BATCH_BYTES or len(batch) >= target_length:
                yield batch
                batch, batch_bytes = [], 0
        if batch:
            yield batch

    def _count_threads(self) -> int:
        """Return the total number of worker threads, asking the scheduler at most once per poll interval."""
        if time.monotonic() > self._next_poll_time:
            with self._translate_disconnection():
                self._thread_count = sum(self._client.nthreads().values())
            self._next_poll_time = time.monotonic() + _POLL_INTERVAL_SECONDS
        return self._thread_count

    def _submit_batch(self, encoded_batch: bytes) -> _PendingBatch:
        with self._translate_disconnection():
            future = self._client.submit(judge_batch, get_code_version(), self._set_archive, encoded_batch, pure=False)
        return _PendingBatch(future, encoded_batch)

    def _collect_results(self, batch: _PendingBatch) -> list[Result]:
        """Wait for the results of `batch`, resubmitting it if its workers die."""
        for _ in range(_MAX_ATTEMPTS):
            with contextlib.suppress(KilledWorker), self._translate_disconnection():
                return _decode_results(self._wait_for_future(batch.future))
            _logger.debug("The workers of a batch died. Resubmitting it.")
            batch = self._submit_batch(batch.encoded_batch)
        raise JudgeError(
            f"Workers died on the same batch in {_MAX_ATTEMPTS} attempts. Check them for out-of-memory kills."
        )

    def _wait_for_future(self, future: Any) -> bytes:
        """Return the result of `future`, or raise `JudgeError` once there has been no worker for the timeout."""
        polls_without_workers = 0
        while True:
            with contextlib.suppress(TimeoutError):
                return future.result(_POLL_INTERVAL_SECONDS)
            if future.status == "error":  # the task itself raised TimeoutError
                raise future.exception()
            polls_without_workers = 0 if self._count_threads() else polls_without_workers + 1
            if polls_without_workers and polls_without_workers * _POLL_INTERVAL_SECONDS >= self._no_worker_timeout:
                raise JudgeError(f"The scheduler has no workers. Start some with `dask worker {self._address}`.")
            if polls_without_workers == 1:
                _logger.warning("The scheduler at %s has no workers. Waiting for one.", self._address)

    @contextlib.contextmanager
    def _translate_disconnection(self) -> Iterator[None]:
        """Raise `JudgeError` in place of the errors that Dask raises when the scheduler connection is lost."""
        try:
            yield
        except Exception as error:
            if isinstance(error, CancelledError) or self._client.status != "running":
                raise JudgeError(
                    f"Lost the connection to the scheduler at {self._address}. Restart it, and repeat the command."
                ) from None
            raise


def _connect_scheduler(address: str) -> Any:
    """Return a Dask client connected to `address`."""
    if not address.strip():  # Dask would start a local cluster
        raise UsageError("Give the scheduler's address, such as tcp://HOST:8786.")
    try:
        return Client(address.strip(), set_as_default=False, name="layerjudge")
    except OSError as error:
        raise JudgeError(
            f"Cannot connect to a Dask scheduler at {address}: {error.__cause__ or error}. Check the address, and "
            "that both ends use TLS or neither does."
        ) from None
    except (ValueError, TypeError, RuntimeError) as error:
        raise UsageError(f"Cannot connect to {address}: {str(error).rstrip('.')}.") from None
