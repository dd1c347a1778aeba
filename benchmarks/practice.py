"""Times a verdict under `judge submit --watch`, `judge.check`, and the commands that read a long history."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import judge
from benchmarks.common import JUDGE_COMMAND, create_parser, measure_median_seconds, measure_seconds
from judge.practice.history import HistoryStore
from judge.problem.problem_set import ProblemSet
from tests.support.synthetic_submissions import generate_submissions, is_wrong

STARTUP_PAUSE_SECONDS = 2  # a learner does not edit sooner, and the judge finishes its warm-up meanwhile
EDIT_PAUSE_SECONDS = 0.3


def measure_watch(directory: Path, sources: list[str]) -> list[float]:
    """Return the time from each save, by rename, until the verdict's line is printed."""
    path, temporary_path = directory / "composite_layer.py", directory / "draft"
    path.write_text(sources[-1])
    times = []
    with subprocess.Popen([JUDGE_COMMAND, "submit", path, "--watch"], stdout=subprocess.PIPE, text=True) as process:
        verdict_lines = (line for line in process.stdout if "sandbox:" in line)
        try:
            next(verdict_lines)
            time.sleep(STARTUP_PAUSE_SECONDS)
            for index, source in enumerate(sources):
                time.sleep(EDIT_PAUSE_SECONDS)
                start_time = time.perf_counter()
                temporary_path.write_text(source)
                temporary_path.replace(path)
                line = next(verdict_lines)
                times.append(time.perf_counter() - start_time)
                if line.startswith("Accepted") == is_wrong(index):
                    raise RuntimeError(f"Unexpected verdict for submission {index}: {line}")
        finally:
            process.terminate()
            process.communicate()
    return times


def load_function(source: str) -> Callable[..., object]:
    namespace = {"__name__": "notebook"}
    exec(source, namespace)
    return namespace["composite_layer"]


def measure_check(sources: list[str]) -> list[float]:
    """Return the time of `judge.check` on each source, including the HTML that a notebook displays."""
    functions = list(map(load_function, sources))
    print(f"First judge.check, with torch imported: {measure_seconds(lambda: judge.check(functions[0])):.3f} s")
    return [measure_seconds(lambda function=function: judge.check(function)._repr_html_()) for function in functions]


def print_times(label: str, times: list[float]) -> None:
    for kind, expects_wrong in ("correct", False), ("wrong", True):
        samples = [seconds for index, seconds in enumerate(times) if is_wrong(index) == expects_wrong]
        print(f"{label}, {kind}: median {statistics.median(samples):.3f} s, maximum {max(samples):.3f} s")


def main() -> None:
    parser = create_parser(__doc__, 30, "saves and checks; at least 3")
    parser.add_argument("--attempts", type=int, default=5000, help="attempts in the history")
    options = parser.parse_args()
    sources = generate_submissions(options.count)
    with tempfile.TemporaryDirectory() as directory:
        os.environ["JUDGE_HOME"] = directory
        print_times("From save to verdict", measure_watch(Path(directory), sources))
        print_times("judge.check", measure_check(sources))
        wrong_source = sources[2]
        history, result = HistoryStore(ProblemSet()), judge.submit(wrong_source)
        for _ in range(options.attempts):
            history.add_attempt(result, wrong_source)
        for command in "list", "hint", "progress":
            run_command = partial(subprocess.run, [JUDGE_COMMAND, command], capture_output=True, check=True)
            print(f"judge {command}, after {options.attempts} attempts: {measure_median_seconds(run_command, 5):.3f} s")


if __name__ == "__main__":
    main()
