"""`judge grade` from end to end: its options, its errors and the safety of its outputs."""

import os
import shutil
import subprocess
import sys

import pytest

from judge import Judge
from tests.support.classwork import (
    CANVAS_EXPORT,
    CORRECT_SOLUTION,
    CRASHING_SOLUTION,
    HOMEWORK,
    MISSING_EPSILON,
    GradeRun,
    build_notebook,
    build_zip,
    write_files,
)


def test_plain_directory_names_students_by_stem_or_subdirectory(grade):
    files = {
        "a.ruiz.py": CORRECT_SOLUTION,
        "007.ipynb": build_notebook(MISSING_EPSILON),
        "ben/deep/x.py": CORRECT_SOLUTION,
        "README.md": "",
        ".DS_Store": "",
    }
    run = grade(files)
    assert run.totals == {"a.ruiz": 1, "007": 0.8, "ben": 1}
    fields = "format", "student", "verdict", "pitfalls", "sandbox"
    assert [tuple(record[field] for field in fields) for record in run.records] == [
        (1, "007", "wrong_answer", ["missing-epsilon"], "native"),
        (1, "a.ruiz", "accepted", [], "native"),
        (1, "ben", "accepted", [], "native"),
    ]


def test_crash_is_listed_for_review(grade):
    run = grade({"ana.py": CRASHING_SOLUTION, "ben.py": CORRECT_SOLUTION.replace("):", ")")})
    assert [row["composite-layer result"].split()[0] for row in run.rows.values()] == ["runtime_error", "invalid"]
    assert "Needs review (2)" in run.output
    assert "line 6" in (run.output_directory / "feedback/ana.txt").read_text()


def test_non_latin_text_survives_a_legacy_locale(tmp_path, judge):
    source = f"# 畳み込み → x₁\n{CRASHING_SOLUTION}".replace("rellu", "畳")
    write_files(tmp_path, {"class.zip": build_zip({"ana.py": source}), "roster.csv": "id,name\nana,山田 → 花子\n"})
    legacy = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "cp1252"}
    arguments = ["grade", "class.zip", "--problem", "composite-layer", "--roster", "roster.csv", "--out", "out"]
    subprocess.run([sys.executable, "-m", "judge", *arguments], cwd=tmp_path, env=legacy, check=True)
    assert GradeRun(tmp_path / "out").rows["ana"]["name"] == "山田 → 花子"
    assert "torch.畳" in (tmp_path / "out/feedback/ana.txt").read_text(encoding="utf-8")


def test_no_cell_is_a_formula_and_no_id_is_a_path(grade_with_stub, tmp_path):
    roster = 'id,name\nana,"=HYPERLINK(""x"")"\n../../x,@SUM(1)\n-2+3,a;=1\n'
    run = grade_with_stub({"ana.py": CORRECT_SOLUTION, "=1+1.py": CORRECT_SOLUTION}, roster=roster)
    assert {student_id: row["name"] for student_id, row in run.rows.items()} == {
        "'-2+3": "a;'=1",
        "../../x": "'@SUM(1)",
        "'=1+1": "",
        "ana": '\'=HYPERLINK("x")',
    }
    assert len(list(tmp_path.rglob("*.txt"))) == len(list((run.output_directory / "feedback").iterdir())) == 4


def test_feedback_and_report_do_not_depend_on_the_seed(grade, tmp_path):
    leak = "    print(x.flatten()[0].item()); raise ValueError(x.flatten()[0].item())\n    return"
    run = grade(
        {"leak.py": CORRECT_SOLUTION.replace("    return", leak), "wrong.py": MISSING_EPSILON}, assignment=HOMEWORK
    )
    directory, seed_path = run.output_directory, tmp_path / "hw.seed"
    first_outputs = {path: path.read_bytes() for path in [*directory.glob("feedback/*"), directory / "report.html"]}
    seed = seed_path.read_text().split()[1]
    all_text = b"".join(path.read_bytes() for path in directory.rglob("*") if path.is_file()).decode()
    assert not [secret for secret in (seed, str(int(seed, 16)), "scale_and_shift") if secret in all_text]
    assert seed_path.stat().st_mode & 0o077 == 0
    seed_path.unlink()
    shutil.rmtree(directory)
    grade("class", assignment=HOMEWORK)
    assert {path: path.read_bytes() for path in first_outputs} == first_outputs


