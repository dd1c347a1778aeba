"""Compares `judge grade` with otter-grader, nbgrader, one pytest process per submission, and a bare fork. Linux only.

A grader of requirements.txt that is not installed is skipped. The chart requires matplotlib.
"""

import contextlib
import math
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import graders
from benchmarks.common import (
    CORE_COUNT,
    PROBLEM_ID,
    ROOT,
    SEED,
    SINGLE_THREAD_ENVIRONMENT,
    ResourceUsage,
    create_parser,
    measure_resources,
    measure_seconds,
)
from benchmarks.fork_baseline import ForkBaseline, list_cases, start_fork_baseline
from tests.support.synthetic_submissions import generate_submissions, is_wrong
lazy from judge.engine.judge import Judge

JUDGE_LABEL, FORK_LABEL = "judge grade", "Bare fork"
PEER_PLAN_FACTORIES = {"otter-grader": graders.prepare_otter, "nbgrader": graders.prepare_nbgrader}
WARM_SUBMISSION_COUNT = 100
FORKS_PER_SUBMISSION = 20
SAMPLING_INTERVAL_SECONDS = 0.5


class Grader(NamedTuple):
    label: str
    prepare_plan: graders.PlanFactory
    python: str
    worker_count: int


class TableRow(NamedTuple):
    label: str
    submission_count: int
    submissions_per_second: float
    peak_megabytes: float
    cpu_utilization: float | None = None
    cold_seconds: float | None = None
    warm_seconds: float | None = None


def grade_class(grader: Grader, sources: Sequence[str]) -> ResourceUsage:
    """Grade `sources`, check the grades, and return the resource usage."""
    exit_statuses: list[int] = []
    with tempfile.TemporaryDirectory() as directory, ThreadPoolExecutor(grader.worker_count) as executor:
        plan = grader.prepare_plan(sources, Path(directory), grader.python, grader.worker_count)
        usage = measure_resources(
            lambda: exit_statuses.extend(executor.map(graders.run_command, plan.commands)), SAMPLING_INTERVAL_SECONDS
        )
        if plan.read_passed(exit_statuses) != [not is_wrong(index) for index in range(len(sources))]:
            raise RuntimeError(f"The grades from {grader.label} do not match the generated submissions.")
    return usage


def measure_grader(grader: Grader, sources: Sequence[str], cold_run_count: int) -> TableRow:
    """Measure the grader on one submission from a cold start, and then on all of `sources`."""
    print(f"{grader.label}: {len(sources):,} submissions", file=sys.stderr)
    cold_seconds = min(grade_class(grader, sources[:1]).seconds for _ in range(cold_run_count))
    usage = grade_class(grader, sources)
    utilization = usage.cpu_seconds / usage.seconds / CORE_COUNT
    return TableRow(
        grader.label, len(sources), len(sources) / usage.seconds, usage.peak_megabytes, utilization, cold_seconds
    )


def measure_warm_verdict_and_fork(sources: Sequence[str]) -> tuple[float, TableRow]:
    """Return the median time of a warm verdict, and the row of a bare fork on every core.

    Call this last. Once this process has imported torch, it shares its pages and lowers every other grader's PSS.
    """
    os.environ.update(SINGLE_THREAD_ENVIRONMENT)
    with Judge(ROOT) as judge:
        submit = partial(judge.submit, problem=PROBLEM_ID, seed=SEED)
        for _ in range(2):  # the first pass is a warm-up
            verdict_seconds = statistics.median(measure_seconds(partial(submit, source)) for source in sources)
        cases = list_cases(judge, PROBLEM_ID)
    definitions = [source.partition("if __name__")[0] for source in sources]

    def measure_forks(baseline: ForkBaseline) -> list[float]:
        return [baseline.measure_seconds(source, cases, FORKS_PER_SUBMISSION) for source in definitions]

    times_by_core: list[list[float]] = []
    with contextlib.ExitStack() as stack, ThreadPoolExecutor(CORE_COUNT) as executor:
        baselines = [stack.enter_context(start_fork_baseline()) for _ in range(CORE_COUNT)]
        for baseline in baselines:
            baseline.measure_seconds(definitions[0], cases, 1)
        fork_seconds = statistics.median(measure_forks(baselines[0]))
        usage = measure_resources(
            lambda: times_by_core.extend(executor.map(measure_forks, baselines)), SAMPLING_INTERVAL_SECONDS
        )
    rate = sum(1 / statistics.mean(times) for times in times_by_core)
    fork_count = len(sources) * FORKS_PER_SUBMISSION * CORE_COUNT
    return verdict_seconds, TableRow(FORK_LABEL, fork_count, rate, usage.peak_megabytes, warm_seconds=fork_seconds)


