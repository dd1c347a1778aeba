"""Choosing the files to judge among those that a student uploaded."""

import pytest

from tests.support.classwork import CORRECT_SOLUTION, DENSE_SOLUTION, MISSING_EPSILON, build_notebook, build_zip

TWO_PROBLEMS = "[problems]\ncomposite-layer = 6\ndense-layer = 4\n"
FIRST_ATTEMPT, SECOND_ATTEMPT = (f"HW_ana_attempt_2027-01-0{day}-10-00-00" for day in (1, 2))


def build_importing_solution(import_statement):
    return f"{import_statement}\n{CORRECT_SOLUTION.replace('torch.relu', 'act')}"


def test_answer_is_found_among_several_files(grade, judge):
    files = {
        "zipped.zip": build_zip({"a/inner.zip": build_zip({"hw.py": CORRECT_SOLUTION}), "report.pdf": b"%PDF-1.4"}),
        "importer/main.py": "import layer\nprint(layer)",
        "importer/layer.py": CORRECT_SOLUTION,
        "renamed/hw1.py.txt": CORRECT_SOLUTION,
        "starter/starter.py": judge.problem_set["composite-layer"].starter,
        "starter/mine.py": MISSING_EPSILON,
        "twice/hw.py": CORRECT_SOLUTION,
        "twice/hw.ipynb": build_notebook(CORRECT_SOLUTION),
        "twice/.ipynb_checkpoints/hw-checkpoint.ipynb": build_notebook(MISSING_EPSILON),
        "differs/hw.py": CORRECT_SOLUTION,
        "differs/hw (1).py": MISSING_EPSILON,
    }
    run = grade({f"wrapper/{name}": content for name, content in files.items()}, as_zip=True)
    expected = dict.fromkeys(["zipped", "importer", "renamed", "twice"], 1)
    assert run.totals == expected | {"starter": 0.8, "differs": "ambiguous"}
    assert sorted(record["student"] for record in run.records) == sorted(run.totals)


def test_imports_resolve_within_the_students_own_upload(grade):
    helper = "from torch import relu as act"
    files = {
        "sibling/main.py": build_importing_solution("from steps import act"),
        "sibling/steps.py": helper,
        "root/src/main.py": build_importing_solution("from lib.steps import act"),
        "root/lib/steps.py": helper,
        "beside-archive/hw.zip": build_zip({"hw/main.py": build_importing_solution("from steps import act")}),
        "beside-archive/steps.py": helper,
        "classmate.py": build_importing_solution("from sibling.steps import act"),
    }
    assert grade(files).totals == {"sibling": 1, "root": 1, "beside-archive": 1, "classmate": 0}


def test_two_problems_are_found_in_one_file_or_in_two(grade):
    files = {
        "one.py": MISSING_EPSILON + DENSE_SOLUTION,
        "two/a.py": CORRECT_SOLUTION,
        "two/b.py": DENSE_SOLUTION,
        "half.py": DENSE_SOLUTION,
    }
    run = grade(files, assignment=TWO_PROBLEMS)
    assert run.totals == {"one": 8.8, "two": 10, "half": 4}
    assert run.rows["half"]["composite-layer result"] == "invalid"


def test_later_upload_replaces_only_the_problems_that_it_answers(grade, judge):
    files = {
        f"{FIRST_ATTEMPT}_a.py": CORRECT_SOLUTION,
        f"{FIRST_ATTEMPT}_b.py": "def dense_layer(): 0",
        f"{SECOND_ATTEMPT}_a.py": judge.problem_set["composite-layer"].starter,
        f"{SECOND_ATTEMPT}_b.py": DENSE_SOLUTION,
    }
    assert grade(files, assignment=TWO_PROBLEMS).totals == {"ana": 10}


@pytest.mark.parametrize(("name", "content"), [("a.pdf", "%PDF"), ("a.py", ""), ("a.py", "import torch")])
def test_later_upload_without_an_answer_is_flagged_and_replaces_nothing(grade_with_stub, name, content):
    run = grade_with_stub({f"{FIRST_ATTEMPT}_a.py": CORRECT_SOLUTION, f"{SECOND_ATTEMPT}_{name}": content})
    assert run.totals == {"ana": 1}
    assert "an earlier one counts" in run.rows["ana"]["notes"]


def test_notebook_cells_that_fail_or_are_not_python_cost_nothing(grade):
    files = {
        "copied.ipynb": build_notebook(MISSING_EPSILON, CORRECT_SOLUTION, CORRECT_SOLUTION),
        "deleted.ipynb": build_notebook(CORRECT_SOLUTION, "print(defined_in_a_deleted_cell)"),
        "timed.ipynb": build_notebook("%%time\n" + CORRECT_SOLUTION),
        "pip.ipynb": build_notebook("pip install torch", CORRECT_SOLUTION),
        "shell.ipynb": build_notebook("if True:\n    !ls\n" + CORRECT_SOLUTION),
        "bom.ipynb": "\ufeff" + build_notebook("\ufeff" + CORRECT_SOLUTION),
        "script.py": "\ufeff" + CORRECT_SOLUTION,
    }
    assert list(grade(files).totals.values()) == [1] * len(files)
