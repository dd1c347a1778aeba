"""Times one verdict: cold from the command line against `import torch`, and warm against a bare fork."""

import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from functools import partial

from benchmarks.common import (
    JUDGE_COMMAND,
    ROOT,
    SEED,
    SINGLE_THREAD_ENVIRONMENT,
    create_parser,
    measure_median_seconds,
    measure_seconds,
)
from benchmarks.fork_baseline import list_cases, start_fork_baseline
from judge import Judge

PLAIN_SUBMISSIONS = (
    "composite-layer/accepted/functional.py",
    "composite-layer/wrong_answer/missing-epsilon.py",
    "composite-layer/wrong_answer/epsilon-ignored+missing-padding.py",
    "composite-layer/wrong_answer/unlisted.leaky.py",
    "dense-layer/accepted/functional.py",
    "dense-layer/wrong_answer/transposed-weight.py",
)
CLUTTERED_SUBMISSION = "composite-layer/accepted/homework.py"  # a bare fork cannot run its top-level code


def measure_cold_commands(repeat_count: int) -> None:
    """Print the median time of each command. The commands alternate, so that a change in load affects all."""
    commands = {"import torch": [sys.executable, "-c", "import torch"]}
    commands |= {f"judge {argument}": [JUDGE_COMMAND, argument] for argument in ("--help", "list")}
    for name in *PLAIN_SUBMISSIONS, CLUTTERED_SUBMISSION:
        commands[name] = [JUDGE_COMMAND, "submit", str(ROOT / "submissions" / name)]
    times = defaultdict(list)
    with tempfile.TemporaryDirectory() as data_directory:
        environment = {**SINGLE_THREAD_ENVIRONMENT, "JUDGE_HOME": data_directory}

        def run_command(name: str) -> None:
            process = subprocess.run(commands[name], capture_output=True, text=True, env=environment)
            if process.returncode != (1 if "wrong_answer" in name else 0):
                raise RuntimeError(f"{name} exited with status {process.returncode}: {process.stderr}")

        for _ in range(repeat_count):
            for name in commands:
                times[name].append(measure_seconds(partial(run_command, name)))
    medians = {name: statistics.median(samples) for name, samples in times.items()}
    for name, seconds in medians.items():
        print(f"cold {name:66} {seconds:.3f} s, {seconds / medians['import torch']:.2f}x import torch")


def measure_warm_verdicts(repeat_count: int) -> None:
    """Print the median time of a verdict on a cached seed, on a new seed, and of a bare fork."""
    with start_fork_baseline() as baseline, Judge() as judge:
        for name in PLAIN_SUBMISSIONS:
            source, problem_id = (ROOT / "submissions" / name).read_text(), name.partition("/")[0]
            submit = partial(judge.submit, source, problem_id)
            submit(seed=SEED)
            fork_seconds = baseline.measure_seconds(source, list_cases(judge, problem_id), repeat_count)
            cached_seed_seconds = measure_median_seconds(partial(submit, seed=SEED), repeat_count)
            new_seed_seconds = measure_median_seconds(submit, max(1, repeat_count // 2))
            print(
                f"warm {name:66} {cached_seed_seconds:.4f} s; bare fork {fork_seconds:.4f} s; "
                f"new seed each {new_seed_seconds:.4f} s"
            )


def main() -> None:
    parser = create_parser(__doc__, 200, "warm repeats for each submission")
    parser.add_argument("--cold-count", type=int, default=7, help="repeats for each cold command")
    options = parser.parse_args()
    measure_cold_commands(options.cold_count)
    measure_warm_verdicts(options.count)


if __name__ == "__main__":
    main()
