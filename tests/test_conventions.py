"""Checks of the repository's conventions that no linter covers."""

import ast
import sys
import tomllib
from collections import defaultdict
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def iterate_nodes(directory):
    """Yield `(path, node)` for every syntax node of the modules under `directory`, except fixtures."""
    for path in sorted(directory.rglob("*.py")):
        if "fixtures" not in path.relative_to(directory).parts:
            yield from ((path, node) for node in ast.walk(ast.parse(path.read_bytes())))


def collect_imported_packages(directory):
    names = set()
    for _, node in iterate_nodes(directory):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names.add(node.module)
    return {name.partition(".")[0] for name in names}


@pytest.fixture(scope="module")
def pyproject(root):
    return tomllib.loads((root / "pyproject.toml").read_text())


@pytest.fixture(scope="module")
def runtime_requirements(pyproject):
    lists = pyproject["project"]["dependencies"], *pyproject["project"]["optional-dependencies"].values()
    return [Requirement(line) for lines in lists for line in lines]


def test_no_class_name_is_defined_twice(root):
    paths_by_name = defaultdict(list)
    for path, node in iterate_nodes(root / "judge"):
        if isinstance(node, ast.ClassDef) and node.name not in ("Media", "Meta", "Migration"):  # Django requires these
            paths_by_name[node.name].append(str(path.relative_to(root)))
    assert "Judge" in paths_by_name
    assert {name: paths for name, paths in paths_by_name.items() if len(paths) > 1} == {}


def test_tests_do_not_import_benchmarks(root):
    assert "benchmarks" not in collect_imported_packages(root / "tests")


def test_every_imported_package_is_declared(root, runtime_requirements):
    declared = {canonicalize_name(requirement.name) for requirement in runtime_requirements}
    declared.add("pytest")  # only pytest itself imports judge.authoring.testing
    distributions = packages_distributions()
    packages = collect_imported_packages(root / "judge") - {"judge", *sys.stdlib_module_names}
    undeclared = {
        name for name in packages if declared.isdisjoint(map(canonicalize_name, distributions.get(name, [name])))
    }
    assert undeclared == set()


def test_every_requirement_is_pinned_within_its_bounds(root, pyproject, runtime_requirements):
    lines = [line for line in (root / "constraints.txt").read_text().splitlines() if not line.startswith("#")]
    pins = {canonicalize_name(name): version for name, version in (line.split("==") for line in lines)}
    group_lines = [line for lines in pyproject["dependency-groups"].values() for line in lines if isinstance(line, str)]
    for requirement in *runtime_requirements, *map(Requirement, group_lines):
        if requirement.name != "torch":  # scripts/setup pins it
            assert pins[canonicalize_name(requirement.name)] in requirement.specifier, requirement