def format_table(rows: Sequence[TableRow]) -> str:
    """Return `rows` as a Markdown table."""
    judge_rate = next(row.submissions_per_second for row in rows if row.label == JUDGE_LABEL)
    lines = [
        "| Grader | Submissions | Per second | Speedup of `judge grade` | One, cold | One, warm | Peak PSS | CPU use |",
        "|---|--:|--:|--:|--:|--:|--:|--:|",
    ]
    for row in rows:
        cells = (
            row.label,
            f"{row.submission_count:,}",
            _format_number(row.submissions_per_second),
            f"{_format_number(judge_rate / row.submissions_per_second)}x",
            f"{row.cold_seconds:.2f} s" if row.cold_seconds else "",
            f"{row.warm_seconds:.4f} s" if row.warm_seconds else "",
            f"{row.peak_megabytes:,.0f} MB",
            f"{row.cpu_utilization:.0%}" if row.cpu_utilization else "",
        )
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def save_chart(rows: Sequence[TableRow], path: Path) -> None:
    """Write bar charts of throughput, cold latency and memory to `path`."""
    from matplotlib.figure import Figure

    figure = Figure((10, 1.2 + 0.36 * len(rows)), layout="constrained")
    panels = {
        f"Submissions per second, on {CORE_COUNT} cores": [row.submissions_per_second for row in rows],
        "One submission, cold (s)": [row.cold_seconds for row in rows],
        "Peak memory (PSS, MB)": [row.peak_megabytes for row in rows],
    }
    colors = [{JUDGE_LABEL: "#1f6feb", FORK_LABEL: "#d0d7de"}.get(row.label, "#8c959f") for row in rows]
    all_axes = figure.subplots(1, 3, sharey=True, width_ratios=(3, 2, 2), gridspec_kw={"wspace": 0.06})
    for axes, (title, values) in zip(all_axes, panels.items(), strict=True):
        bars = axes.barh([row.label for row in rows], [value or 0 for value in values], 0.65, color=colors)
        axes.bar_label(bars, [_format_number(value) if value else "" for value in values], padding=4)
        axes.set_title(title, loc="left", fontsize=11, fontweight="bold")
        axes.margins(x=0.18)
        axes.set_xticks([])
        axes.tick_params(left=False)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    all_axes[0].invert_yaxis()
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def _format_number(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2f}"


def _get_package_version(python: str, package: str) -> str:
    """Return the version of `package` in the environment of `python`, or an empty string."""
    code = f"from importlib.metadata import version; print(version({package!r}))"
    return subprocess.run([python, "-c", code], capture_output=True, text=True).stdout.strip()


def main() -> None:
    parser = create_parser(__doc__, 2000, "submissions for judge grade")
    parser.add_argument("--peers-python", default=sys.executable, help="a Python that has the other graders and torch")
    parser.add_argument("--sample", type=int, default=18 * CORE_COUNT, help="submissions for each other grader")
    parser.add_argument("--tries", type=int, default=3, help="cold runs, of which the fastest is reported")
    parser.add_argument("--chart", type=Path, help="write a chart to this file, such as docs/images/peers.svg")
    options = parser.parse_args()
    sources, peers_python = generate_submissions(options.count), os.path.abspath(options.peers_python)
    peers = [Grader("pytest, one process each", graders.prepare_pytest, sys.executable, CORE_COUNT)]
    for package, prepare_plan in PEER_PLAN_FACTORIES.items():
        if version := _get_package_version(peers_python, package):
            # More workers than cores, since each waits while its kernel starts and stops.
            peers.append(Grader(f"{package} {version}", prepare_plan, peers_python, math.ceil(1.5 * CORE_COUNT)))
        else:
            print(f"Skipping {package}: it is not installed for {peers_python}.", file=sys.stderr)
    judge_row = measure_grader(Grader(JUDGE_LABEL, graders.prepare_judge, sys.executable, 1), sources, options.tries)
    peer_rows = [measure_grader(peer, sources[: options.sample], options.tries) for peer in peers]
    verdict_seconds, fork_row = measure_warm_verdict_and_fork(sources[:WARM_SUBMISSION_COUNT])
    rows = [fork_row, judge_row._replace(warm_seconds=verdict_seconds), *peer_rows]
    print(format_table(rows))
    if options.chart:
        save_chart(rows, options.chart)


if __name__ == "__main__":
    main()
