"""Sends mixed submissions through `judge grade` and a multi-user site, while killing zygotes at random. Linux only.

It exits with status 1 if a result is lost, duplicated or wrong, or if processes, descriptors or memory leak.
"""

import contextlib
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.common import JUDGE_COMMAND, PROBLEM_ID, ROOT, create_parser
from benchmarks.process_monitor import ProcessMonitor, become_subreaper, kill_leaked_processes
from judge.authoring.scaffold import create_problem
from tests.support.containment import AttackSuite
from tests.support.live_site import LiveSite, SiteClient
from tests.support.synthetic_submissions import generate_submissions, is_wrong

STUDENT_COUNT = 500
CLIENT_COUNT = 16
RESEND_INTERVAL = 50  # every 50th request is sent twice, as after a dropped connection
BYTES_PER_RECORD = 6_000  # `judge grade` retains each result until it writes the report

type IndexedRecords = list[tuple[int, dict[str, Any]]]


class SoakSubmission(NamedTuple):
    """A source and its expected result. Sources of one `kind` differ only in names and comments, and score equally."""

    kind: str
    source: str
    expected_verdict: str
    marker: str = ""  # unique text that its record must contain, which detects swapped results


def generate_workload(count: int, attack_suite: AttackSuite, rng: random.Random) -> list[SoakSubmission]:
    """Return a random mix of generated solutions, example submissions, crashes, attacks and timeouts."""
    attacks = [
        SoakSubmission(program.name, program.source, program.verdict) for program in attack_suite.programs.values()
    ]
    paths = sorted(Path(ROOT, "submissions", PROBLEM_ID).glob("*/*.py"))
    examples = [SoakSubmission(str(path.relative_to(ROOT)), path.read_text(), path.parent.name) for path in paths]
    timeouts = [submission for submission in attacks + examples if submission.expected_verdict == "time_limit"]
    attacks = [submission for submission in attacks if submission not in timeouts]
    examples = [submission for submission in examples if submission not in timeouts]
    workload = []
    for index, source in enumerate(generate_submissions(count)):
        kind = re.sub(r"hidden_\d+|randn\(\d+", "", source)
        generated_submission = SoakSubmission(kind, source, "wrong_answer" if is_wrong(index) else "accepted")
        marker = f"<{index}>"
        crash = SoakSubmission(
            "crash", attack_suite.build_solution(f"raise KeyError({marker!r})"), "runtime_error", marker
        )
        (category,) = rng.choices(
            ([generated_submission], examples, [crash], attacks, timeouts), weights=(860, 50, 50, 39, 1)
        )
        submission = rng.choice(category)
        workload.append(submission._replace(source=f"{submission.source}\n# {index}\n"))  # duplicates are judged once
    return workload


def write_problem_set(root: Path) -> None:
    """Write a set with one problem, whose low limits make timeouts and memory attacks cheap."""
    create_problem(root, PROBLEM_ID, PROBLEM_ID)
    config_path = root / "problems" / PROBLEM_ID / "problem.toml"
    config_path.write_text("seconds = 2\nmegabytes = 128\n" + config_path.read_text())


def check_records(workload: list[SoakSubmission], records: IndexedRecords, origin: str) -> Iterator[str]:
    """Yield a message for each missing, duplicated, wrong or inconsistent record."""
    record_counts = Counter(index for index, _ in records)
    for index in range(len(workload)):
        if record_counts[index] != 1:
            yield f"{origin}: submission {index} has {record_counts[index]} records."
    scores_by_kind = defaultdict(set)
    for index, record in records:
        submission = workload[index]
        if record["verdict"] == submission.expected_verdict and submission.marker in json.dumps(record):
            scores_by_kind[submission.kind].add((record["score"], *(mistake["id"] for mistake in record["mistakes"])))
        else:
            yield (
                f"{origin}: submission {index} ({submission.kind!r}) expected {submission.expected_verdict}"
                f"{submission.marker}, got {record['verdict']}: {record['message']}"
            )
    for kind, scores in scores_by_kind.items():
        if len(scores) > 1:
            yield f"{origin}: {kind!r} has different scores: {scores}"
    print(f"  {origin}: {dict(Counter(record['verdict'] for _, record in records).most_common())}")


