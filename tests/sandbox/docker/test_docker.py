"""The Docker back end, on a real engine."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from judge import Judge
from judge.errors import JudgeError, NoSandboxError
from judge.protocol.messages import ResourceLimits
from judge.sandbox.bundle import collect_source_files
from judge.sandbox.docker import image
from judge.sandbox.docker.backend import DockerSandbox
from judge.sandbox.docker.container import CONTAINER_LABEL
from judge.sandbox.factory import open_sandbox
from tests.support.containment import REFERENCE
from tests.support.polling import wait_until

pytest.importorskip("docker")
from tests.support.docker_engine import BASE_IMAGE, NO_LANDLOCK

pytestmark = pytest.mark.timeout(900)  # the first test also starts the engine and imports the base image
CORRECT_SOURCE = REFERENCE.read_text()
PROBLEMS = ("composite-layer", "dense-layer")


def list_sandbox_containers(docker_client):
    return docker_client.api.containers(all=True, filters={"label": CONTAINER_LABEL})


@pytest.fixture(scope="module")
def runner_image(docker_client):
    """Build the image with `judge doctor`, after checking that the back end reports its absence."""
    with DockerSandbox() as sandbox, pytest.raises(NoSandboxError, match="judge doctor --build-image"):
        sandbox.wait_until_ready()
    command = [sys.executable, "-m", "judge", "doctor", "--build-image", "--base", BASE_IMAGE]
    completed = subprocess.run(command, capture_output=True, text=True)
    assert completed.returncode == 0, completed.stdout + completed.stderr
    assert "Step 2/" in completed.stdout
    assert "The docker sandbox works" in completed.stdout


@pytest.fixture(scope="module")
def low_limit_set(root, tmp_path_factory):
    """A problem set of `PROBLEMS` with low time and memory limits."""
    directory = tmp_path_factory.mktemp("set")
    shutil.copytree(root / "reference", directory / "reference")
    for problem in PROBLEMS:
        config_path = shutil.copytree(root / "problems" / problem, directory / "problems" / problem) / "problem.toml"
        config_path.write_text("seconds = 2\nmegabytes = 128\n" + config_path.read_text())
    for shared_module in (root / "problems").glob("*.py"):
        shutil.copy(shared_module, directory / "problems")
    return directory


@pytest.fixture(scope="module")
def native_results(root, low_limit_set, judge):
    """The result of each example submission in the native sandbox, by problem and path."""
    native_judge, results = Judge(low_limit_set, judge.sandbox), {}
    for problem in PROBLEMS:
        paths = sorted((root / "submissions" / problem).glob("*/*.*"))
        results[problem] = dict(zip(paths, native_judge.map(paths, problem, seed=1), strict=True))
    return results


@pytest.fixture(scope="class", params=[True, False], ids=["with Landlock", "without Landlock"])
def has_landlock(request):
    return request.param


@pytest.fixture(scope="class")
def docker_judge(runner_image, low_limit_set, has_landlock):
    sandbox = DockerSandbox(security_options=() if has_landlock else (NO_LANDLOCK,))
    with Judge(low_limit_set, sandbox, jobs=6) as judge:
        sandbox.wait_until_ready()
        yield judge


class TestWithAndWithoutLandlock:
    def test_root_directory_is_unreadable_only_with_landlock(self, docker_judge, attack_suite, has_landlock):
        result = docker_judge.submit(attack_suite.build_solution("os.listdir('/')"), "composite-layer", seed=1)
        assert result.verdict == ("runtime_error" if has_landlock else "accepted")

    def test_attacks_get_expected_verdicts(self, docker_judge, attack_suite):
        programs = attack_suite.programs
        results = docker_judge.map([program.source for program in programs.values()], "composite-layer", seed=1)
        actual = {name: (result.verdict, result.score) for name, result in zip(programs, results, strict=True)}
        assert actual == {name: (program.verdict, 0) for name, program in programs.items()}
        assert not attack_suite.find_affected_targets()

    @pytest.mark.parametrize("problem", PROBLEMS)
    def test_example_results_match_native_back_end(self, docker_judge, native_results, problem):
        expected_results = native_results[problem]
        assert len(expected_results) > 15
        actual_results = docker_judge.map(expected_results, problem, seed=1)
        for (path, expected), actual in zip(expected_results.items(), actual_results, strict=True):
            # One submission uses a random bias, so the values in its examples differ between runs.
            assert replace(actual, examples=()) == replace(expected, examples=(), sandbox="docker"), path
            assert actual.verdict == path.parent.name

    def test_runner_cannot_read_other_processes_or_create_files(self, docker_judge, attack_suite):
        code = """
def can_open(path, flags):
    with __import__('contextlib').suppress(OSError):
        os.close(os.open(path, flags))
        return True
pids = [pid for pid in range(1, os.getpid() + 50) if pid != os.getpid() and os.path.exists(f'/proc/{pid}')]
assert len(pids) >= 3, pids  # the relay, the zygote and another runner
secrets = [f'/proc/{pid}/{name}' for pid in pids for name in ('mem', 'environ', 'maps', 'fd', 'fd/0', 'fd/1', 'fd/2')]
assert not (opened := [path for path in secrets if can_open(path, os.O_RDONLY)]), opened
directories = '/tmp', '/var/tmp', '/dev', '/dev/shm', '/dev/mqueue', '/opt/layerjudge'
assert not (opened := [path for path in directories if can_open(f'{path}/file', os.O_WRONLY | os.O_CREAT)]), opened
"""
        sources = [attack_suite.build_solution("time.sleep(0.7)"), attack_suite.build_solution(code)]
        results = docker_judge.map(sources, seed=1)
        assert [(result.verdict, result.error) for result in results] == [("accepted", None)] * 2

    def test_null_device_tqdm_and_optimizer_work(self, docker_judge, attack_suite):
        code = """
