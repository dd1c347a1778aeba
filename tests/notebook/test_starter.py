import nbformat
import pytest
from nbclient import NotebookClient

from judge.notebook.starter import build_starter_notebook
from judge.problem.problem_set import ProblemSet
from judge.problem.reference import read_reference_source
from judge.submission.reader import read_submission


@pytest.mark.parametrize("problem", ProblemSet().list_problems(), ids=lambda problem: problem.id)
def test_completed_starter_notebook_is_valid_and_accepted(judge, problem):
    name = problem.reference_path.with_suffix(".ipynb").name
    notebook = nbformat.reads(build_starter_notebook(problem, name), 4)
    nbformat.validate(notebook)
    notebook.cells[1].source = read_reference_source(problem.reference_path)
    result = judge.submit(read_submission(nbformat.writes(notebook), name))
    assert (result.problem, result.verdict, result.skipped) == (problem.id, "accepted", ())


def test_starter_notebook_runs_in_a_kernel(cli, judge, root, tmp_path, tight_limits_set, monkeypatch):
    for name in "IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR":
        monkeypatch.setenv(name, str(tmp_path / "jupyter"))
    assert cli("start", "composite-layer", "--notebook", "--set", tight_limits_set).returncode == 0
    path = tmp_path / "composite_layer.ipynb"
    assert judge.submit(path).pitfalls == ["not-implemented"]

    notebook = nbformat.read(path, 4)
    check_source, set_argument = notebook.cells[2].source, f"problem_set={str(tight_limits_set)!r}"
    missing_epsilon_source = (root / "submissions/composite-layer/wrong_answer/missing-epsilon.py").read_text()
    added_cells = {
        "crash": f"def composite_layer(x, *rest, **more):\n    return x.no_such_method()\n\n{check_source}",
        "mistake": f"{missing_epsilon_source}\n{check_source}",
        "hint": f"judge.hint({set_argument})",
        "locked": f"judge.solution({set_argument})",
        "correct": f"{(root / 'reference/composite_layer.py').read_text()}\n{check_source}",
        "unlocked": f"judge.solution({set_argument})",
        "show": "judge.show('composite-layer')",
        "progress": f"judge.progress({set_argument})",
    }
    for name, source in added_cells.items():
        tags = ["raises-exception"] if name == "locked" else []
        notebook.cells.append(nbformat.v4.new_code_cell(source, id=name, metadata={"tags": tags}))
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()

    last_outputs = {cell.id: cell.outputs[-1] for cell in notebook.cells if cell.get("outputs")}
    html_outputs = {name: output.data["text/html"] for name, output in last_outputs.items() if name != "locked"}
    assert "not-implemented" in html_outputs["check"]
    assert "Cell In[4], line 2" in html_outputs["crash"] and "return x.no_such_method()" in html_outputs["crash"]
    assert "missing-epsilon" in html_outputs["mistake"] and "missing-epsilon" in html_outputs["hint"]
    assert [line.partition(":")[0] for line in last_outputs["locked"].traceback] == ["UsageError"]
    assert "Accepted" in html_outputs["correct"] and "def composite_layer" in html_outputs["unlocked"]
    assert "<mfrac>" in html_outputs["show"] and "Hints" not in html_outputs["show"]
    assert "1 checked" in html_outputs["progress"]
    assert last_outputs["correct"].data["text/plain"].startswith("Accepted")

    nbformat.write(notebook, path)
    assert judge.submit(path).verdict == "accepted"