def run_grade_soak(workload: list[SoakSubmission], directory: Path, rng: random.Random) -> Iterator[str]:
    """Send the workload through `judge grade`, and yield a message for each error."""
    rows = ({"id": index, "problem": PROBLEM_ID, "source": item.source} for index, item in enumerate(workload))
    (directory / "class.jsonl").write_text("\n".join(map(json.dumps, rows)))
    results_path = directory / "out" / "results.jsonl"
    command = [JUDGE_COMMAND, "grade", "class.jsonl", "--out", "out", "--set", "set", "--sandbox", "native"]
    with subprocess.Popen(command, cwd=directory, stdout=subprocess.DEVNULL) as process:
        monitor, result_count = ProcessMonitor(process.pid, len(workload), rng), 0
        while process.poll() is None and not results_path.exists():
            monitor.poll(0)
        with results_path.open("rb") as file:
            while process.poll() is None:
                result_count += file.read().count(b"\n")
                monitor.poll(result_count)
            result_count += file.read().count(b"\n")
    if process.returncode:
        yield f"judge grade exited with status {process.returncode}."
    if result_count != len(workload):
        yield f"judge grade appended {result_count} results for {len(workload)} submissions."
    records = map(json.loads, results_path.read_bytes().splitlines())
    yield from check_records(workload, [(int(record["student"]), record) for record in records], "results.jsonl")
    yield from monitor.check_growth(BYTES_PER_RECORD)


def submit_and_wait(student: SiteClient, index: int, source: str) -> dict[str, Any]:
    """Submit through the API with `index` as the idempotency key, and poll until the record is ready."""
    response = student.submit(source, key=str(index))
    if index % RESEND_INTERVAL == 0:
        response = student.submit(source, key=str(index))
    while response.status == 202:
        time.sleep(1)
        response = student.get(response.headers["Location"])
    return (
        response.json() if response.status == 200 else {"verdict": f"HTTP {response.status}", "message": response.text}
    )


def run_site_soak(workload: list[SoakSubmission], directory: Path, rng: random.Random) -> Iterator[str]:
    """Send the workload through a multi-user site, and yield a message for each error."""
    with LiveSite(directory / "site", "--plain-http", "--sandbox", "native", JUDGE_SET=str(directory / "set")) as site:
        threading.Thread(target=shutil.copyfileobj, args=(site.process.stdout, sys.stderr), daemon=True).start()
        roles = {"teacher": "instructor"} | {f"student{number}": "student" for number in range(STUDENT_COUNT)}
        instructor, *students = site.create_users(roles).values()
        instructor.save_assignment(f'title = "Soak"\n[problems]\n{PROBLEM_ID} = 10\n')
        monitor, responses = ProcessMonitor(site.process.pid, len(workload), rng), []

        def submit_at_index(index: int) -> None:
            responses.append((index, submit_and_wait(students[index % STUDENT_COUNT], index, workload[index].source)))

        with ThreadPoolExecutor(CLIENT_COUNT) as executor:
            completion = executor.submit(list, executor.map(submit_at_index, range(len(workload))))
            while not completion.done():
                monitor.poll(len(responses))
            completion.result()
        stored_records = [(int(row["key"]), row["result"]) for row in site.list_submissions() if row["result"]]
        site.process.terminate()
        site.process.wait(60)
        yield from check_records(workload, responses, "responses")
        yield from check_records(workload, stored_records, "database")
        yield from (f"The site logged: {line}" for line in site.read_error_log().splitlines())
        yield from monitor.check_growth(client_count=CLIENT_COUNT)


def main() -> int:
    soak_functions = {"grade": run_grade_soak, "serve": run_site_soak}
    parser = create_parser(__doc__, 25_000, "submissions for each command")
    parser.add_argument("--only", choices=soak_functions, help="run only this command")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="the seed of the workload and kills")
    options = parser.parse_args()
    become_subreaper()
    error_count = 0
    with contextlib.ExitStack() as stack:
        directory, attack_suite = Path(stack.enter_context(tempfile.TemporaryDirectory())), AttackSuite(stack)
        write_problem_set(directory / "set")
        for command in [options.only] if options.only else soak_functions:
            rng = random.Random(f"{command} {options.seed}")
            workload, start_time = generate_workload(options.count, attack_suite, rng), time.monotonic()
            attack_count = sum(submission.kind in attack_suite.programs for submission in workload)
            print(f"judge {command}: {len(workload):,} submissions, {attack_count} attacks, seed {options.seed}")
            errors = [
                *soak_functions[command](workload, directory, rng),
                *kill_leaked_processes(attack_suite.victim.pid),
            ]
            errors += [f"An attack reached the {target}." for target in attack_suite.find_affected_targets()]
            print(f"  {time.monotonic() - start_time:.0f} s, {len(errors)} errors", *errors[:20], sep="\n    ")
            error_count += len(errors)
    return 1 if error_count else 0


if __name__ == "__main__":
    sys.exit(main())
