"""Times what `--explain` adds to `judge submit`, for each pitfall of composite-layer and dense-layer."""

import json
import statistics
import subprocess
import tempfile
from pathlib import Path

from benchmarks.common import JUDGE_COMMAND, create_parser, measure_seconds
from tests.support import styles


def measure_explain_overhead(path: Path, repeat_count: int) -> float:
    """Return the median extra time. The two commands alternate, so that a change in load affects both."""

    def submit_file(*flags: str) -> None:
        command = [JUDGE_COMMAND, "submit", path.name, "--json", *flags]
        process = subprocess.run(command, cwd=path.parent, env={"JUDGE_HOME": "home"}, capture_output=True, text=True)
        if process.returncode != 1 or bool(flags) != bool(json.loads(process.stdout).get("counterexample")):
            raise RuntimeError(f"Unexpected result from {command}: {process.stdout}{process.stderr}")

    return statistics.median(
        measure_seconds(lambda: submit_file("--explain")) - measure_seconds(submit_file) for _ in range(repeat_count)
    )


def main() -> None:
    parser = create_parser(__doc__, 3, "repeats for each pitfall")
    parser.add_argument("--pitfalls", type=int, help="measure only this many pitfalls of each problem")
    options = parser.parse_args()
    overheads = []
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "solution.py")
        for generate_source, pitfalls in (
            (styles.build_composite_layer, styles.COMPOSITE_LAYER_VARIANTS),
            (styles.build_dense_layer, styles.DENSE_LAYER_VARIANTS),
        ):
            for pitfall_id, variants in list(pitfalls.items())[: options.pitfalls]:
                path.write_text(generate_source("functional", **variants[0]))
                overheads.append(measure_explain_overhead(path, options.count))
                print(f"{pitfall_id:24} {overheads[-1]:+.2f} s", flush=True)
    print(f"--explain adds a median of {statistics.median(overheads):.2f} s, and at most {max(overheads):.2f} s")


if __name__ == "__main__":
    main()
