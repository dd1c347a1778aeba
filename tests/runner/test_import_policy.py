"""Tests which packages a submission can import."""

import shutil

import pytest

from judge import Judge
from tests.runner.sources import CORRECT, NEEDS_SCALE, insert_statement, write_files


@pytest.mark.parametrize(
    "statement",
    [
        "from tqdm import tqdm, trange; list(tqdm(x)), list(trange(2)); tqdm.write('done')",
        "from tqdm.auto import tqdm; list(tqdm(x, desc='rows'))",
        "from tqdm.notebook import tqdm, trange; list(tqdm(x)), list(trange(2))",
        "from tqdm.autonotebook import tqdm; tqdm(total=2).update()",
        "from tqdm.contrib import tenumerate; list(tenumerate(x))",
        "import tqdm; list(tqdm.tqdm_notebook(x))",
        "from typing_extensions import Self",
        "import importlib.metadata, importlib.util; assert importlib.util.find_spec('scipy') is None",
    ],
)
def test_default_packages_are_importable(judge, statement):
    result = judge.submit(insert_statement(statement), seed=1)
    assert result.verdict == "accepted", result.error


# The runner has loaded msgspec, as torch loads an optional package where it is installed. pytest is only installed.
@pytest.mark.parametrize("package", ["msgspec", "pytest", "not_installed"])
@pytest.mark.parametrize(
    "statement",
    ["import {}", "from {} import x", "__import__('{}')", "import importlib; importlib.import_module('{}')"],
)
def test_other_packages_are_unavailable_whether_or_not_installed(judge, package, statement):
    result = judge.run(insert_statement(statement.format(package)))
    assert (result.verdict, result.error.exception) == ("runtime_error", "ModuleNotFoundError")


def test_find_spec_hides_a_loaded_package(judge):
    source = f"import importlib.util\nSCALE = importlib.util.find_spec('msgspec') is None\n{NEEDS_SCALE}"
    assert judge.run(source).verdict == "accepted"


def test_own_module_shadows_a_hidden_package_but_not_a_loaded_standard_module(judge, tmp_path):
    files = {
        "main.py": f"import random\nfrom msgspec import ONE\nSCALE = random.randint(ONE, ONE)\n{NEEDS_SCALE}",
        "msgspec.py": "ONE = 1",
        "random.py": "print('a scratch file')",
    }
    assert judge.run(write_files(tmp_path, files)).verdict == "accepted"


@pytest.mark.parametrize(("package", "verdict"), [("einops", "accepted"), ("not_installed", "judge_error")])
def test_problem_can_permit_an_installed_package(judge, root, tmp_path, package, verdict):
    source = "import einops\n" + CORRECT.replace("weight.T", "einops.rearrange(weight, 'm n -> n m')")
    assert judge.run(source).error.exception == "ModuleNotFoundError"
    shutil.copytree(root / "problems/dense-layer", tmp_path / "problems/dense-layer")
    shutil.copytree(root / "reference", tmp_path / "reference")
    for module in (root / "problems").glob("*.py"):
        shutil.copy(module, tmp_path / "problems")
    config_path = tmp_path / "problems/dense-layer/problem.toml"
    config_path.write_text(f'packages = ["{package}"]\n{config_path.read_text()}')
    assert Judge(tmp_path, judge.sandbox).submit(source).verdict == verdict
