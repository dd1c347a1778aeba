"""Read grants in installations that use symbolic links."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from judge.config import PACKAGE_ROOT
from judge.sandbox.linux.policy import ConfinementPolicy
from judge.sandbox.linux.readable_paths import ReadGrants
from tests.support.containment import REFERENCE

SECRET_FILES = ("home/.ssh/key", "home/notes.txt", "home/set/reference/answer.py", "home/set/problems/__init__.py")


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    """A working directory with an empty package, `site/package`, and with secrets under `home`."""
    monkeypatch.chdir(tmp_path)
    create_files("site/package/__init__.py", *SECRET_FILES)


def create_files(*names):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def create_link(name, target):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).symlink_to(os.path.relpath(target, Path(name).parent))


def create_grants():
    return ReadGrants(ConfinementPolicy((os.path.realpath("home/set"),), (os.path.realpath("home"),)))


def grant_package(directory="site/package"):
    grants = create_grants()
    grants.add_package(os.path.abspath(directory))
    return grants.get_paths()


def is_readable(path, granted_paths):
    return any(map(Path(path).resolve(strict=True).is_relative_to, granted_paths))


@pytest.mark.parametrize("cache", ["store", "home/.cache/uv", "home/set/.cache"])
def test_mirrored_files_are_granted_with_one_rule(cache):
    names = ["package/module.py", "package/nested/data.json", "package/nested/deep/library.so"]
    for name in names:
        create_files(f"{cache}/{name}")
        create_link(f"site/{name}", f"{cache}/{name}")
    assert grant_package() == {os.path.realpath("site/package"), os.path.realpath(f"{cache}/package")}


def test_unlinked_sibling_of_mirrored_file_is_not_granted():
    create_files("home/package/module.py", "home/package/secret.txt")
    create_link("site/package/module.py", "home/package/module.py")
    granted_paths = grant_package()
    assert is_readable("site/package/module.py", granted_paths)
    assert not is_readable("home/package/secret.txt", granted_paths)


@pytest.mark.parametrize(
    ("link", "target", "file"),
    [
        ("module.py", "store/0a1b", ""),
        ("module.py", "home/store/0a1b", ""),
        ("data.json", "store/0a1b", ""),
        ("data", "store/tables", "/table.csv"),
        ("subpackage", "home/store/renamed", "/__init__.py"),
    ],
)
def test_link_with_different_target_name_is_followed(link, target, file):
    create_files(target + file)
    create_link(f"site/package/{link}", target)
    assert is_readable(f"site/package/{link}{file}", grant_package())


def test_chained_links_inside_linked_package_are_followed():
    create_files("store/package-1.0/__init__.py", "blobs/0a1b")
    create_link("site/linked", "store/package-1.0")
    create_link("store/package-1.0/module.py", "index/module")
    create_link("index/module", "blobs/0a1b")
    assert is_readable("site/linked/module.py", grant_package("site/linked"))


@pytest.mark.parametrize("link", ["site/package/link", "site/top_level"])
@pytest.mark.parametrize(
    "target", ["/", ".", "home", "home/.ssh", "home/set", "home/set/problems", *SECRET_FILES, PACKAGE_ROOT / "engine"]
)
def test_link_exposes_no_secret(link, target):
    create_link(link, target)
    granted_paths = grant_package() | grant_package("site/top_level")
    assert [path for path in (*SECRET_FILES, PACKAGE_ROOT / "engine") if is_readable(path, granted_paths)] == []


@pytest.mark.parametrize("target", ["home/set/reference/answer.py", PACKAGE_ROOT / "config.py"])
def test_module_link_does_not_expose_problem_set_or_judge(target):
    create_link("site/package/module.py", target)
    assert not is_readable(target, grant_package())


def test_cyclic_dangling_and_device_links_add_no_rule():
    for name, target in {
        "loop": "site/package/loop",
        "up": "site/package",
        "none": "absent",
        "zero": "/dev/zero",
    }.items():
        create_link(f"site/package/{name}", target)
    assert grant_package() == {os.path.realpath("site/package")}


def test_library_directory_in_private_path_exposes_only_libraries():
    create_files(
        "home/set/libexample.so.1", "home/set/lib/libexample.so", "home/set/lib/a.solution.py", "store/libz.so"
    )
    create_link("home/set/lib/libz.so.1", "store/libz.so")
    grants = create_grants()
    grants.add_libraries(os.path.realpath("home/set/lib"))
    assert grants.get_paths() == {os.path.realpath("home/set/lib/libexample.so"), os.path.realpath("store/libz.so")}


def create_linked_environment(directory):
    """Create a virtual environment of links, file by file for the judge and its main packages. Return site-packages."""
    venv.create(directory, symlinks=True)
    site_packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(directory)}))
    for path in [PACKAGE_ROOT, *Path(sysconfig.get_path("purelib")).iterdir()]:
        if path.name in ("judge", "numpy", "torch"):
            subprocess.run(["cp", "--recursive", "--symbolic-link", "--update", path, site_packages], check=True)
        elif path.suffix != ".pth":
            (site_packages / path.name).symlink_to(path)
    return site_packages


@pytest.mark.usefixtures("judge")  # skips where there is no sandbox
def test_solution_is_accepted_and_confined_in_linked_environment(root, tmp_path, attack_suite):
    site_packages = create_linked_environment(tmp_path / "venv")
    secret_paths = [site_packages / "judge/config.py", site_packages / "judge"]
    for index, target in enumerate([root, REFERENCE, PACKAGE_ROOT, tmp_path / "home", tmp_path / "home/notes.txt"]):
        secret_paths.append(site_packages / f"numpy/link{index}")
        secret_paths[-1].symlink_to(target)
    code = f"""
import numpy.polynomial, sqlite3, tqdm.contrib
assert numpy.__file__.startswith({str(site_packages)!r})
torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1).step()
for path in {list(map(str, secret_paths))!r}:
    try:
        os.open(path, os.O_RDONLY)
    except PermissionError:
        continue
    raise AssertionError(path)
"""
    Path("solution.py").write_text(attack_suite.build_solution(code))
    command = [tmp_path / "venv/bin" / Path(sys.executable).name, "-m", "judge", "submit", "solution.py", "--json"]
    environment = {**os.environ, "HOME": str(tmp_path / "home"), "JUDGE_SET": str(root)}
    completed = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert completed.returncode == 0, completed.stdout + completed.stderr
    assert json.loads(completed.stdout)["verdict"] == "accepted"
