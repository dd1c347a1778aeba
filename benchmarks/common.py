"""Constants, timers and the command-line parser that the benchmarks share."""

import argparse
import contextlib
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

import psutil

lazy from judge.course.cluster import Cluster
lazy from judge.engine.judge import Judge

ROOT = Path(__file__).parents[1]
JUDGE_COMMAND = str(Path(sys.executable).with_name("judge"))
SINGLE_THREAD_ENVIRONMENT = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
CORE_COUNT = os.process_cpu_count() or 1
PROBLEM_ID = "composite-layer"
SEED = 1

# The test that a course would write without this judge. It runs 69 cases, as many as composite-layer has.
STANDALONE_TEST = """
import torch
import torch.nn.functional as F

def test_composite_layer():
    torch.manual_seed(0)
    for case in range(69):
        n, c, k, h, w = 1 + case % 2, 1 + case % 3, 1 + case % 4, 1 + case % 5, 3 + case % 2
        x, weight = torch.randn(n, c, h, w).double(), torch.randn(k, c, 3, 3).double()
        gamma, beta, mean, var = torch.rand(4, c).double()
        eps = 10.0 ** -(case % 6)
        expected = F.conv2d(F.batch_norm(x, mean, var, gamma, beta, eps=eps).relu(), weight, padding=1)
        actual = composite_layer(x, gamma, beta, mean, var, weight, eps)
        assert actual.shape == expected.shape and torch.allclose(actual, expected, rtol=1e-9, atol=1e-9)
"""
PYTEST_SOURCE = f"from submission import composite_layer\n{STANDALONE_TEST}"


class ResourceUsage(NamedTuple):
    """What the child processes used during a call."""

    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def create_parser(description: str | None, default_count: int, count_help: str) -> argparse.ArgumentParser:
    """Return a parser with `--count`, the option that sets the size of every benchmark."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--count", type=int, default=default_count, help=count_help)
    return parser


def measure_seconds(function: Callable[[], object]) -> float:
    """Return the wall time of one call."""
    start_time = time.perf_counter()
    function()
    return time.perf_counter() - start_time


def measure_median_seconds(function: Callable[[], object], repeat_count: int) -> float:
    """Return the median wall time of `repeat_count` calls."""
    return statistics.median(measure_seconds(function) for _ in range(repeat_count))


def measure_throughput(pool: Judge | Cluster, sources: Sequence[str]) -> float:
    """Return the submissions per second at which `pool` judges `sources`."""
    return len(sources) / measure_seconds(lambda: list(pool.map(sources, PROBLEM_ID, seed=SEED)))


def measure_torch_import(repeat_count: int = 5) -> float:
    """Return the median wall time of a Python process that only imports torch."""
    command = [sys.executable, "-c", "import torch"]
    return measure_median_seconds(lambda: subprocess.run(command, check=True), repeat_count)


def measure_resources(function: Callable[[], object], sampling_interval: float) -> ResourceUsage:
    """Call `function`, and sample the memory of all descendant processes every `sampling_interval` seconds."""
    initial_cpu_seconds, peak_bytes = _get_children_cpu_seconds(), 0
    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(measure_seconds, function)
        while wait([future], sampling_interval).not_done:
            peak_bytes = max(peak_bytes, _get_descendants_memory())
    return ResourceUsage(future.result(), _get_children_cpu_seconds() - initial_cpu_seconds, peak_bytes / 1e6)


def _get_children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _get_descendants_memory() -> int:
    """Return the total proportional set size, in which a page that the zygote shares with its runners counts once."""
    total_bytes = 0
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            total_bytes += process.memory_full_info().pss
    return total_bytes
