import subprocess
import sys

import pytest

from judge.authoring.checks.solutions import check_margins
from judge.submission.reader import read_submission_file

CASES, PITFALLS, CONFIG = (f"problems/rows/{name}" for name in ("cases.py", "pitfalls.py", "problem.toml"))
REFERENCE, STATEMENT, STARTER = "reference/rows.py", "problems/rows/statement.md", "problems/rows/starter.py"
DUPLICATE_PITFALL = 'Pitfall("twin", "The same.", [replaces("apply_scale", lambda steps, centered, scale: centered)]),'


@pytest.mark.parametrize(
    ("path", "old", "new", "messages"),
    [
        (
            REFERENCE,
            "centered * scale",
            "centered * scale**2",
            ["Either it or the reference is wrong", "worked example"],
        ),
        (CASES, "(1, 2), (2, 2), (2, 3), (4, 3), (3, 5)", "(2, 2), (3, 3)", ["Draw shapes that are not square"]),
        (CASES, "cases=15", "cases=0", ["cases.py, line 14", "must be an integer"]),
        (CONFIG, "format = 1", "format = 1\ntolerance = 1e-4", ["too loose", "Lower `tolerance`"]),
        (CONFIG, "format = 1", "format = 1\ntolerance = 1e-15\nfloor = 0.0", ["raise `tolerance`"]),
        (PITFALLS, "PITFALLS = [", f"PITFALLS = [{DUPLICATE_PITFALL}", ["cannot be told apart", "Merge them"]),
        (CASES, "cases=15)\ndef other", "cases=3)\ndef other", ["scale-ignored", "fewer than the 5"]),
        (CASES, "2.0, 0.5, 10.0", "1.0", ["scale-ignored", "is not caught"]),
        (STARTER, "= 1.0", "= 2.0", ["starter.py has rows(x, scale=2.0)"]),
        (STARTER, "raise NotImplementedError", "return x - x.mean(1, keepdim=True)", ["The starter scores 0.8"]),
        (CONFIG, '# forbidden = ["layer_norm"]', 'forbidden = ["mean"]', ["reference itself gets forbidden"]),
        (CONFIG, "format = 1", 'format = 1\nequivalent = {"pass" = "No."}', ["No surviving mutant has the line"]),
    ],
)
def test_defective_problem_gets_an_error_with_a_remedy(draft_set, path, old, new, messages):
    draft_set.create_problem("rows")
    draft_set.replace_text(path, old, new)
    errors = draft_set.verify_problem("rows")
    assert [message for message in messages if message not in errors] == [], errors


def test_argument_that_is_always_zero_is_reported(draft_set):
    draft_set.create_problem("layer", "dense-layer")
    draft_set.replace_text("problems/dense_cases.py", '"bias": bias}', '"bias": bias * 0}')
    draft_set.replace_text("problems/layer/cases.py", 'saturate_scores(draw, arguments["bias"])', "pass")
    errors = draft_set.verify_problem("layer")
    assert "`bias` is zero in every case" in errors
    assert "missing-bias (" in errors


def test_correct_solution_over_half_the_time_limit_is_reported(draft_set):
    draft_set.create_problem("rows")
    draft_set.replace_text(CONFIG, "format = 1", "format = 1\nseconds = 2")
    busy_loop = "    while time.process_time() < 1.3:\n        pass\n    rows ="
    draft_set.replace_text("submissions/rows/accepted/loops.py", "    rows =", f"    import time\n{busy_loop}")
    judge = draft_set.create_judge()
    evaluator, slow = (
        judge.get_evaluator("rows"),
        read_submission_file(draft_set.root / "submissions/rows/accepted/loops.py"),
    )
    (error,) = check_margins(judge.sandbox, evaluator, evaluator.get_seeded_suite(0), slow)
    assert "over half the time limit" in error


def test_copy_of_the_reference_is_not_an_independent_solution(draft_set):
    draft_set.create_problem("rows")
    (draft_set.root / "submissions/rows/accepted/loops.py").write_text((draft_set.root / REFERENCE).read_text())
    assert "Nothing checks the reference" in draft_set.verify_problem("rows")


def test_check_that_raises_hides_no_other_error(draft_set):
    draft_set.create_problem("rows")
    draft_set.replace_text(STARTER, "import torch", "import torch\nundefined")
    draft_set.replace_text(CONFIG, "format = 1", "format = 1\ntolerance = 1e-4")
    errors = draft_set.verify_problem("rows")
    assert "starter.py, line 2: NameError" in errors
    assert "too loose" in errors


def test_surviving_mutant_is_reported_with_an_input_unless_listed_as_equivalent(draft_set):
    draft_set.create_problem("rows")
    draft_set.replace_text(REFERENCE, "return centered * scale", "return (centered + (centered.abs() < False)) * scale")
    errors = draft_set.verify_problem("rows")
    key = "return (centered + (centered.abs() <= False)) * scale"
    assert f"+    {key}\nIt differs on this input:\n  x = torch.tensor([[0, 0]], dtype=torch.float64)" in errors
    draft_set.replace_text(CONFIG, "format = 1", f'format = 1\nequivalent = {{"{key}" = "Only for this test."}}')
    assert key not in draft_set.verify_problem("rows")


def test_testing_module_runs_the_checks_under_pytest(draft_set):
    draft_set.create_problem("rows")
    draft_set.create_problem("broken")
    draft_set.replace_text("problems/broken/cases.py", "cases=15", "cases=0")
    (draft_set.root / "tests").mkdir()
    (draft_set.root / "tests/test_set.py").write_text("from judge.authoring.testing import *\n")
    process = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=draft_set.root, capture_output=True, text=True)
    assert "1 failed, 1 passed" in process.stdout
    assert "must be an integer" in process.stdout


def test_float32_that_cannot_be_diagnosed_is_reported(draft_set):
    draft_set.create_problem("rows")
    draft_set.replace_text(CASES, "(4, 3), (3, 5)))", "(4, 3), (3, 5))) + 1e9")
    assert "not as float32-precision" in draft_set.verify_problem("rows")
