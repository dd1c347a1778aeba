import subprocess
import sys

import judge
from judge.sandbox.launcher import InterpreterProcess


def run_main(directory, monkeypatch, body):
    """Run `body` as the main function of a new interpreter, and return the last line of its stderr."""
    (directory / "entry_point.py").write_text(f"import os, sys\ndef main(): {body}")
    monkeypatch.setattr(sys, "path", [*sys.path, str(directory)])
    process = InterpreterProcess("entry_point", stdin=subprocess.DEVNULL)
    process.close()
    return process.read_stderr()


def test_child_imports_same_copy_of_judge_as_parent(tmp_path, monkeypatch):
    package = tmp_path / "checkout/judge"
    package.mkdir(parents=True)
    (package / "__init__.py").touch()
    monkeypatch.setattr(judge, "__path__", [str(package)])
    assert run_main(tmp_path, monkeypatch, "import judge; sys.exit(judge.__path__[0])") == str(package)


def test_child_inherits_no_environment_variable(tmp_path, monkeypatch):
    monkeypatch.setenv("SECRET", "value")
    assert run_main(tmp_path, monkeypatch, "sys.exit(os.environ.get('SECRET', 'unset'))") == "unset"


def test_large_stderr_output_does_not_block_child(tmp_path, monkeypatch):
    assert run_main(tmp_path, monkeypatch, "os.write(2, b'x' * 2**20)") == "x" * 500
