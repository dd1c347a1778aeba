"""Tests submissions that consist of several files."""

import json
import zipfile
from pathlib import Path

import pytest

from judge.submission.model import MAX_IMPORTED_FILES
from judge.submission.reader import read_submission_file
from tests.runner.sources import CORRECT, NEEDS_SCALE, build_notebook, write_files

FIXTURES = Path(__file__).parents[1] / "fixtures/loading"
ONE = "SCALE = 1\n"

# Each layout has the main file's path and the statements before its solution, and then the other files.
LAYOUTS = {
    "namespace package": ("main.py", "from lib.scales import SCALE", {"lib/scales.py": f"{ONE}while True: pass"}),
    "parenthesized names": ("main.py", "from lib import (  # helpers\n a,\n b as c)\nSCALE = c.SCALE", {
        "lib/a.py": "", "lib/b.py": ONE,
    }),
    "import after a colon": ("main.py", "if True: from one import SCALE", {"one.py": ONE}),
    "package before module": ("main.py", "from one import SCALE", {"one/__init__.py": ONE, "one.py": "SCALE = 2"}),
    "parent package runs first": ("main.py", "import a.b.c\nSCALE = a.SCALE", {"a/__init__.py": ONE, "a/b/c.py": ""}),
    "relative imports in a package": ("main.py", "from a.b.c import SCALE", {
        "a/b/c.py": "from .. import d\nfrom . import e\nSCALE = d.SCALE * e.SCALE", "a/d.py": ONE, "a/b/e.py": ONE,
    }),
    "star import of submodules": ("main.py", "from a import *\nSCALE = b.SCALE", {
        "a/__init__.py": "__all__ = ['b']", "a/b.py": ONE,
    }),
    "relative import in the main file": ("hw/main.py", "from .one import SCALE", {"hw/one.py": ONE}),
    "relative import from the parent": ("hw/part/main.py", "from ..one import SCALE", {
        "hw/__init__.py": "", "hw/one.py": ONE,
    }),
    "standard module's name": ("json/main.py", "from . import one\nSCALE = one.SCALE", {"json/one.py": ONE}),
    "package imports the main file": ("hw/main.py", "from . import one\nSCALE = 1", {
        "hw/__init__.py": "from .main import dense_layer", "hw/one.py": "",
    }),
    "main file is the package": ("hw/__init__.py", "from .one import SCALE", {"hw/one.py": ONE}),
    "absolute import of its own package": ("src/main.py", "from src.one import SCALE", {"src/one.py": ONE}),
    "circular import": ("main.py", "TABLE = []\nimport plugin\nSCALE = len(TABLE)", {
        "plugin.py": "import main\nmain.TABLE.append(1)",
    }),
    "module imported for its side effect": ("main.py", "import a, b\nSCALE = len(a.TABLE)", {
        "a.py": "TABLE = []", "b.py": "from a import TABLE\nTABLE.append(1)",
    }),
    "sys.path": ("main.py", "import sys, os\nsys.path.append(os.path.join(os.path.dirname(__file__), 'lib', 'v2'))\n"
                 "from one import SCALE", {"lib/v2/one.py": ONE}),
    "importlib": ("main.py", "import importlib\nSCALE = importlib.import_module(f'a.v{1}').SCALE", {"a/v1.py": ONE}),
    "plugin discovery": ("main.py", "import a\nSCALE = len(a.TABLE)", {
        "a/__init__.py": "import importlib, pkgutil\nTABLE = []\nfor module in pkgutil.iter_modules(__path__):\n"
                         "    importlib.import_module(f'.{module.name}', __name__)",
        "a/plugin.py": "from . import TABLE\nTABLE.append(1)",
    }),
    "lazy import": ("main.py", "lazy from one import SCALE", {"one.py": "alias = globals()\nalias['SCALE'] = 1"}),
    "unavailable import in a helper": ("main.py", "from one import SCALE", {"one.py": f"import seaborn\n{ONE}"}),
    "notebook imports a module of the same name": ("hw.ipynb", "from hw import SCALE", {"hw.py": ONE}),
    "run": ("hw.ipynb", "ONE = 1\n%run -i './my helpers.py' --fast\nSCALE = _copy", {"my helpers.py": "_copy = ONE"}),
    "run a notebook": ("hw.ipynb", "%run a.ipynb", {"a.ipynb": build_notebook("%run b", "%run a.ipynb"), "b.py": ONE}),
    "run exported by colab": ("main.py", "# %run one.py", {"one.py": ONE}),
    "run exported by nbconvert": ("main.py", "get_ipython().run_line_magic('run', 'one.py')", {"one.py": ONE}),
    "run imports its sibling": ("hw.ipynb", "%run lib/a.py", {"lib/a.py": "from one import SCALE", "lib/one.py": ONE}),
    "run a module": ("hw.ipynb", "%run -m lib.one", {"lib/one.py": ONE}),
    "main file has a standard module's name": ("string.py", "import string\nSCALE = int(string.digits[1])", {}),
    "exec of a file": ("main.py", "exec(open('one.py', encoding='utf-8').read())", {"one.py": ONE}),
    "exec of a path": ("main.py", "from pathlib import Path\n"
                       "exec((Path(__file__).parent / 'lib' / 'one.py').read_text())", {"lib/one.py": ONE}),
    "runpy": ("main.py", "import runpy\nSCALE = runpy.run_path('one.py')['SCALE']", {"one.py": ONE}),
    "spec from a file": ("main.py", "import importlib.util as util\n"
                         "spec = util.spec_from_file_location('a', 'lib/one.py')\na = util.module_from_spec(spec)\n"
                         "spec.loader.exec_module(a)\nSCALE = a.SCALE", {"lib/one.py": ONE}),
    "plugin discovery with listdir": ("main.py", "from a import SCALE", {
        "a/__init__.py": "import importlib, os\nname = max(os.listdir(os.path.dirname(__file__)))[:-3]\n"
                         "SCALE = importlib.import_module('.' + name, __name__).SCALE",
        "a/one.py": ONE,
    }),
    "plugin discovery with glob": ("main.py", "from a import SCALE", {
        "a/__init__.py": "import importlib, pathlib\n[path] = pathlib.Path(__file__).parent.glob('[!_]*.py')\n"
                         "SCALE = importlib.import_module('.' + path.stem, __name__).SCALE",
        "a/one.py": ONE,
    }),
    "missing file still raises": ("main.py", "import one\ntry: open('two.py')\nexcept OSError: SCALE = 1", {
        "one.py": "",
    }),
    "commented run": ("main.py", f"{ONE}# %run two.py", {"two.py": "SCALE = 2"}),
}  # fmt: skip


