"""Submissions and regrades across a crash, a restart and a change to the problem."""

import contextlib
import http.client
import itertools
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

from tests.support.live_site import LiveSite
from tests.support.polling import wait_until
from tests.support.site_helpers import (
    CORRECT_SOURCE,
    MISSING_EPSILON_SOURCE,
    PROBLEM_PAGE,
    download_grades,
    vary_source,
)

STUDENT_COUNT = 120


def wait_until_judged(instructor, report_path):
    assert wait_until(lambda: '<b id="pending-count">0</b>' in instructor.get(report_path).text, timeout=200)


def test_sigkill_under_load_loses_and_repeats_no_submission(tmp_path, native_sandbox, database_url):
    with LiveSite(tmp_path / "class", "--plain-http", DATABASE_URL=database_url) as site:
        students = site.create_users({"teacher": "instructor"} | {f"s{n}": "student" for n in range(STUDENT_COUNT)})
        instructor = students.pop("teacher")
        report_path = instructor.save_assignment("attempts = 1\n[problems]\ncomposite-layer = 10")
        delay = "import time\ntime.sleep(0.02)\n"  # ensures that some submissions are stored but not yet judged
        sources = {
            username: delay + (MISSING_EPSILON_SOURCE if index % 3 else CORRECT_SOURCE)
            for index, username in enumerate(students)
        }
        # Ten students send five different files at once for their single attempt.
        requests = [(username, "key") for username in students]
        requests += [(f"s{n}", f"race{m}") for n in range(10) for m in range(4)]
        barrier = threading.Barrier(len(requests))

        def send_request(username, key):
            barrier.wait()
            with contextlib.suppress(OSError, http.client.HTTPException):
                return students[username].submit(vary_source(sources[username], key), key=key)

        with ThreadPoolExecutor(len(requests)) as pool:
            futures = {request: pool.submit(send_request, *request) for request in requests}
            list(itertools.islice(as_completed(futures.values()), 45))
            site.kill()
        rows_before = site.list_submissions()
        assert any(not row["verdict"] for row in rows_before)

        site.start()
        wait_until_judged(instructor, report_path)
        rows_after = {(row["username"], row["key"]): row for row in site.list_submissions()}
        assert len(rows_after) == len(rows_before) == len({username for username, _ in rows_after})
        assert all(row["verdict"] and not row["previous"] for row in rows_after.values())
        assert all(row in rows_after.values() for row in rows_before if row["verdict"])
        for request, future in futures.items():
            if (response := future.result()) and response.status == 200:
                assert rows_after[request]["verdict"] == response.json()["verdict"]

        # Every client retries its request.
        with ThreadPoolExecutor(len(requests)) as pool:
            statuses = [response.status for response in pool.map(lambda request: send_request(*request), requests)]
        assert (statuses.count(403), statuses.count(200) + statuses.count(202)) == (40, STUDENT_COUNT)
        wait_until_judged(instructor, report_path)
        assert download_grades(instructor, report_path) == {
            username: ("graded", "10" if "+ eps" in source else "8") for username, source in sources.items()
        }
        assert not site.read_error_log()


def test_regrade_after_restart_applies_the_changed_problem(tmp_path, native_sandbox, tight_limits_set):
    set_root = shutil.copytree(tight_limits_set, tmp_path / "set")
    config_path = set_root / "problems/composite-layer/problem.toml"
    original_config = config_path.read_text()
    config_path.write_text('forbidden = ["torch.sqrt"]\n' + original_config)
    with LiveSite(tmp_path / "class", "--plain-http", "--set", str(set_root)) as site:
        roles = {"teacher": "instructor", "looping": "student", "sqrt": "student", "rsqrt": "student"}
        instructor, looping_student, sqrt_student, rsqrt_student = site.create_users(roles).values()
        report_path = instructor.save_assignment("[problems]\ncomposite-layer = 10")
        assert sqrt_student.submit(CORRECT_SOURCE).json()["verdict"] == "forbidden"

        # One student's infinite loops are limited in number, and block neither other students nor SIGTERM.
        loop_source = "def composite_layer(*_, **__):\n    while True: pass"
        with ThreadPoolExecutor(11) as pool:
            runs = [pool.submit(looping_student.post, f"{PROBLEM_PAGE}run", source=loop_source) for _ in range(11)]
            assert next(as_completed(runs)).result().status == 429
            rsqrt_source = CORRECT_SOURCE.replace("/ torch.sqrt", "* torch.rsqrt")
            assert rsqrt_student.submit(rsqrt_source).json()["verdict"] == "accepted"
            assert sum(run.done() for run in runs) < 6
            site.process.terminate()
            site.process.communicate()
        assert site.process.returncode == 0

        config_path.write_text('forbidden = ["torch.rsqrt"]\n' + original_config)
        site.start()

        def regrade(**fields):
            """Return each total, and whether the report lists the student as changed."""
            instructor.post_form(f"{report_path}regrade", **fields)
            wait_until_judged(instructor, report_path)
            changes = instructor.get(report_path).text.partition('id="regrade-changes"')[2].partition("</section>")[0]
            grades = download_grades(instructor, report_path)
            return {username: (total, f">{username}," in changes) for username, (_, total) in grades.items() if total}

        assert regrade(keep_higher="on") == {"rsqrt": ("10", False), "sqrt": ("10", True)}
        assert regrade() == {"rsqrt": ("0", True), "sqrt": ("10", False)}
        assert [record["verdict"] for record in site.list_submissions()[0]["previous"]] == ["forbidden", "accepted"]
        assert not site.read_error_log()
