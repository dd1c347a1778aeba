import pytest

from judge.authoring.scaffold import create_problem
from judge.problem.loader import ProblemLoader
from judge.problem.problem_set import ProblemSet


@pytest.fixture
def load_edited_template(tmp_path):
    """Return a function that replaces text in one file of the template problem `rows`, and loads the problem."""
    create_problem(tmp_path, "rows")

    def edit_and_load(file_name, old_text, new_text):
        path = tmp_path / "problems/rows" / file_name
        assert old_text in path.read_text()
        path.write_text(path.read_text().replace(old_text, new_text))
        return ProblemLoader(ProblemSet(tmp_path)).load("rows")

    return edit_and_load