@pytest.mark.parametrize("name", LAYOUTS)
def test_layout_is_accepted(judge, tmp_path, name):
    main_path, setup, other_files = LAYOUTS[name]
    text = build_notebook(setup, NEEDS_SCALE) if main_path.endswith(".ipynb") else f"{setup}\n{NEEDS_SCALE}"
    result = judge.submit(write_files(tmp_path, {main_path: text, **other_files}), seed=1)
    assert result.verdict == "accepted", (result.message, result.error, result.skipped)


@pytest.mark.parametrize("statement", ["from layers import *", "lazy from layers import dense_layer"])
def test_solution_can_be_imported_from_another_file(judge, tmp_path, statement):
    path = write_files(tmp_path, {"main.py": statement, "layers.py": CORRECT})
    assert judge.submit(path).verdict == "accepted"


def test_error_in_a_module_names_that_file(judge, tmp_path):
    path = write_files(tmp_path, {"main.py": f"from a.b import SCALE\n{NEEDS_SCALE}", "a/b.py": "\nSCALE = 1 / 0"})
    assert [(line.file, line.number) for line in judge.run(path).error.lines] == [("a/b.py", 2)]


@pytest.mark.parametrize(
    "statement",
    [
        "import other.secret",
        "from ..other import secret",
        "import link",
        "%run ../other/secret.py",
        "exec(open('../other/secret.py').read())",
        "exec(open('link.py').read())",
        "import sys; sys.path.append('../other')\nimport secret",
    ],
)
def test_files_outside_the_package_are_not_read(tmp_path, statement):
    path = write_files(tmp_path, {"own/main.py": statement, "own/__init__.py": "", "other/secret.py": "SECRET = 1"})
    (tmp_path / "own/link.py").symlink_to(tmp_path / "other/secret.py")
    cells = read_submission_file(path).cells
    assert cells
    assert not any("SECRET" in cell.text for cell in cells)


@pytest.mark.parametrize("file_count", [MAX_IMPORTED_FILES, MAX_IMPORTED_FILES + 1])
def test_number_of_imported_files_is_limited(tmp_path, file_count):
    modules = {f"m{index}.py": f"import m{index + 1}" for index in range(file_count)}
    submission = read_submission_file(write_files(tmp_path, {"main.py": "import m0", **modules}))
    assert bool(submission.read_error) == (file_count > MAX_IMPORTED_FILES)


@pytest.mark.parametrize("entry", sorted(path.name for path in FIXTURES.iterdir()))
def test_fixture_is_accepted_by_submit(judge, tmp_path, entry):
    path = FIXTURES / entry
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            archive.extractall(tmp_path)
        path = tmp_path
    if path.is_dir():
        (path,) = (file for file in path.rglob("*.*py*") if b"def dense_layer" in file.read_bytes())
    assert judge.submit(path, seed=1).verdict == "accepted"


def test_fixtures_are_accepted_by_grade(cli, tmp_path):
    process = cli("grade", FIXTURES, "--problem", "dense-layer", "--out", "out")
    assert process.returncode == 0, process.stderr
    with (tmp_path / "out/results.jsonl").open() as records:
        verdicts = [json.loads(record)["verdict"] for record in records]
    assert verdicts == ["accepted"] * len(list(FIXTURES.iterdir()))
