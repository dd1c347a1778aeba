"""Fixtures that every test directory shares, and the assignment of tests to tiers and workers."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from judge import Judge
from judge.authoring.scaffold import create_problem
from judge.errors import NoSandboxError
from tests.support.containment import AttackSuite

os.environ.setdefault("OMP_NUM_THREADS", "1")  # as the `judge` command does
sys.modules["triton"] = None  # with a CUDA build, torch.optim imports it, and it prints leak warnings at exit

pytest_plugins = ["tests.support.docker_fixtures"]

ROOT = Path(__file__).parents[1]
SLOW_FIXTURES = {"cli", "judge", "skip_or_fail"}  # these start processes, or require an external program


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the fast tier, and assign each test to an xdist group, which runs on one worker.

    A file is one group, so that it sets up its fixtures once. All Docker tests share a group and so one engine. The
    catalogue's tests have no group, so that they balance the load.
    """
    for item in items:
        if SLOW_FIXTURES.isdisjoint(item.fixturenames) and not item.get_closest_marker("slow"):
            item.add_marker(pytest.mark.fast)
    docker_paths = {item.path for item in items if "docker_address" in item.fixturenames}
    for item in items:
        if item.path.name != "test_catalogue.py":
            group_name = "docker" if item.path in docker_paths else f"{item.path.parent.name}-{item.path.stem}"
            item.add_marker(pytest.mark.xdist_group(group_name))


@pytest.fixture(scope="session")
def root():
    """Return the root of the repository."""
    return ROOT


@pytest.fixture(scope="session")
def skip_or_fail():
    """Return the function to call, with a reason, when a required program is unavailable: skip locally, fail in CI."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def judge(skip_or_fail):
    """Yield one shared judge of the built-in set, with the native sandbox."""
    try:
        with Judge(ROOT, "native") as shared_judge:
            shared_judge.sandbox.wait_until_ready()
            yield shared_judge
    except NoSandboxError as error:
        skip_or_fail(str(error))


@pytest.fixture(autouse=True)
def isolated_environment(tmp_path, monkeypatch):
    """Isolate each test from the user's data directory, problem set and token."""
    monkeypatch.setenv("JUDGE_HOME", str(tmp_path / "judge-home"))
    for name in "JUDGE_SET", "JUDGE_TOKEN":
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def cli(tmp_path):
    """Return a function that runs the installed `judge` command in `tmp_path`, and fails on a traceback."""

    def run_command(*arguments, **options):
        options = {"cwd": tmp_path, "stdin": subprocess.DEVNULL, "timeout": 300, **options}
        command = [str(Path(sys.executable).with_name("judge")), *map(str, arguments)]
        process = subprocess.run(command, capture_output=True, text=True, **options)
        assert "Traceback (most recent call last)" not in process.stderr, process.stderr
        return process

    return run_command


@pytest.fixture
def attack_suite():
    """Yield the attack programs of tests/support/containment.py, with their targets."""
    with contextlib.ExitStack() as stack:
        yield AttackSuite(stack)


@pytest.fixture(scope="session")
def tight_limits_set(tmp_path_factory):
    """Return the root of a set that has only composite-layer, limited to one second and 256 MB."""
    set_root = tmp_path_factory.mktemp("set")
    create_problem(set_root, "composite-layer", "composite-layer")
    config_path = set_root / "problems/composite-layer/problem.toml"
    config_path.write_text("seconds = 1\nmegabytes = 256\n" + config_path.read_text())
    return set_root
