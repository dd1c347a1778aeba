"""Tests the file formats in which a solution can be submitted."""

import json
import textwrap

import pytest

from judge.submission.detection import find_definitions
from judge.submission.model import MAX_CODE_BYTES
from judge.submission.reader import read_submission
from tests.runner.sources import BODY, CORRECT, HEADER, MISSING_BIAS, NEEDS_SCALE, build_notebook, insert_statement

COLAB_MARKER = "# Commented out IPython magic to ensure Python compatibility.\n"
MARIMO_HEADER = 'import marimo\n\n__generated_with = "0.14.0"\napp = marimo.App(width="medium")\n\n\n'
MARIMO_FOOTER = 'if __name__ == "__main__":\n    app.run()\n'


def indent(text, prefix="    "):
    return textwrap.indent(text, prefix, lambda line: True)


def export_colab_cell(magic, code):
    return COLAB_MARKER + indent(f"{magic}\n{code}\n", "# ") + "\n"


def build_marimo_cell(parameters, code, returned=""):
    return f"@app.cell(hide_code=True)\ndef _({parameters}):\n{indent(code)}\n    return {returned}\n\n\n"


SOURCES = {
    "fence": f"Here's the solution:\n\n```python\n{CORRECT}```\n\nIt doesn't use loops.",
    "fence without a language": f"Answer\n```\n{CORRECT}```\nOutput:\n```\ntensor([[1., 2.]]\n```",
    "fence in a list": "1. Write it:\n" + indent(f"```py\n{CORRECT}```", "   ") + "\n2. Test it.",
    "fence of tildes": f"# Title\n~~~Python3\n{CORRECT}~~~\n",
    "fence after prose on one line": f"Sure: ```python\n{CORRECT.rstrip()}```\nexit()",
    "unclosed fence": f"Sure!\n```python\n{CORRECT}",
    "closing fence only": f"{CORRECT}```\n\nThis computes the layer's output.",
    "several fences": f"```bash\nSCALE=2\n```\n```python\nSCALE = 1\n```\nSCALE = 3\n```{{python}}\n{NEEDS_SCALE}```",
    "import before the fence": f"import torch\n```python\n{HEADER}{BODY}```",
    "script with a fenced example": f"{CORRECT}\nUsage:\n```python\ndense_layer(1, 2, 3)\n```",
    "fence in a docstring": f'"""\n```python\n{MISSING_BIAS.replace('"', "'")}```\n"""\nSCALE = 1\n{NEEDS_SCALE}',
    "fence in a quote": indent(f"```python\n{CORRECT}```", "> ").replace("> \n", ">\n"),
    "myst code cell": f"# Title\n```{{code-cell}} ipython3\n{CORRECT}```",
    "repeated signature": f"```python\n{CORRECT}```\nThe signature:\n```python\n{HEADER}```\n",
    "repeated signature with a stub": f"```python\n{CORRECT}```\nThe signature:\n```python\n{HEADER}    ...\n```\n",
    "python prompts": f">>> import torch\n>>> {HEADER}{indent(BODY, '... ')}...\n>>> 1\n1\n",
    "ipython prompts": f"In [1]: import torch\n\nIn [2]: {HEADER}{indent(BODY, '   ...: ')}",
    "assigned time magic": build_notebook("SCALE = %time 3 - 2", NEEDS_SCALE),
    "colab line magic after code": f"{COLAB_MARKER}import math\n# %time SCALE = 1\n\n{NEEDS_SCALE}",
    "colab magic as a block's body": f"{COLAB_MARKER}if True:\n#     %time SCALE = 1\n{NEEDS_SCALE}",
    "colab modulo operator": COLAB_MARKER + insert_statement("print('%s'\n#           % len(x))"),
    "commented magic in a function": COLAB_MARKER + insert_statement("pass\n# %time print(x)\n"),
    "leading dictionary": f'{{"course": "DL"}}\n{CORRECT}',
    "colab cell magic": f"import torch\n{export_colab_cell('%%time', HEADER + BODY)}print(1)",
    "colab line magic": f"{COLAB_MARKER}# %time SCALE = 1\n\n{NEEDS_SCALE}",
    "colab replaces a stub": f"{HEADER}    pass\n\n{export_colab_cell('%%capture', CORRECT)}",
    "colab comment stays a comment": f"{CORRECT}\n{export_colab_cell('%%time', MISSING_BIAS)}",
    "colab writefile": export_colab_cell("%%writefile one.py", "ONE = 1")
    + f"from one import ONE as SCALE\n{NEEDS_SCALE}",
    "nbconvert": f"get_ipython().system('ls')\nget_ipython().run_cell_magic('time', '', {'# é→\n' + CORRECT!r})\n",
    "nbconvert line magic": f"get_ipython().run_line_magic('time', 'SCALE = 1')\n{NEEDS_SCALE}",
    "marimo cells out of order": MARIMO_HEADER
    + build_marimo_cell("SCALE, torch", NEEDS_SCALE.removeprefix("import torch\n"), "(dense_layer,)")
    + build_marimo_cell("\n    ONE,\n    mo,\n", 'SCALE = ONE\nmo.md(r"""\nreturn\n""")', "(\n        SCALE,\n    )")
    + build_marimo_cell("", "import marimo as mo\nimport torch\nONE = 1", "ONE, mo, torch")
    + MARIMO_FOOTER,
    "marimo local names": MARIMO_HEADER
    + build_marimo_cell("", f"_scale = 1\n{NEEDS_SCALE.replace('SCALE', '_scale')}", "(dense_layer,)")
    + build_marimo_cell("", "_scale = 2"),
    "marimo function": f"{MARIMO_HEADER}with app.setup(hide_code=True):\n    import torch\n\n"
    f"@app.function\n@torch.no_grad()\n{HEADER}{BODY}\n{MARIMO_FOOTER}",
    "cell magic": build_notebook("%%bash\nls (", f"%%time\n{CORRECT}"),
    "capture magic": build_notebook(f"%%capture out\n{CORRECT}"),
    "solution in a written file": build_notebook(f"%%writefile solution.py\n{CORRECT}"),
    "written file has its own globals": build_notebook("SCALE = 1", "%%writefile other.py\nSCALE = 2", NEEDS_SCALE),
    "timeit has its own locals": build_notebook("SCALE = 1", "%%timeit\nSCALE = 2", NEEDS_SCALE),
    "written package": build_notebook(
        "%%writefile lib/one.py\nZERO = 0",
        "%%writefile -a lib/one.py\nSCALE = ZERO + 1",
        f"from lib.one import SCALE as ONE\n{NEEDS_SCALE.replace('SCALE', 'ONE')}",
    ),
}


