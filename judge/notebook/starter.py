"""Builds a problem's starter as a Jupyter notebook."""

lazy import nbformat

from judge.problem.problem_set import ProblemMetadata, get_built_in_root

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def build_starter_notebook(problem: ProblemMetadata, file_name: str) -> str:
    """Return the notebook's JSON. Running all of its cells reveals no hint and no solution."""
    set_arguments = [] if problem.root == get_built_in_root() else [f"problem_set={str(problem.root)!r}"]
    arguments = ", ".join([f'"{problem.id}"', *set_arguments])
    submit_step = "upload it to your course" if problem.is_handout else f"run `judge submit {file_name}` in a terminal"
    cells = [
        nbformat.v4.new_markdown_cell(problem.statement, id="statement"),
        nbformat.v4.new_code_cell(problem.starter.strip(), id="solution"),
        nbformat.v4.new_code_cell(f"import judge\n\njudge.check({problem.config.defines[0]}, {arguments})", id="check"),
        nbformat.v4.new_markdown_cell(
            f"A check is not a grade. To be graded, save this notebook and {submit_step}. "
            "You can leave your tests and experiments in it.",
            id="next",
        ),
        nbformat.v4.new_code_cell(
            "# Uncomment a line to see a hint, the solution or your progress.\n"
            f"# judge.hint({arguments})\n"
            f"# judge.solution({arguments})\n"
            f"# judge.progress({', '.join(set_arguments)})",
            id="help",
        ),
    ]
    return f"{nbformat.writes(nbformat.v4.new_notebook(cells=cells, metadata=_METADATA))}\n"
