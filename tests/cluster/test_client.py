"""`Cluster` with a real scheduler and worker processes on the loopback interface."""

import json
import shutil
import socket
import subprocess

import psutil
import pytest

from judge.cluster import client as client_module
from judge.cluster.client import Cluster
from judge.cluster.worker import VersionMismatchError
from judge.errors import JudgeError, UsageError
from tests.support.dask_cluster import start_dask_cluster
from tests.support.polling import wait_until
from tests.support.synthetic_submissions import generate_submissions

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")

pytestmark = pytest.mark.usefixtures("judge")  # skips where there is no sandbox
PROBLEM = "composite-layer"
SET_COPY_PATTERN = "*/*/*/judge-set-*"


@pytest.fixture(scope="module")
def dask_cluster():
    """A scheduler with two workers."""
    with start_dask_cluster() as cluster:
        cluster.add_worker()
        cluster.add_worker()
        with distributed.Client(cluster.address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield cluster


def test_private_set_is_sent_to_workers_and_deleted_on_close(dask_cluster, tight_limits_set, attack_suite, tmp_path):
    private_set = shutil.copytree(tight_limits_set, tmp_path / "private")
    (private_set / "problems" / PROBLEM).rename(private_set / "problems/secret-layer")
    (private_set / "reference/composite_layer.py").rename(private_set / "reference/secret_layer.py")
    with Cluster(dask_cluster.address, private_set) as cluster:
        assert cluster.problem_set["secret-layer"].config.defines  # the client caches this before the set is deleted
        shutil.rmtree(private_set)
        results = cluster.map(generate_submissions(3))
        assert [(result.problem, result.verdict, result.sandbox) for result in results] == [
            ("secret-layer", verdict, "native") for verdict in ("accepted", "accepted", "wrong_answer")
        ]
        assert list(dask_cluster.directory.glob(SET_COPY_PATTERN))
        reference_copies = dask_cluster.directory.rglob("secret_layer.py")
        attacks = [attack_suite.build_solution(f"open({str(path)!r})") for path in reference_copies]
        assert {result.error.exception for result in cluster.map(attacks, "secret-layer")} == {"PermissionError"}
    assert list(dask_cluster.directory.rglob("secret_layer.py")) == []
    assert [psutil.Process(worker.pid).children() for worker in dask_cluster.workers] == [[], []]


def test_read_ahead_is_bounded_and_early_exit_deletes_set(dask_cluster, root, monkeypatch):
    monkeypatch.setattr(client_module, "_MAX_PENDING_BYTES", 3_000_000)
    source, consumed_count = generate_submissions(1)[0] + "#" * 900_000, 0

    def generate_sources():
        nonlocal consumed_count
        while True:
            consumed_count += 1
            yield source

    with Cluster(dask_cluster.address, root) as cluster:
        assert next(cluster.map(generate_sources(), PROBLEM)).verdict == "accepted"
        with pytest.raises(UsageError, match="'unknown'"):
            next(cluster.map([source], "unknown"))
    assert consumed_count <= 4
    assert wait_until(lambda: not list(dask_cluster.directory.glob(SET_COPY_PATTERN)))


def test_cluster_grades_match_local_grades_and_resume(dask_cluster, cli, tmp_path):
    (tmp_path / "class").mkdir()
    (tmp_path / "hw.toml").write_text(f"[problems]\n{PROBLEM} = 10")
    sources = generate_submissions(12)

    def grade_class(student_count, output_directory, *options):
        for index, source in enumerate(sources[:student_count]):
            (tmp_path / "class" / f"s{index:02}.py").write_text(source)
        completed = cli("grade", "class", "--assignment", "hw.toml", "--out", output_directory, *options)
        assert completed.returncode == 0, completed.stderr
        return (tmp_path / output_directory / "results.jsonl").read_text().splitlines()

    first_lines = grade_class(6, "remote", "--cluster", dask_cluster.address)
    lines = grade_class(12, "remote", "--cluster", dask_cluster.address)
    grade_class(12, "local")
    assert (len(first_lines), len(lines), lines[:6]) == (6, 12, first_lines)
    assert sum(json.loads(line)["verdict"] == "accepted" for line in lines) == 8
    assert (tmp_path / "remote/grades.csv").read_bytes() == (tmp_path / "local/grades.csv").read_bytes()


def test_results_are_unchanged_when_worker_is_killed(dask_cluster, judge, root):
    sources, seed = generate_submissions(160), 2**127 + 1
    expected, actual = list(judge.map(sources, PROBLEM, seed=seed)), []
    worker = dask_cluster.workers[0]
    with Cluster(dask_cluster.address, root) as cluster, distributed.Client(dask_cluster.address) as client:
        for result in cluster.map(sources, PROBLEM, seed=seed):
            actual.append(result)
            if len(actual) == 20:
                assert [len(tasks) > 0 for tasks in client.processing().values()] == [True, True]
                descendants = psutil.Process(worker.pid).children(recursive=True)
                worker.kill()
        assert len(client.nthreads()) == 1
    assert actual == expected
    assert wait_until(lambda: not any(process.is_running() and process.status() != "zombie" for process in descendants))


def test_missing_workers_version_mismatch_and_lost_scheduler_raise(root, tmp_path):
    init_path = shutil.copytree(root / "judge", tmp_path / "judge") / "__init__.py"
    init_path.write_text(init_path.read_text() + '__version__ = "0.0.1"\n')
    mismatch_pattern = r"worker tcp:.* has layerjudge 0\.0\.1"
    with start_dask_cluster() as local:
        with Cluster(local.address, root, patience=1) as cluster, pytest.raises(JudgeError, match="has no workers"):
            next(cluster.map(["x = 1"], PROBLEM))
        with Cluster(local.address, root) as cluster:
            local.add_worker(PYTHONPATH=str(tmp_path))
            with pytest.raises(VersionMismatchError, match=mismatch_pattern):
                next(cluster.map(["x = 1"], PROBLEM))
            with pytest.raises(VersionMismatchError, match=mismatch_pattern):
                Cluster(local.address, root)
            local.scheduler.kill()
            with pytest.raises(JudgeError, match="Lost the connection"):
                next(cluster.map(["x = 1"], PROBLEM))


def test_documented_tls_setup_requires_certificate(root, cli, tmp_path, monkeypatch):
    page = (root / "docs/deployment.md").read_text()
    script = next(block for block in page.split("```sh\n") if block.startswith("openssl")).partition("```")[0]
    output = subprocess.check_output(["bash", "-ec", f"{script}\nenv"], cwd=tmp_path, text=True)
    variables = dict(line.split("=", 1) for line in output.splitlines() if line.startswith("DASK_"))
    with start_dask_cluster(variables, "tls") as local:
        local.add_worker()
        with dask.config.set({"distributed.comm.timeouts.connect": "1s"}):
            for address in local.address, local.address.replace("tls:", "tcp:"):
                with pytest.raises((JudgeError, UsageError), match="TLS"):
                    Cluster(address, root)
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        (tmp_path / "class").mkdir()
        (tmp_path / "class/a.py").write_text(generate_submissions(1)[0])
        completed = cli("grade", "class", "--problem", PROBLEM, "--out", "out", "--cluster", local.address)
    assert json.loads((tmp_path / "out/results.jsonl").read_text())["verdict"] == "accepted", completed.stderr


def test_unreachable_or_invalid_address_raises(root):
    with socket.socket() as unused_port, dask.config.set({"distributed.comm.timeouts.connect": "0.3s"}):
        unused_port.bind(("127.0.0.1", 0))
        with pytest.raises(JudgeError, match="Cannot connect to a Dask scheduler"):
            Cluster(f"127.0.0.1:{unused_port.getsockname()[1]}", root)
    for address in "", "unknown://x", "tcp://127.0.0.1:port":
        with pytest.raises(UsageError):
            Cluster(address, root)