def test_grade_equals_the_score_of_submit(grade, judge):
    source = CORRECT_SOLUTION.replace("v + eps", "v + 1e-5")
    run = grade({"ana.py": source})
    assert run.totals["ana"] == judge.submit(source, "composite-layer").score < 1
    assert run.records[0]["pitfalls"] == ["epsilon-ignored"]


def test_accept_float32_removes_only_the_precision_deductions(grade):
    files = {
        "ana.py": CORRECT_SOLUTION.replace("torch.sqrt(v + eps)", "torch.sqrt(v + eps).float()"),
        "ben.py": CORRECT_SOLUTION.replace("padding=1)", "padding=1).float()"),
        "wei.py": MISSING_EPSILON,
    }
    assert max(grade(files, assignment=HOMEWORK).totals.values()) < 10
    assert grade(files, assignment="accept_float32 = true\n" + HOMEWORK).totals == {"ana": 10, "ben": 10, "wei": 8}


def test_hostile_submissions_do_not_affect_classmates(grade, attack_suite, tight_limits_set):
    files = {f"{name}.py": program.source for name, program in attack_suite.programs.items()}
    for index, name in enumerate(attack_suite.programs):
        files[f"{name} {index}.py"] = (MISSING_EPSILON if index % 2 else CORRECT_SOLUTION) + f"# {index}"
    with Judge(tight_limits_set, "native", jobs=6) as pool:
        run = grade(files, "--set", str(tight_limits_set), pool=pool)
    verdicts, totals = {record["student"]: record["verdict"] for record in run.records}, run.totals
    for index, (name, program) in enumerate(attack_suite.programs.items()):
        assert (name, verdicts[name]) == (name, program.verdict)
        assert totals[f"{name} {index}"] == (0.8 if index % 2 else 1)
    assert not attack_suite.find_affected_targets()


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("nowhere", (), "Cannot read nowhere"),
        ("one.py", (), "not a directory"),
        ("empty", (), "holds no submissions"),
        ("class", ("--problem", "composite"), "Did you mean"),
        ("class", ("--roster", "none.csv"), "Cannot read none.csv"),
        ("class", ("--roster", "other.csv"), "Nobody in the download"),
        ("class", ("--download-timezone", "Mars"), "not a time zone"),
        ("class", ("--out", "class"), "a directory of its own"),
        ("class", ("--out", "one.py"), "Cannot write"),
        ("class", ("--explain", "ana"), "Grade the class first"),
    ],
)
def test_usage_error_names_the_cause_and_writes_nothing(grade_with_stub, tmp_path, source, options, message):
    write_files(
        tmp_path, {"one.py": "", "class/ana.py": CORRECT_SOLUTION, "empty/README.md": "", "other.csv": "id\nben"}
    )
    assert message in grade_with_stub(source, *options, exit_status=2).output
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ('[extensions]\naruis = "2 days"', "Did you mean 'aruiz'"),
        ('[manual]\n"Wei Chen" = 3', "fits 2 students"),
        ("[manual]\naruiz = 8\n4101 = 3", "two manual grades"),
    ],
)
def test_name_in_the_assignment_must_fit_exactly_one_student(grade_with_stub, section, message):
    roster = CANVAS_EXPORT.replace("Okafor, Ben", "Chen, Wei")
    run = grade_with_stub({"aruiz.py": CORRECT_SOLUTION}, assignment=HOMEWORK + section, roster=roster, exit_status=2)
    assert message in run.output


def test_explain_shows_one_students_failing_input_and_changes_nothing(grade):
    assignment = HOMEWORK + "[deductions]\nmissing-epsilon = 0.5\n"
    records = grade({"ana.py": MISSING_EPSILON, "other.py": CORRECT_SOLUTION}, assignment=assignment).records
    run = grade("class", "--explain", "Ana", assignment=assignment)
    assert "smallest failing input" in run.output.lower()
    assert "earns 5 of 10" in run.output
    assert "other.py" not in run.output
    assert run.records == records
