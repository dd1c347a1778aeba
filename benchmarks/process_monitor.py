"""Fault injection and leak detection for the soak test: kills zygotes, and samples resource usage."""

import contextlib
import ctypes
import random
import statistics
import time
from collections.abc import Iterator
from typing import NamedTuple

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_SAMPLING_INTERVAL_SECONDS = 0.2
_MIN_RESULTS_BETWEEN_KILLS = 200  # the judge gives up on a submission whose runner is killed repeatedly
_EARLY_WINDOW, _LATE_WINDOW = (0.2, 0.4), (0.8, 1.0)  # the fractions of the run that are compared
_LAST_KILL_FRACTION = 0.7  # one zygote must live long enough to show its own leaks
_DOUBLE_KILL_PROBABILITY = 0.2
_DESCRIPTORS_PER_RUNNER = 2  # its channel and its status pipe
_MAX_MEMORY_GROWTH_BYTES = 15 * 10**6
_MAX_DESCRIPTOR_GROWTH = 6
_MAX_PROCESS_GROWTH = 8  # a long-lived zygote keeps a pre-forked runner for each of the site's workers


class ResourceSample(NamedTuple):
    result_count: int
    judge_bytes: int
    zygote_bytes: int
    judge_descriptors: int
    zygote_descriptors: int
    database_descriptors: int
    process_count: int


class ProcessMonitor:
    """Samples the judge process `pid` while it produces `total_count` results, and kills its zygotes at random."""

    def __init__(self, pid: int, total_count: int, rng: random.Random) -> None:
        self._judge, self._total_count, self._rng = psutil.Process(pid), total_count, rng
        self._samples: list[ResourceSample] = []
        self._kill_count = self._result_count_at_kill = 0
        self._next_kill_time = 0.0

    def poll(self, result_count: int) -> None:
        """Sleep for the sampling interval, take a sample, and kill a zygote if one is due."""
        time.sleep(_SAMPLING_INTERVAL_SECONDS)
        with contextlib.suppress(psutil.NoSuchProcess, IndexError):  # no zygote exists during a restart
            descendants = self._judge.children(recursive=True)
            self._samples.append(self._take_sample(result_count, len(descendants)))
            if result_count < self._result_count_at_kill + _MIN_RESULTS_BETWEEN_KILLS:
                self._next_kill_time = time.monotonic() + self._rng.uniform(0, 4)
            elif time.monotonic() > self._next_kill_time and result_count < _LAST_KILL_FRACTION * self._total_count:
                zygotes = [process for process in descendants if process.children()]  # a runner has no children
                self._kill_zygote(self._rng.choice(zygotes))
                self._result_count_at_kill = result_count
                if self._rng.random() < _DOUBLE_KILL_PROBABILITY:  # also kill the replacement during its startup
                    time.sleep(0.3)
                    self._kill_zygote(self._judge.children()[0])

    def check_growth(self, bytes_per_result: int = 0, client_count: int = 0) -> Iterator[str]:
        """Print an early and a late sample, and yield a message for each resource that grew more than allowed.

        Args:
            bytes_per_result: The memory that the judge may retain for each result.
            client_count: The concurrent clients. SQLite keeps a descriptor for each for reuse.
        """
        print(f"  zygotes killed: {self._kill_count}")
        early_sample, late_sample = (
            self._compute_median_sample(*_EARLY_WINDOW),
            self._compute_median_sample(*_LATE_WINDOW),
        )
        if not (early_sample and late_sample and self._kill_count):
            yield "The run was too short to detect leaks. Increase --count."
            return
        retained_bytes = bytes_per_result * (late_sample.result_count - early_sample.result_count)
        allowed_growth = ResourceSample(
            result_count=self._total_count,
            judge_bytes=_MAX_MEMORY_GROWTH_BYTES + retained_bytes,
            zygote_bytes=_MAX_MEMORY_GROWTH_BYTES,
            judge_descriptors=_MAX_DESCRIPTOR_GROWTH,
            zygote_descriptors=_MAX_DESCRIPTOR_GROWTH,
            database_descriptors=client_count,
            process_count=_MAX_PROCESS_GROWTH,
        )
        for name, before, after, limit in zip(
            ResourceSample._fields, early_sample, late_sample, allowed_growth, strict=True
        ):
            print(f"  {name:20}{before:14,} ->{after:14,}")
            if after - before > limit:
                yield f"{name} grew by {after - before:,}; the limit is {limit:,}."

    def _take_sample(self, result_count: int, process_count: int) -> ResourceSample:
        zygote = self._judge.children()[0]
        database_descriptors = sum(file.path.endswith(".sqlite3") for file in self._judge.open_files())
        return ResourceSample(
            result_count=result_count,
            judge_bytes=self._judge.memory_info().rss,
            zygote_bytes=zygote.memory_info().rss,
            judge_descriptors=self._judge.num_fds() - _DESCRIPTORS_PER_RUNNER * process_count - database_descriptors,
            zygote_descriptors=zygote.num_fds(),
            database_descriptors=database_descriptors,
            process_count=process_count,
        )

    def _kill_zygote(self, zygote: psutil.Process) -> None:
        zygote.kill()  # psutil first checks that the pid has not been reused
        self._kill_count += 1

    def _compute_median_sample(self, start_fraction: float, end_fraction: float) -> ResourceSample | None:
        samples = [
            sample
            for sample in self._samples
            if start_fraction <= sample.result_count / self._total_count < end_fraction
        ]
        return ResourceSample(*map(statistics.median_low, zip(*samples, strict=True))) if samples else None


def become_subreaper() -> None:
    """Make orphaned descendants children of this process, so that `kill_leaked_processes` finds them."""
    if ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise OSError("prctl(PR_SET_CHILD_SUBREAPER) failed.")


def kill_leaked_processes(excluded_pid: int) -> list[str]:
    """Kill each descendant that has not exited after 10 seconds, and return a message for each."""
    descendants = [process for process in psutil.Process().children(recursive=True) if process.pid != excluded_pid]
    _, leaked_processes = psutil.wait_procs(descendants, 10)
    for process in leaked_processes:
        process.kill()
    return [f"Process {process.pid} was still running." for process in leaked_processes]
