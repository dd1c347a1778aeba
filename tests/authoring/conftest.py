import pytest

from judge import Judge
from judge.authoring.scaffold import create_problem
from judge.authoring.verify import verify_problem


class DraftSet:
    """A private problem set that a test edits, and verifies in the shared sandbox."""

    def __init__(self, root, sandbox):
        self.root, self.sandbox = root, sandbox

    def create_problem(self, problem_id, source_id=None):
        return create_problem(self.root, problem_id, source_id)

    def replace_text(self, relative_path, old_text, new_text):
        text = (self.root / relative_path).read_text()
        assert old_text in text
        (self.root / relative_path).write_text(text.replace(old_text, new_text))

    def create_judge(self):
        """Return a judge of the set. Do not close it: that would close the shared sandbox."""
        return Judge(self.root, self.sandbox)

    def verify_problem(self, problem_id):
        """Return the verification errors, joined by newlines."""
        return "\n".join(verify_problem(self.create_judge(), problem_id).errors)


@pytest.fixture
def draft_set(tmp_path, judge):
    return DraftSet(tmp_path / "set", judge.sandbox)
