"""Tests how the problem is inferred from a submission."""

import pytest

from judge import UsageError
from judge.problem.problem_set import ProblemSet
from judge.submission.detection import detect_problem, find_definitions
from judge.submission.reader import read_submission, read_submission_file
from tests.runner.sources import CORRECT, write_files

COMPOSITE = "def composite_layer(x):\n    return {}(x)\n"


def detect_problem_id(root, source, name="submission.py"):
    return detect_problem(read_submission(source, name), ProblemSet(root)).id


def test_function_that_another_calls_is_a_helper(root):
    assert detect_problem_id(root, CORRECT + COMPOSITE.format("dense_layer")) == "composite-layer"


def test_file_name_decides_between_independent_solutions(root):
    source = CORRECT + COMPOSITE.format("abs")
    assert detect_problem_id(root, source, "dense_layer.py") == "dense-layer"
    with pytest.raises(UsageError, match="composite-layer"):
        detect_problem_id(root, source)


@pytest.mark.parametrize(
    "source", ["dense_layer = lambda x: x", "dense_layer: Callable = solve", "if True:\n    def dense_layer(x): pass"]
)
def test_definition_need_not_be_a_top_level_def(root, source):
    assert detect_problem_id(root, source) == "dense-layer"


def test_misspelled_function_gets_a_suggestion(root):
    with pytest.raises(UsageError, match="'dense_layer'"):
        detect_problem_id(root, CORRECT.replace("dense_layer", "dense_layr"))


def test_definitions_exclude_imported_modules(tmp_path):
    path = write_files(tmp_path, {"main.py": "import layers\nSCALE = 1", "layers.py": CORRECT})
    assert list(find_definitions(read_submission_file(path))) == ["SCALE"]
