import re

import pytest

from judge.errors import JudgeError
from judge.sandbox import bundle
from judge.sandbox.bundle import collect_source_files, pin_requirements


def list_subpackages(files):
    return {name.split("/")[1].removesuffix(".py") for name in files}


def test_sandbox_bundle_has_only_lower_layers():
    expected = {"__init__", "config", "errors", "util", "protocol", "execution", "runner", "sandbox"}
    assert list_subpackages(collect_source_files("sandbox")) == expected


def test_course_bundle_has_engine_but_no_interface():
    subpackages = list_subpackages(collect_source_files("course"))
    assert subpackages >= {"course", "engine", "problem", "runner", "sandbox"}
    assert not subpackages & {"builtin", "cli", "notebook", "server"}


def test_new_subpackages_are_found_through_every_import_form(tmp_path, monkeypatch):
    sources = {
        "__init__.py": "import judge.unrelated",
        "top/nested/module.py": "lazy from judge.first.inner import name\ndef load():\n    import judge.second",
        "first/inner.py": "from judge import third, __version__",
        "first/template.html": "",
        "second.py": "import judge.top",
        "third/__init__.py": "",
    }
    for name, text in {**sources, "unrelated/__init__.py": "", "top/__pycache__/module.pyc": ""}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(bundle, "PACKAGE_ROOT", tmp_path)
    assert collect_source_files("top") == {f"judge/{name}": text.encode() for name, text in sources.items()}


@pytest.mark.slow
def test_requirements_pin_runner_packages_and_extra_modules():
    requirements = pin_requirements(["yaml.parser", "json"])
    names = [re.fullmatch(r"([\w-]+)==[^+]+", line)[1].lower() for line in requirements]
    assert sorted(names) == ["msgspec", "numpy", "pyyaml", "torch", "tqdm"]
    with pytest.raises(JudgeError, match="no_such_package"):
        pin_requirements(["no_such_package"])
