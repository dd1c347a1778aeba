"""Compares a Dask cluster of one worker per core with the local pool, and measures the coordinators' CPU time."""

import contextlib
import statistics
from collections import Counter
from collections.abc import Iterator

import psutil
from distributed import Client

from benchmarks.common import PROBLEM_ID, ROOT, SEED, create_parser, measure_throughput
from judge import Judge
from judge.course.cluster import Cluster
from tests.support.dask_cluster import start_dask_cluster
from tests.support.synthetic_submissions import generate_submissions

ROUND_COUNT = 3
WARMUP_COUNT = 300


def get_cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system


@contextlib.contextmanager
def suspend_processes(pids: list[int]) -> Iterator[None]:
    """Stop the processes for the duration of the context."""
    with contextlib.ExitStack() as stack:
        for process in map(psutil.Process, pids):
            process.suspend()
            stack.callback(process.resume)
        yield


def main() -> None:
    count = create_parser(__doc__, 2000, "submissions in each round").parse_args().count
    sources = generate_submissions(count)
    local_rates, cluster_rates, cpu_seconds = [], [], Counter()
    with Judge(ROOT, "native") as judge, start_dask_cluster() as dask:
        for _ in range(judge.jobs):
            dask.add_worker()
        with Client(dask.address) as client:
            client.wait_for_workers(judge.jobs, 60)
        with Cluster(dask.address, ROOT, "native") as cluster:
            results = [list(pool.map(sources[:WARMUP_COUNT], PROBLEM_ID, seed=SEED)) for pool in (judge, cluster)]
            if results[0] != results[1]:
                raise RuntimeError("The cluster's results differ from the local pool's.")
            coordinators = {"Scheduler": psutil.Process(dask.scheduler.pid), "Client": psutil.Process()}
            for _ in range(ROUND_COUNT):
                # An idle cluster uses some CPU time, which must not slow the local pool.
                with suspend_processes([process.pid for process in (dask.scheduler, *dask.workers)]):
                    local_rates.append(measure_throughput(judge, sources))
                cpu_seconds.subtract({name: get_cpu_seconds(process) for name, process in coordinators.items()})
                cluster_rates.append(measure_throughput(cluster, sources))
                cpu_seconds.update({name: get_cpu_seconds(process) for name, process in coordinators.items()})

    local_rate, cluster_rate = statistics.median(local_rates), statistics.median(cluster_rates)
    print(f"Local pool, {judge.jobs} jobs: {count / local_rate:.1f} s for {count:,}, {local_rate:.0f} per second")
    print(f"Cluster, {judge.jobs} workers: {count / cluster_rate:.1f} s, {cluster_rate / local_rate:.0%} of that rate")
    for name, total_seconds in cpu_seconds.items():
        seconds_per_submission = total_seconds / (ROUND_COUNT * count)
        worker_count = judge.jobs / (cluster_rate * seconds_per_submission)
        print(f"{name}: {seconds_per_submission:.5f} s of CPU per submission; a core serves {worker_count:.0f} workers")


if __name__ == "__main__":
    main()
