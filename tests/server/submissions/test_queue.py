"""Fair scheduling in the job queue."""

import threading
import time

from judge.server.submissions.queue import FairQueue


def test_one_key_never_holds_two_workers():
    queue, release = FairQueue(2), threading.Event()
    blocked_futures = [queue.add_job("busy", release.wait) for _ in range(5)]
    assert queue.add_job("other", lambda: "done").result(60) == "done"
    assert queue.count_jobs("busy") == 5
    release.set()
    assert all(future.result(60) for future in blocked_futures)


def test_key_with_a_slow_job_ranks_behind_later_arrivals():
    queue, order, release = FairQueue(1), [], threading.Event()
    queue.add_job("slow", lambda: (release.wait(), time.sleep(0.01)))
    last_future = queue.add_job("slow", lambda: order.append("slow"))
    for key in "ab":
        queue.add_job(key, lambda key=key: order.append(key))
    release.set()
    last_future.result(60)
    assert order == ["a", "b", "slow"]


def test_exception_reaches_the_caller_and_the_worker_continues():
    queue = FairQueue(1)
    assert isinstance(queue.add_job("key", lambda: 1 / 0).exception(60), ZeroDivisionError)
    assert queue.add_job("key", lambda: 1).result(60) == 1
