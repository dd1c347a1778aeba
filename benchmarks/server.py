"""Times the site from HTTP request to verdict: one request at a time, and a whole class at once."""

import itertools
import re
import statistics
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from benchmarks.common import PROBLEM_ID, create_parser, measure_seconds, measure_torch_import
from tests.support.live_site import LiveSite, SiteClient, find_postgres_directory, run_postgres
from tests.support.synthetic_submissions import generate_submissions, is_wrong

ASSIGNMENT = f'title = "Benchmark"\nattempts = 1000\n[problems]\n{PROBLEM_ID} = 10\n'
ACCEPTED_VERDICT = re.compile(r'"verdict": ?"accepted"|>Accepted</h2>')  # in a JSON record, or in a page

_batch_counter = itertools.count()


def generate_unique_sources(count: int) -> list[str]:
    """Return sources that no earlier call returned. The site answers a repeated source from its stored result."""
    batch_number = next(_batch_counter)
    return [f"{source}# {batch_number}\n" for source in generate_submissions(count)]


def check_response(response: Any, index: int) -> None:
    if response.status != 200 or bool(ACCEPTED_VERDICT.search(response.text)) == is_wrong(index):
        raise RuntimeError(f"Submission {index} got status {response.status}: {response.text[:300]}")


def measure_latency(send_source: Callable[[str], Any], request_count: int) -> float:
    """Return the median time of sequential requests."""
    times = []
    for index, source in enumerate(generate_unique_sources(request_count)):
        start_time = time.perf_counter()
        response = send_source(source)
        times.append(time.perf_counter() - start_time)
        check_response(response, index)
    return statistics.median(times)


def measure_burst(students: list[SiteClient], send_source: Callable[[SiteClient, str], Any]) -> float:
    """Return the time from the first request to the last verdict, when all students submit at once."""
    sources = generate_unique_sources(len(students))
    barrier = threading.Barrier(len(students) + 1)

    def submit_source(index: int) -> None:
        barrier.wait()
        check_response(send_source(students[index], sources[index]), index)

    with ThreadPoolExecutor(len(students)) as executor:
        completions = executor.map(submit_source, range(len(students)))
        return measure_seconds(lambda: (barrier.wait(), list(completions)))


def submit_from_page(student: SiteClient, source: str) -> Any:
    return student.post(f"/problems/{PROBLEM_ID}/submit", source=source)


def measure_class_site(database_name: str, database_url: str, student_count: int, request_count: int) -> None:
    """Print the burst times and latencies of a multi-user site, through the API and through the page."""
    routes = {"API": SiteClient.submit, "page": submit_from_page}
    with (
        tempfile.TemporaryDirectory() as data_directory,
        LiveSite(data_directory, "--plain-http", DATABASE_URL=database_url) as site,
    ):
        roles = {"teacher": "instructor"} | {f"student{number}": "student" for number in range(student_count)}
        instructor, *students = site.create_users(roles).values()
        grades_path = instructor.save_assignment(ASSIGNMENT) + "grades.csv"
        for route, send_source in routes.items():  # the first burst includes drawing the seed's cases
            seconds = measure_burst(students, send_source)
            graded_count = instructor.get(grades_path).text.count(",graded,")
            print(
                f"{database_name}, {student_count} at once through the {route}: {seconds:.2f} s, {graded_count} graded"
            )
        for student, (route, send_source) in zip(students, routes.items(), strict=False):
            latency = measure_latency(partial(send_source, student), request_count)
            print(f"{database_name}, one at a time through the {route}: median {latency:.4f} s")


def main() -> None:
    parser = create_parser(__doc__, 300, "students who submit at once; at least 2")
    parser.add_argument("--requests", type=int, default=90, help="sequential requests for each latency")
    options = parser.parse_args()
    print(f"import torch: {measure_torch_import():.2f} s")
    with tempfile.TemporaryDirectory() as data_directory, LiveSite(data_directory, JUDGE_TOKEN="benchmark") as site:
        latency = measure_latency(SiteClient(site, "benchmark").submit, options.requests)
    print(f"Single-user, a new seed each: median {latency:.4f} s")
    measure_class_site("SQLite", "", options.count, options.requests)
    if find_postgres_directory():
        with run_postgres() as database_url:
            measure_class_site("PostgreSQL", database_url, options.count, options.requests)
    else:
        print("PostgreSQL is not installed, and was not measured.")


if __name__ == "__main__":
    main()
