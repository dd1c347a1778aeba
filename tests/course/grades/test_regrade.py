"""Running `judge grade` again on one output directory, also after a run that failed."""

import errno
import itertools
import os
import re
import resource
import shutil
import subprocess
import sys
import time

import pytest

from judge import Judge
from tests.support.classwork import CORRECT_SOLUTION, HOMEWORK, MISSING_EPSILON, GradeRun, write_files
from tests.support.synthetic_submissions import generate_submissions, is_wrong

CLASS_FILES = {"ana.py": CORRECT_SOLUTION, "ben/hw.py": MISSING_EPSILON + "import steps", "ben/steps.py": "x = 1"}
SWAPPED_FILES = {"ana.py": MISSING_EPSILON, "ben.py": CORRECT_SOLUTION}
COMMAND = [sys.executable, "-m", "judge", "grade", "class", "--problem", "composite-layer", "--out"]


def read_tree(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def get_judged_count(output):
    return int(re.search(r"Judged in this run: (\d+)", output)[1])


def test_second_run_judges_only_changed_submissions(grade_with_stub):
    expected_files = read_tree(grade_with_stub(CLASS_FILES).output_directory)
    run = grade_with_stub(CLASS_FILES)
    assert (get_judged_count(run.output), read_tree(run.output_directory)) == (0, expected_files)
    assert get_judged_count(grade_with_stub(CLASS_FILES | {"ben/steps.py": "x = 2"}).output) == 1


@pytest.mark.parametrize(("assignment", "seed_name"), [(None, "out/secret.seed"), (HOMEWORK, "hw.seed")])
def test_missing_seed_stops_regrade(grade_with_stub, tmp_path, assignment, seed_name):
    grade_with_stub(CLASS_FILES, assignment=assignment)
    (tmp_path / seed_name).unlink()
    expected_files = read_tree(tmp_path)
    assert seed_name in grade_with_stub(CLASS_FILES, assignment=assignment, exit_status=2).output
    assert read_tree(tmp_path) == expected_files


def test_changed_assignment_regrades_from_cache_and_keeps_history(grade_with_stub):
    output_directory = grade_with_stub(CLASS_FILES, assignment=HOMEWORK).output_directory
    expected_history = {name: (output_directory / name).read_bytes() for name in ("grades.csv", "results.jsonl")}
    run = grade_with_stub(CLASS_FILES, assignment=HOMEWORK.replace("= 10", "= 20") + "[manual]\nben = 5\n")
    assert (run.totals, get_judged_count(run.output)) == ({"ana": 20, "ben": 5}, 0)
    assert {name: (output_directory / "history/1" / name).read_bytes() for name in expected_history} == expected_history
    assert run.read_csv("history/1/moved.csv")[1:] == [
        ["ana", "graded", "10", "graded", "20"],
        ["ben", "graded", "8", "manual", "5"],
    ]


def test_grade_goes_down_without_keep_higher(grade_with_stub):
    grade_with_stub(CLASS_FILES)
    assert grade_with_stub(SWAPPED_FILES).totals == {"ana": 0.8, "ben": 1}


def test_kept_grade_stays_kept_until_manual_grade(grade_with_stub):
    grade_with_stub(CLASS_FILES, assignment=HOMEWORK)
    for options in ["--keep-higher"], [], []:
        assert grade_with_stub(SWAPPED_FILES, *options, assignment=HOMEWORK).totals == {"ana": 10, "ben": 10}
    assert grade_with_stub(SWAPPED_FILES, assignment=HOMEWORK.replace("= 10", "= 5")).totals == {"ana": 5, "ben": 5}
    assert grade_with_stub(SWAPPED_FILES, assignment=HOMEWORK + "[manual]\nana = 3").totals == {"ana": 3, "ben": 10}


def test_kept_grade_survives_run_without_that_student(grade_with_stub):
    grade_with_stub(CLASS_FILES)
    grade_with_stub(SWAPPED_FILES, "--keep-higher")
    assert grade_with_stub({"ben.py": CORRECT_SOLUTION}).totals == {"ben": 1}
    assert grade_with_stub(SWAPPED_FILES).totals == {"ana": 1, "ben": 1}


def test_kept_grade_follows_its_student_when_the_roster_is_renumbered(grade_with_stub):
    assignment = 'groups = [["Ana Ruiz", "Wei Chen"]]\n' + HOMEWORK
    grade_with_stub({"Ana Ruiz.py": CORRECT_SOLUTION}, assignment=assignment, roster="ID,Name\n1,Ana Ruiz\n2,Wei Chen")
    roster = "ID,Name\n2,Bo Berg\n3,Ana Ruiz\n4,Wei Chen"
    for options in ["--keep-higher"], []:
        run = grade_with_stub({"Ana Ruiz.py": MISSING_EPSILON}, *options, assignment=assignment, roster=roster)
        assert run.totals == {"Ana Ruiz": 10, "2": "missing", "4": 10}


def test_kept_grade_follows_its_student_to_a_download_with_other_ids(grade_with_stub):
    roster = "Username,Name\naruiz,Ana Ruiz\n"
    grade_with_stub({"aruiz.py": CORRECT_SOLUTION}, roster=roster)
    run = grade_with_stub({"ruizana_4101_9001_hw.py": MISSING_EPSILON}, "--keep-higher", roster=roster)
    assert run.totals == {"4101": 1}


def test_kept_grade_survives_run_in_which_another_student_has_the_id(grade_with_stub):
    grade_with_stub({"ruizana_7_9001_hw.py": CORRECT_SOLUTION})
    files = {"ruizana_7_9002_hw.py": MISSING_EPSILON}
    grade_with_stub(files, "--keep-higher")
    assert grade_with_stub({"chenwei_7_9003_hw.py": MISSING_EPSILON}).totals == {"7": 0.8}
    assert grade_with_stub(files).totals == {"7": 1}


def test_previous_grade_that_fits_two_students_stops_only_keep_higher(grade_with_stub):
    grade_with_stub({"Wei Chen.py": CORRECT_SOLUTION})
    files = {"chenwei_4101_9001_hw.py": MISSING_EPSILON, "chenwei_4102_9002_hw.py": MISSING_EPSILON}
    assert "4102" in grade_with_stub(files, "--keep-higher", exit_status=2).output
    assert grade_with_stub(files).totals == {"4101": 0.8, "4102": 0.8}


def test_keep_higher_ignores_grades_of_other_assignment(grade_with_stub):
    grade_with_stub({"ana.py": CORRECT_SOLUTION})
    run = grade_with_stub({"ana.py": "def dense_layer(*_): return 0"}, "--problem", "dense-layer", "--keep-higher")
    assert run.totals == {"ana": 0}


def test_edited_feedback_is_moved_to_history(grade_with_stub):
    output_directory = grade_with_stub(CLASS_FILES).output_directory
    (output_directory / "feedback/ana.txt").write_text("Well done.")
    grade_with_stub(CLASS_FILES)
    assert (output_directory / "history/1/feedback/ana.txt").read_text() == "Well done."


def test_foreign_output_directory_is_rejected_unchanged(grade_with_stub, tmp_path):
    write_files(tmp_path, {"out/results.jsonl": '{"epoch": 1}\n{"epoch": 2}'})
    expected_files = read_tree(tmp_path / "out")
    grade_with_stub(CLASS_FILES, exit_status=2)
    assert read_tree(tmp_path / "out") == expected_files


def test_roster_in_output_directory_is_not_replaced(grade_with_stub, tmp_path):
    grade_with_stub(CLASS_FILES)
    write_files(tmp_path, {"out/gradebook.csv": "id\nana\n"})
    grade_with_stub(CLASS_FILES, "--roster", "out/gradebook.csv", exit_status=2)
    assert (tmp_path / "out/gradebook.csv").read_text() == "id\nana\n"


def test_output_directory_among_submissions_is_not_graded(grade_with_stub, tmp_path):
    write_files(tmp_path / "class", CLASS_FILES)
    for name in "first", "second":
        grade_with_stub("class", "--out", f"class/{name}")
    assert list(GradeRun(tmp_path / "class/second").totals) == ["ana", "ben"]


def test_broken_problem_keeps_earlier_grades_and_is_retried(grade, tight_limits_set, tmp_path):
    set_root = shutil.copytree(tight_limits_set, tmp_path / "set")
    grade(CLASS_FILES, "--set", set_root)
    cases_path = set_root / "problems/composite-layer/cases.py"
    original_source = cases_path.read_text()
    cases_path.write_text("raise RuntimeError('the secret of a case')")
    later_files = CLASS_FILES | {"ana.py": CORRECT_SOLUTION + "# again", "wei.py": MISSING_EPSILON}
    with Judge(set_root, "native") as broken_judge:
        run = grade(later_files, "--set", set_root, pool=broken_judge, exit_status=3)
    assert run.totals == {"ana": 1, "ben": 0.8, "wei": "judge_error"}
    assert [row["status"] for row in run.rows.values()] == ["judge_error", "graded", "judge_error"]
    assert not any("secret" in path.read_text() for path in run.output_directory.glob("feedback/*"))
    cases_path.write_text(original_source)
    run = grade(later_files, "--set", set_root)
    assert (get_judged_count(run.output), run.totals) == (2, {"ana": 1, "ben": 0.8, "wei": 0.8})


class FailingCall:
    """Wraps a function of `os`, and raises ENOSPC at one of its calls on the output directory."""

    def __init__(self, function, failing_index):
        self.function, self.failing_index, self.call_count = function, failing_index, 0

    def __call__(self, target, *arguments, **options):
        path = os.readlink(f"/proc/self/fd/{target}") if isinstance(target, int) else str(target)
        if "/out/" in f"/{path}" and not path.endswith("lock"):
            self.call_count += 1
            if self.call_count == self.failing_index + 1:
                if self.function.__name__ == "write":
                    self.function(target, arguments[0][:100])
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return self.function(target, *arguments, **options)


@pytest.mark.parametrize("function_name", ["write", "fsync", "replace"])
def test_full_disk_at_any_write_loses_no_grade(grade_with_stub, tmp_path, monkeypatch, function_name):
    output_directory = tmp_path / "out"
    old_totals = grade_with_stub(SWAPPED_FILES).totals
    old_grades_csv = (output_directory / "grades.csv").read_bytes()
    shutil.copytree(output_directory, tmp_path / "first")
    new_totals = grade_with_stub(CLASS_FILES).totals
    for failing_index in itertools.count():
        shutil.rmtree(output_directory)
        shutil.copytree(tmp_path / "first", output_directory)
        failing_call = FailingCall(getattr(os, function_name), failing_index)
        with monkeypatch.context() as patch:
            patch.setattr(os, function_name, failing_call)
            try:
                grade_with_stub("class")
                break
            except OSError:
                assert GradeRun(output_directory).totals in (old_totals, new_totals)
        run = grade_with_stub("class")
        assert (run.totals, [record["student"] for record in run.records]) == (new_totals, ["ana", "ben"])
        assert (output_directory / "history/1/grades.csv").read_bytes() == old_grades_csv
    assert failing_index == failing_call.call_count >= 2


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))