@pytest.mark.parametrize("name", SOURCES)
def test_format_is_detected_and_accepted(judge, name):
    submission = read_submission(SOURCES[name])
    assert "dense_layer" in find_definitions(submission)
    result = judge.submit(submission, seed=1)
    assert (result.problem, result.verdict) == ("dense-layer", "accepted"), result


@pytest.mark.parametrize("name", ["fence in a docstring", "leading dictionary"])
def test_valid_python_is_read_unchanged(name):
    assert read_submission(SOURCES[name]).text == SOURCES[name]


@pytest.mark.parametrize(
    "wrap",
    [
        lambda code: f"Here it is.\n\n```python\n{code}```",
        lambda code: f"import math\n\n{export_colab_cell('%%time', code)}",
        lambda code: f"{export_colab_cell('%%time', 'pass')}{code}",
        lambda code: MARIMO_HEADER + build_marimo_cell("", "pass") + build_marimo_cell("", code),
    ],
    ids=["markdown", "colab", "after colab", "marimo"],
)
def test_error_has_the_line_number_of_the_original_file(judge, wrap):
    source = wrap(insert_statement("1 / 0"))
    (line,) = judge.run(source).error.lines
    assert line.text == "1 / 0"
    assert source.split("\n")[line.number - 1].endswith("1 / 0")


@pytest.mark.parametrize("line_ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252", "shift_jis", "gbk"]
)
def test_encoding_and_line_ending_do_not_change_the_code(encoding, line_ending):
    comment = "# Größe – café" if encoding == "cp1252" else "# 全結合層の出力 →"
    notebook = json.dumps(json.loads(build_notebook(comment, CORRECT)), ensure_ascii=False, indent=1)
    for text in f"{comment}\n{CORRECT}", notebook:
        assert read_submission(text.replace("\n", line_ending).encode(encoding)).text.endswith(f"\n{CORRECT}")


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b" \n",
        b"%PDF-1.4",
        b"PK\3\4",
        b'{"cells": [{"cell_type": "co',
        b'{"cells": 1}',
        b"#" * (MAX_CODE_BYTES + 1),
    ],
    ids=["empty", "blank", "pdf", "zip", "truncated notebook", "wrong schema", "too large"],
)
def test_unusable_file_has_a_fault_that_names_it(content):
    submission = read_submission(content, "homework.py")
    assert "homework.py" in submission.read_error
    assert not submission.cells