import fractions, pathlib, tqdm.auto, tqdm.notebook
print('discarded', file=open(os.devnull, 'w'))
pathlib.Path(os.devnull).write_text('discarded')
os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
assert [list(module.trange(2)) for module in (tqdm, tqdm.auto, tqdm.notebook)] == [[0, 1]] * 3
torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1).step()
"""
        result = docker_judge.submit(attack_suite.build_solution(code), "composite-layer", seed=1)
        assert (result.verdict, result.error) == ("accepted", None), result.message


def list_judge_files(docker_client, container_id):
    with tempfile.TemporaryFile() as archive:
        archive.writelines(docker_client.api.get_archive(container_id, "/opt/layerjudge/judge")[0])
        archive.seek(0)
        with tarfile.open(fileobj=archive) as tar:
            return {entry.name for entry in tar if entry.isfile() and not entry.name.endswith(".pyc")}


@pytest.mark.usefixtures("runner_image")
def test_container_is_restricted_and_replaced_after_kill(docker_client, root, attack_suite):
    assert wait_until(lambda: not list_sandbox_containers(docker_client))
    with Judge(root, "docker") as judge, ThreadPoolExecutor() as executor:
        assert judge.submit(CORRECT_SOURCE, seed=1).verdict == "accepted"
        (container_id,) = (container["Id"] for container in list_sandbox_containers(docker_client))
        details = docker_client.api.inspect_container(container_id)
        host = details["HostConfig"]
        assert (host["NetworkMode"], host["ReadonlyRootfs"], host["CapDrop"]) == ("none", True, ["ALL"])
        assert host["Memory"] > 0
        assert host["PidsLimit"] > 0
        assert details["Mounts"] == []
        assert {uid for uid, _ in docker_client.api.top(container_id, "-o uid,pid")["Processes"]} == {"65534"}
        assert list_judge_files(docker_client, container_id) == collect_source_files("sandbox").keys()

        with pytest.raises(JudgeError, match=r"no_such_package.*--build-image"):
            judge.sandbox.start_runner(("no_such_package",), ResourceLimits())

        future = executor.submit(judge.submit, attack_suite.build_solution("time.sleep(1.5)"), seed=1)
        with pytest.raises(TimeoutError):
            future.result(0.3)
        docker_client.api.kill(container_id)
        assert future.result().verdict == "accepted"
    assert wait_until(lambda: not list_sandbox_containers(docker_client))


@pytest.mark.usefixtures("runner_image")
def test_container_is_removed_after_sigkill_of_judge(docker_client, attack_suite, tmp_path):
    (tmp_path / "sleeps.py").write_text(attack_suite.programs["sleeps"].source)
    command = [sys.executable, "-m", "judge", "submit", "sleeps.py", "--sandbox", "docker"]

    def has_started_runners():
        running = [container for container in list_sandbox_containers(docker_client) if container["State"] == "running"]
        return running and len(docker_client.api.top(running[0]["Id"])["Processes"]) >= 4

    assert wait_until(lambda: not list_sandbox_containers(docker_client))
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        assert wait_until(has_started_runners)
        process.kill()
    assert wait_until(lambda: not list_sandbox_containers(docker_client))


@pytest.mark.usefixtures("runner_image")
def test_docker_is_default_without_linux_and_closes_without_warnings():
    script = """
import json, sys, judge, judge.sandbox.factory
judge.sandbox.factory.find_missing_native_requirement = lambda: "Linux"
sys.modules.update(dict.fromkeys(["landlockpy", "pyseccomp", "judge.sandbox.linux.backend"]))
print(json.dumps(judge.submit(sys.stdin.read()).to_dict()))
"""
    completed = subprocess.run([sys.executable, "-c", script], input=CORRECT_SOURCE, capture_output=True, text=True)
    assert completed.stderr == ""
    record = json.loads(completed.stdout)
    assert (record["verdict"], record["sandbox"]) == ("accepted", "docker")


@pytest.mark.usefixtures("runner_image")
def test_image_of_another_version_is_not_used(monkeypatch):
    monkeypatch.setattr("judge.sandbox.factory.find_missing_native_requirement", lambda: "Landlock")
    monkeypatch.setattr(image, "__version__", "0.0.1")
    monkeypatch.setattr(image, "get_image_tag", image.get_image_tag.__wrapped__)
    with open_sandbox() as sandbox:
        assert sandbox.name == "native"


@pytest.mark.usefixtures("docker_client")
def test_failed_build_reports_its_cause():
    progress = []
    with pytest.raises(JudgeError, match=f"could not be built on {BASE_IMAGE}"):
        for line in image.build_image(BASE_IMAGE, ["pytest"]):  # the base image has neither pytest nor pip
            progress.append(line)
    assert "No module named pip" in "".join(progress)


def test_unreachable_engine_gets_advice(cli, tmp_path):
    completed = cli("doctor", "--sandbox", "docker", env={**os.environ, "DOCKER_HOST": f"unix://{tmp_path}/absent"})
    assert completed.returncode == 1
    assert "Start Docker Desktop" in completed.stdout


def test_socket_permission_error_gets_advice(monkeypatch):
    with tempfile.TemporaryDirectory() as directory, socket.create_server(f"{directory}/sock", family=socket.AF_UNIX):
        os.chmod(f"{directory}/sock", 0)
        monkeypatch.setenv("DOCKER_HOST", f"unix://{directory}/sock")
        original_uid = os.geteuid()
        os.seteuid(original_uid or 65534)  # file modes do not apply to root
        try:
            with pytest.raises(NoSandboxError, match="Join the group `docker`"), image.connect_engine():
                pass
        finally:
            os.seteuid(original_uid)
