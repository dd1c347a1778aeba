"""The baseline for a warm verdict: a bare fork that runs the same cases, with no sandbox, comparison or reply.

Like a zygote, it is a separate process. It has the solution and its inputs in memory before it forks.
"""

import contextlib
import functools
import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from benchmarks.common import ROOT, SEED, SINGLE_THREAD_ENVIRONMENT, measure_median_seconds
from judge.protocol.cases import SerializedCase
lazy from judge.engine.judge import Judge
lazy from judge.execution.executor import CaseArguments, execute_case


class ForkBaseline:
    """The client of one baseline process."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process

    def measure_seconds(self, source: str, cases: Sequence[SerializedCase], repeat_count: int) -> float:
        """Return the median time from fork to exit."""
        pickle.dump((source, cases, repeat_count), self._process.stdin)
        self._process.stdin.flush()
        return float(self._process.stdout.readline())


@contextlib.contextmanager
def start_fork_baseline() -> Iterator[ForkBaseline]:
    """Start a baseline process, which exits when the context closes its input."""
    command = [sys.executable, "-m", "benchmarks.fork_baseline"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, env=SINGLE_THREAD_ENVIRONMENT, **pipes) as process:
        yield ForkBaseline(process)


def list_cases(judge: Judge, problem_id: str) -> tuple[SerializedCase, ...]:
    """Return the public and hidden cases that a submission runs on the benchmarks' seed."""
    evaluator = judge.get_evaluator(problem_id)
    return evaluator.public.cases + evaluator.get_seeded_suite(SEED).cases


def _measure_forks(source: str, cases: Sequence[SerializedCase], repeat_count: int) -> float:
    namespace: dict[str, Any] = {"__name__": __name__}
    exec(source, namespace)
    calls = []
    for case in cases:
        if len(case) > 1 or case[0].grad:  # a sequence of calls, or gradients, need the judge's executor
            calls.append(functools.partial(execute_case, namespace, case))
        else:
            (action,) = case
            items = list(CaseArguments(uses_ndarrays=False).deserialize(action.arguments).items())
            positional = [value for _, value in items[: action.positional]]
            calls.append(functools.partial(namespace[action.target], *positional, **dict(items[action.positional :])))

    def run_in_fork() -> None:
        if not (pid := os.fork()):
            for call in calls:
                try:
                    call()
                except RuntimeError, ValueError, IndexError, ArithmeticError:
                    continue
            os._exit(0)
        if wait_status := os.waitpid(pid, 0)[1]:
            raise RuntimeError(f"The forked process ended with wait status {wait_status}.")

    gc.freeze()
    return measure_median_seconds(run_in_fork, repeat_count)


if __name__ == "__main__":
    while sys.stdin.buffer.peek(1):
        print(_measure_forks(*pickle.load(sys.stdin.buffer)), flush=True)
