import pytest

from judge.authoring.scaffold import create_problem
from judge.errors import ProblemError
from judge.problem.problem_set import ProblemSet


@pytest.fixture
def metadata(tmp_path):
    create_problem(tmp_path, "rows")
    return ProblemSet(tmp_path)["rows"]


@pytest.mark.parametrize(("heading", "list_marker"), [("## Hints  ", "1."), ("### hints:", "1)"), ("## Hint", "-")])
def test_hints_are_separated_from_statement(metadata, heading, list_marker):
    text = f"\ufeff# Rows\r\n\r\n{heading}\r\n\r\n{list_marker} Check\r\n   shapes.\r\n"
    (metadata.directory / "statement.md").write_bytes(text.encode())
    assert (metadata.statement, metadata.hints) == ("# Rows", ["Check shapes."])


def test_wrong_encoding_is_reported_with_path(metadata):
    metadata.config_path.write_text(metadata.config_path.read_text(), encoding="utf-16")
    with pytest.raises(ProblemError, match=r"problem\.toml: .*UTF-8"):
        _ = metadata.config


def test_subset_hides_other_problems_and_leaves_original_unchanged():
    problem_set = ProblemSet()
    subset = problem_set.select_problems({"softmax", "unknown"})
    assert subset.ids == ["softmax"]
    assert ("dropout" in subset, "dropout" in problem_set) == (False, True)
