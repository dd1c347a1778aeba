"""Times a warm verdict on every problem, for a correct and a wrong submission, against a bare fork."""

import statistics
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from benchmarks.common import SEED, create_parser, measure_median_seconds, measure_seconds
from benchmarks.fork_baseline import ForkBaseline, list_cases, start_fork_baseline
from judge import Judge


class Measurement(NamedTuple):
    ratio_to_fork: float
    label: str
    warm_seconds: float
    first_seconds: float


def measure_problem(judge: Judge, baseline: ForkBaseline, problem_id: str, repeat_count: int) -> Iterator[Measurement]:
    """Yield the measurements of the reference and of the first example wrong answer."""
    cases = list_cases(judge, problem_id)
    wrong_path = min(judge.problem_set[problem_id].submissions_directory.glob("wrong_answer/*.py"))
    sources = {"correct": judge.get_evaluator(problem_id).problem.reference.source, "wrong": wrong_path.read_text()}
    for kind, source in sources.items():
        submit = partial(judge.submit, source, problem_id, seed=SEED)
        first_seconds = measure_seconds(submit)
        fork_seconds = baseline.measure_seconds(source, cases, repeat_count)
        warm_seconds = measure_median_seconds(submit, repeat_count)
        yield Measurement(warm_seconds / fork_seconds, f"{problem_id} {kind}", warm_seconds, first_seconds)


def main() -> None:
    parser = create_parser(__doc__, 25, "repeats for each submission")
    parser.add_argument("problems", nargs="*", help="problem ids, instead of all")
    options = parser.parse_args()
    with start_fork_baseline() as baseline, Judge() as judge:
        measurements = sorted(
            measurement
            for problem_id in options.problems or judge.problem_set.ids
            for measurement in measure_problem(judge, baseline, problem_id, options.count)
        )
    for ratio, label, warm_seconds, first_seconds in measurements:
        print(f"{label:34} {warm_seconds:.4f} s, {ratio:.2f}x a fork; first verdict {first_seconds:.3f} s")
    times = [measurement.warm_seconds for measurement in measurements]
    ratios = [measurement.ratio_to_fork for measurement in measurements]
    print(f"{len(times)} submissions: median {statistics.median(times):.4f} s, maximum {max(times):.4f} s")
    print(f"Relative to a fork: median {statistics.median(ratios):.2f}x, maximum {max(ratios):.2f}x")


if __name__ == "__main__":
    main()
