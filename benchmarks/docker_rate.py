"""Compares the warm Docker sandbox with the native one, and with one `docker run` per submission.

It starts its own Docker engine, so it requires dockerd and root.
"""

import os
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor

from benchmarks.common import (
    CORE_COUNT,
    PROBLEM_ID,
    ROOT,
    SEED,
    STANDALONE_TEST,
    create_parser,
    measure_seconds,
    measure_throughput,
)
from judge import Judge
from judge.sandbox.docker.image import build_image
from tests.support.docker_engine import BASE_IMAGE, import_base_image, start_engine
from tests.support.synthetic_submissions import generate_submissions

ROUND_COUNT = 3
WARMUP_COUNT = 200


def run_in_new_container(source: str) -> bool:
    """Return whether `source` passes, in the cheapest possible container: plain Python with the test on stdin."""
    script = f"{source}\n{STANDALONE_TEST}\ntest_composite_layer()"
    command = ["docker", "run", "--rm", "-i", "--network=none", "-e", "OMP_NUM_THREADS=1", BASE_IMAGE, "python3", "-"]
    return subprocess.run(command, input=script.encode(), capture_output=True).returncode == 0


def main() -> None:
    count = create_parser(__doc__, 1000, "submissions in each round").parse_args().count
    sources = generate_submissions(count)
    with start_engine() as address:
        os.environ["DOCKER_HOST"] = address
        import_base_image(address)
        list(build_image(BASE_IMAGE))
        with Judge(ROOT, "native") as native_judge, Judge(ROOT, "docker") as docker_judge:
            judges = native_judge, docker_judge
            native_verdicts, docker_verdicts = (
                [result.verdict for result in judge.map(sources[:WARMUP_COUNT], PROBLEM_ID, seed=SEED)]
                for judge in judges
            )
            if native_verdicts != docker_verdicts:
                raise RuntimeError("The Docker sandbox's verdicts differ from the native sandbox's.")
            rounds = [[measure_throughput(judge, sources) for judge in judges] for _ in range(ROUND_COUNT)]
        if not run_in_new_container(sources[0]):
            raise RuntimeError("A correct submission failed under `docker run`.")
        sample = sources[: 6 * CORE_COUNT]
        with ThreadPoolExecutor(CORE_COUNT) as executor:
            container_rate = len(sample) / measure_seconds(lambda: list(executor.map(run_in_new_container, sample)))

    native_rate, docker_rate = map(statistics.median, zip(*rounds, strict=True))
    print(f"Native, {CORE_COUNT} jobs: {count / native_rate:.1f} s for {count:,}, {native_rate:.0f} per second")
    print(f"Warm Docker: {count / docker_rate:.1f} s, {docker_rate / native_rate:.0%} of the native rate")
    print(f"One `docker run` each: {container_rate:.2f} per second; warm Docker is {docker_rate / container_rate:.0f}x")


if __name__ == "__main__":
    main()
