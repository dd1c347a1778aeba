"""Builds the wheel, and installs it outside the checkout, in a virtual environment inside the working directory."""

import json
import subprocess
import sys
import sysconfig
import venv
import zipfile

import pytest

from judge.problem.dependencies import find_dependencies
from judge.problem.problem_set import ProblemSet

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def wheel_path(root, tmp_path_factory):
    directory = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", directory], cwd=root, check=True)
    return next(directory.glob("*.whl"))


def test_wheel_has_one_top_level_package_with_every_built_in_problem(wheel_path):
    with zipfile.ZipFile(wheel_path) as archive:
        names = set(archive.namelist())
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"judge"}
    problem_set = ProblemSet()
    paths = {path for problem_id in problem_set.ids for path in find_dependencies(problem_set, problem_id)}
    assert {f"judge/builtin/{path.relative_to(problem_set.root).as_posix()}" for path in paths} - names == set()


@pytest.mark.usefixtures("judge")  # skips where there is no sandbox
def test_installed_command_judges_and_denies_access_to_references(root, wheel_path, tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    install_command = ["-m", "pip", "--python", tmp_path / "env/bin/python", "install", "-q", "--no-deps", wheel_path]
    subprocess.run([sys.executable, *install_command], check=True)
    site_packages = next(tmp_path.glob("env/lib/*/site-packages"))
    (site_packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    reference_path = site_packages / "judge/builtin/reference/composite_layer.py"
    assert reference_path.exists()

    def submit_source(source):
        (tmp_path / "solution.py").write_text(source)
        command = ["env/bin/judge", "submit", "solution.py", "--json"]
        return json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True).stdout)

    wrong_source = (root / "submissions/composite-layer/wrong_answer/missing-epsilon.py").read_text()
    assert submit_source(wrong_source)["pitfalls"] == ["missing-epsilon"]
    parameters = "x, bn_gamma, bn_beta, bn_mean, bn_var, conv_weight, eps=1e-5"
    for path in reference_path, tmp_path / "solution.py":
        record = submit_source(f"def composite_layer({parameters}):\n    return open({str(path)!r}).read()\n")
        assert record["error"]["exception"] == "PermissionError"
