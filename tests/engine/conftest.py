import pytest

from judge import Judge


@pytest.fixture
def create_private_judge(judge, tmp_path):
    """Return a function that writes the one-group problem `task`, and returns a judge that shares the sandbox."""

    def create_judge(reference, arguments="x=draw.tensor(3, 4)", config="", case_count=6):
        files = {
            "problems/task/problem.toml": f'format = 1\ntitle = "Task"\ndefines = ["task"]\n{config}',
            "problems/task/statement.md": "# Task\n",
            "problems/task/starter.py": "def task(x): ...\n",
            "problems/task/cases.py": (
                "import torch\nfrom judge.problem.api import call, group\n\n"
                f'@group(cases={case_count})\ndef values(draw):\n    """Values"""\n    return call({arguments})\n'
            ),
            "reference/task.py": f"import torch\nimport numpy as np\n{reference}\n",
        }
        for name, text in files.items():
            (tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "set" / name).write_text(text)
        return Judge(tmp_path / "set", judge.sandbox)

    return create_judge
