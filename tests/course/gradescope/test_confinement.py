import stat
import sys

import pytest

from judge.course.gradescope import confinement


@pytest.mark.usefixtures("judge")  # skips where there is no sandbox
def test_temporary_directory_is_made_private_except_for_python(tmp_path, monkeypatch):
    temporary_directory, root = tmp_path / "tmp", tmp_path / "autograder"
    for directory in root, temporary_directory / "build/venv", temporary_directory / "unpacked":
        directory.mkdir(parents=True)
    for name in "autograder.zip", "build/copy.zip":
        (temporary_directory / name).touch()
    (temporary_directory / "link").symlink_to(temporary_directory / "build/venv")
    paths = [root, *temporary_directory.rglob("*")]
    for path in paths:
        path.chmod(0o755)
    monkeypatch.setattr(sys, "prefix", str(temporary_directory / "build/venv"))
    monkeypatch.setattr(confinement, "_TEMPORARY_DIRECTORIES", [temporary_directory])
    monkeypatch.setattr(confinement, "get_landlock_abi", lambda: 0)
    with confinement.open_gradescope_sandbox(root):
        assert {path.name for path in paths if path.stat().st_mode & stat.S_IRWXO} == {"build", "venv", "link"}
    assert {stat.S_IMODE(path.stat().st_mode) for path in paths} == {0o755}
