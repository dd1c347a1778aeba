"""The code that runs on a Dask worker. It caches one `Judge` for each connected client."""

import contextlib
import io
import shutil
import tempfile
import threading
import zipfile
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct
lazy from distributed import get_worker

from judge import __version__
from judge.engine.judge import Judge
from judge.errors import JudgeError
from judge.submission.model import Submission
from judge.util.code_digest import compute_code_digest

_IDLE_TIMEOUT_SECONDS = 300  # after this, the problem set of a client that was killed is deleted


class VersionMismatchError(JudgeError):
    """A scheduler or a worker has another version of the judge than the client."""

    def __init__(self, node: str, actual_version: str | None, expected_version: str) -> None:
        super().__init__(node, actual_version, expected_version)  # Dask pickles an exception by its `args`

    def __str__(self) -> str:
        node, actual_version, expected_version = self.args
        actual = f"has layerjudge {actual_version}" if actual_version else "cannot import layerjudge"
        return f"{node} {actual}, but the client has layerjudge {expected_version}. Install the same version there."


class WorkerBatch(Struct, frozen=True):
    """The submissions of one Dask task."""

    client_id: str
    sandbox: str | None
    seed: str  # MessagePack has no 128-bit integer
    submissions: list[tuple[str, Submission]]  # each with its problem id


class _CachedJudge:
    """A judge of one client's problem set, with a count of the batches that are using it."""

    def __init__(self, set_archive: bytes, sandbox: str | None) -> None:
        # Dask deletes a dead worker's local directory. This subdirectory has mode 700, and no runner can read it.
        self._directory = Path(tempfile.mkdtemp(prefix="judge-set-", dir=get_worker().local_directory))
        try:
            zipfile.ZipFile(io.BytesIO(set_archive)).extractall(self._directory)
            self.judge = Judge(self._directory, sandbox)
        except BaseException:
            shutil.rmtree(self._directory)
            raise
        self.active_batch_count = 0
        self.idle_timeout = _IDLE_TIMEOUT_SECONDS
        self._idle_timer: threading.Timer | None = None

    def restart_idle_timer(self, client_id: str) -> None:
        self.cancel_idle_timer()
        self._idle_timer = threading.Timer(self.idle_timeout, release_judge, [client_id])
        self._idle_timer.daemon = True
        self._idle_timer.start()

    def cancel_idle_timer(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()

    def close(self) -> None:
        self.cancel_idle_timer()
        self.judge.close()
        shutil.rmtree(self._directory, ignore_errors=True)


_cached_judges: dict[str, _CachedJudge] = {}  # by client id
_cache_lock = threading.Lock()


def get_code_version() -> str:
    """Return the version number with a digest of the judging code, since two checkouts can share a number."""
    return f"{__version__} ({compute_code_digest()[:8]})"


def judge_batch(client_version: str, set_archive: bytes, encoded_batch: bytes) -> bytes:
    """Judge an encoded `WorkerBatch`, and return the encoded results.

    The version is checked before the batch is decoded, since this worker may have joined after the client's check.
    """
    if client_version != get_code_version():
        raise VersionMismatchError(f"The worker {get_worker().address}", get_code_version(), client_version)
    batch = msgspec.msgpack.decode(encoded_batch, type=WorkerBatch)
    with _acquire_judge(batch, set_archive) as judge:
        results = [judge.submit(submission, problem, seed=int(batch.seed)) for problem, submission in batch.submissions]
    return msgspec.msgpack.encode(results)


def release_judge(client_id: str) -> None:
    """Close a client's judge and delete its problem set, immediately or when its last running batch ends."""
    with _cache_lock:
        if not (cached_judge := _cached_judges.get(client_id)):
            return
        if cached_judge.active_batch_count:
            cached_judge.idle_timeout = 0
            return
        del _cached_judges[client_id]
    cached_judge.close()


@contextlib.contextmanager
def _acquire_judge(batch: WorkerBatch, set_archive: bytes) -> Iterator[Judge]:
    """Yield the judge for `batch`, creating it on first use. It is not released while the block runs."""
    with _cache_lock:
        if batch.client_id not in _cached_judges:
            _cached_judges[batch.client_id] = _CachedJudge(set_archive, batch.sandbox)
        cached_judge = _cached_judges[batch.client_id]
        cached_judge.active_batch_count += 1
        cached_judge.cancel_idle_timer()
    try:
        yield cached_judge.judge
    finally:
        with _cache_lock:
            cached_judge.active_batch_count -= 1
            cached_judge.restart_idle_timer(batch.client_id)