def test_run_resumes_after_full_disk_and_after_kill(grade, tmp_path):
    expected_run = grade({f"s{index:03}.py": source for index, source in enumerate(generate_submissions(150))})
    assert [total < 1 for total in expected_run.totals.values()] == list(map(is_wrong, range(150)))

    results_path = tmp_path / "resumed/results.jsonl"
    process = subprocess.run([*COMMAND, "resumed"], capture_output=True, text=True, preexec_fn=limit_file_size)
    assert (process.returncode, results_path.stat().st_size) == (3, 20_000)
    assert "results.jsonl" in process.stderr
    with subprocess.Popen([*COMMAND, "resumed", "--jobs", "1"]) as process:
        while results_path.stat().st_size < 50_000 and process.poll() is None:
            time.sleep(0.002)
        process.kill()
    assert not (tmp_path / "resumed/grades.csv").exists()

    process = subprocess.run([*COMMAND, "resumed", "--jobs", "7"], capture_output=True, text=True, check=True)
    assert 0 < get_judged_count(process.stdout) < 140
    resumed_run = GradeRun(tmp_path / "resumed")
    assert resumed_run.totals == expected_run.totals
    assert [record["student"] for record in resumed_run.records] == list(expected_run.rows)


def test_accept_float32_waives_precision_and_dtype_but_no_other_mistake(grade):
    files = {
        "ana.py": CORRECT_SOLUTION.replace("torch.sqrt(v + eps)", "torch.sqrt(v + eps).float()"),
        "ben.py": CORRECT_SOLUTION.replace("padding=1)", "padding=1).float()"),
        "wei.py": MISSING_EPSILON,
        "zoe.py": CORRECT_SOLUTION.replace("v + eps", "v + eps + 1e-12"),
    }
    totals = grade(files, assignment=HOMEWORK).totals
    assert max(totals.values()) < 10
    run = grade(files, assignment="accept_float32 = true\n" + HOMEWORK)
    assert (run.totals, get_judged_count(run.output)) == (totals | {"ana": 10, "ben": 10}, 0)
