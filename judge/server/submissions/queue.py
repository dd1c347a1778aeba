"""A job queue with fair scheduling between users."""

import heapq
import itertools
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any


class FairQueue:
    """Runs the jobs of each key in order, on at most one worker thread at a time.

    After a job that took t seconds, its key's next job ranks behind those that arrive in the next t seconds.
    """

    def __init__(self, worker_count: int) -> None:
        self._jobs: dict[Hashable, deque[tuple[Callable[[], Any], Future[Any]]]] = {}
        self._ready_keys: list[tuple[float, int, Hashable]] = []  # a heap of (priority, sequence number, key)
        self._min_priorities: dict[Hashable, float] = {}
        self._sequence_numbers = itertools.count()
        self._condition = threading.Condition()
        for _ in range(worker_count):
            threading.Thread(target=self._run_worker, name="judge-queue", daemon=True).start()

    def add_job[T](self, key: Hashable, job: Callable[[], T]) -> Future[T]:
        """Queue `job` behind the other jobs of `key`, and return the future of its result."""
        future: Future[T] = Future()
        with self._condition:
            if key not in self._jobs:
                self._schedule_key(key)
            self._jobs.setdefault(key, deque()).append((job, future))
        return future

    def count_jobs(self, key: Hashable) -> int:
        """Return the number of queued and running jobs of `key`."""
        return len(self._jobs.get(key, ()))

    def _schedule_key(self, key: Hashable) -> None:
        priority = max(time.monotonic(), self._min_priorities.pop(key, 0))
        heapq.heappush(self._ready_keys, (priority, next(self._sequence_numbers), key))
        self._condition.notify()

    def _run_worker(self) -> None:
        """Run jobs forever. A job leaves the queue before its future completes, so its caller sees the new count."""
        while True:
            with self._condition:
                self._condition.wait_for(lambda: self._ready_keys)
                *_, key = heapq.heappop(self._ready_keys)
                job, future = self._jobs[key][0]
            start_time = time.monotonic()
            try:
                result = job()
            except Exception as error:
                self._finish_job(key, start_time)
                future.set_exception(error)
            else:
                self._finish_job(key, start_time)
                future.set_result(result)

    def _finish_job(self, key: Hashable, start_time: float) -> None:
        with self._condition:
            end_time = time.monotonic()
            self._min_priorities[key] = end_time + (end_time - start_time)
            self._jobs[key].popleft()
            if self._jobs[key]:
                self._schedule_key(key)
            else:
                del self._jobs[key]
