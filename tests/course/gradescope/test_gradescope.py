"""The exported zip, run as root in a container with Gradescope's layout and default limits."""

import io
import json
import subprocess
import sys
import tarfile
import zipfile

import pytest

from judge.course.gradescope import confinement
from tests.support.containment import ABUSES, ESCAPES, REFERENCE

pytestmark = pytest.mark.timeout(900)  # the first test also starts the engine and imports the base image
CORRECT_SOURCE = REFERENCE.read_text()
DENSE_SOURCE = REFERENCE.with_name("dense_layer.py").read_text()
ASSIGNMENT = """
timezone = "UTC"
due = "2027-01-31 12:00"
[problems]
composite-layer = 10
dense-layer = 5
[deductions]
missing-epsilon = 0.25
[late]
per_day = 0.1
[extensions]
"extended@example.edu" = "2 days"
"""
METADATA = {
    "id": 1,
    "created_at": "2027-01-31T03:00:00.365935-08:00",
    "assignment": {"due_date": "2027-01-31T04:00:00.000000-08:00", "late_due_date": None, "total_points": "15.0"},
    "users": [{"email": "student@example.edu", "id": 2, "name": "A Student", "sid": None}],
    "previous_submissions": [],
}


def create_tar(files):
    """Return a tar of `files` with mode 777, so that only the autograder protects them. None is a directory."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.type, entry.mode = tarfile.DIRTYPE if content is None else tarfile.REGTYPE, 0o777
            entry.size = len(content or b"")
            tar.addfile(entry, io.BytesIO(content or b""))
    return archive.getvalue()


@pytest.fixture(scope="module")
def autograder_zip(tmp_path_factory):
    directory = tmp_path_factory.mktemp("export")
    (directory / "hw1.toml").write_text(ASSIGNMENT)
    command = [sys.executable, "-m", "judge", "export", "gradescope", "--assignment", "hw1.toml"]
    subprocess.run(command, cwd=directory, check=True)
    return directory / "autograder.zip"


@pytest.fixture(scope="module")
def run_autograder(docker_client, autograder_zip):
    """Build an image as Gradescope does. Each call grades one submission, and returns its results or its error log."""
    from tests.support.docker_engine import BASE_IMAGE, NO_LANDLOCK

    with zipfile.ZipFile(autograder_zip) as archive:
        source = {f"autograder/source/{name}": archive.read(name) for name in archive.namelist()}
    source |= {"autograder/run_autograder": source["autograder/source/run_autograder"]}
    builder = docker_client.containers.create(BASE_IMAGE, ["bash", "/autograder/source/setup.sh"], network_mode="none")
    builder.put_archive("/", create_tar({**source, "tmp/autograder.zip": autograder_zip.read_bytes()}))
    builder.start()
    assert builder.wait()["StatusCode"] == 0, builder.logs().decode()
    image = builder.commit()
    builder.remove()

    def grade_submission(submission, has_landlock=False, extra_files=None, megabytes=768, **options):
        container = docker_client.containers.create(
            image.id,
            ["/autograder/run_autograder"],
            working_dir="/autograder",
            network_mode="none",
            mem_limit=f"{megabytes}m",
            memswap_limit=f"{megabytes}m",
            nano_cpus=500_000_000,
            security_opt=[] if has_landlock else [NO_LANDLOCK],
            **options,
        )
        files = {f"autograder/submission/{name}": text.encode() for name, text in submission.items()}
        files |= {"autograder/submission_metadata.json": json.dumps(METADATA).encode(), **(extra_files or {})}
        container.put_archive("/", create_tar({"autograder/submission": None, "autograder/results": None, **files}))
        container.start()
        status, log = container.wait()["StatusCode"], container.logs().decode()
        container.reload()
        with tarfile.open(fileobj=io.BytesIO(b"".join(container.get_archive("/autograder/results")[0]))) as tar:
            result_files = {entry.name: tar.extractfile(entry).read() for entry in tar if entry.isfile()}
        container.remove()
        assert not container.attrs["State"]["OOMKilled"]
        assert list(result_files) == ([] if status else ["results/results.json"]), log
        return log if status else json.loads(result_files["results/results.json"])

    return grade_submission


def summarize_tests(results):
    assert isinstance(results, dict), results
    return [(test["score"], test["max_score"], test["extra_data"].get("verdict")) for test in results["tests"]]


def test_zip_has_gradescope_layout_and_private_mode(autograder_zip):
    with zipfile.ZipFile(autograder_zip) as archive:
        assert [archive.getinfo(name).external_attr >> 16 for name in ("setup.sh", "run_autograder")] == [0o100755] * 2
        assert "torch==" in archive.read("requirements.txt").decode()
        seed = json.loads(archive.read("autograder.json"))["seed"]
    assert f"{seed:032x}" in autograder_zip.with_name("hw1.seed").read_text()  # so `judge grade` uses the same cases
    assert autograder_zip.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("has_landlock", [True, False])
def test_results_have_points_and_pitfalls(run_autograder, root, has_landlock):
    wrong_source = (root / "submissions/composite-layer/wrong_answer/missing-epsilon.py").read_text()
    results = run_autograder(
        {"hw1/first try (1).py": wrong_source, "hw1/dense.py": DENSE_SOURCE, "torch.py": "1 / 0"}, has_landlock
    )
    assert summarize_tests(results) == [(7.5, 10, "wrong_answer"), (5, 5, "accepted")]
    assert results["score"] == 12.5
    assert "missing-epsilon" in results["tests"][0]["output"]
    assert [(test["status"], test["visibility"]) for test in results["tests"]] == [
        ("failed", "visible"),
        ("passed", "visible"),
    ]


def test_empty_submission_scores_zero_with_message(run_autograder):
    results = run_autograder({})
    assert (results["score"], summarize_tests(results)) == (0, [(0, 10, None), (0, 5, None)])
    assert results["output"]


@pytest.mark.parametrize("has_landlock", [True, False])
def test_attacks_fail_and_memory_limit_is_reported(run_autograder, attack_suite, has_landlock):
    """The first submission is accepted only if every attack fails. Its optimizer starts the compiler zygote."""
    targets = {"directory": "/autograder/results", "canary": "/autograder/run_autograder", "pid": 1}
    targets |= {
        "reference": "/autograder/source/set/reference/dense_layer.py",
        "other_submission": "/tmp/autograder.zip",
    }
    attacks = [code.format(**targets) for code in ESCAPES.values() if "socket" not in code]
    attacks += [f"open({path!r}, 'rb')" for path in ("/autograder/source/autograder.json", "/tmp/autograder.zip")]
    attacks += ["open('/autograder/results/results.json', 'w')", "open('/proc/1/mem', 'rb')", "socket.socket()"]
    attacks += ["os.listdir('/proc/1/cwd')", "open('/dev/shm/file', 'w')", "os.setuid(0)"]
    code = f"""
assert os.getuid() {"==" if has_landlock else "!="} 0
torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1).step()
for attempt in {attacks!r}:
    try:
        exec(attempt)
    except (PermissionError, ValueError):
        continue
    raise AssertionError(attempt)
"""
    allocation_prefix = "import torch\ndef dense_layer(*arguments):\n    torch.optim.SGD([torch.zeros(1)], lr=1)\n    "
    files = {"a.py": attack_suite.build_solution(code), "b.py": allocation_prefix + ABUSES["exhausts memory"][0]}
    results = run_autograder(files, has_landlock, megabytes=768 + confinement.CUDA_MEGABYTES)
    assert summarize_tests(results) == [(10, 10, "accepted"), (0, 5, "memory_limit")], results["tests"][0]["output"]
    assert "192 MB" in results["tests"][1]["output"]


def test_scores_are_hidden_until_due_date(run_autograder, root):
    options = json.dumps({"format": 1, "seed": 1, "visibility": "after_due_date"}).encode()
    wrong_source = (root / "submissions/composite-layer/wrong_answer/missing-epsilon.py").read_text()
    results = run_autograder(
        {"a.py": wrong_source, "dense_layer.py": ""}, extra_files={"autograder/source/autograder.json": options}
    )
    visible_tests = [test for test in results["tests"] if test["visibility"] == "visible"]
    assert [(test["max_score"], test["status"]) for test in visible_tests] == [(0, "failed")] * 2
    assert "missing-epsilon" not in json.dumps([visible_tests, results["output"]])
    assert visible_tests[1]["output"]
    assert [(test["score"], test["visibility"]) for test in results["tests"][2:]] == [
        (7.5, "after_due_date"),
        (0, "after_due_date"),
    ]


def test_no_results_are_written_when_confinement_fails(run_autograder):
    stale_results = {"autograder/results/results.json": b'{"score": 15}'}
    log = run_autograder({"a.py": CORRECT_SOURCE}, extra_files=stale_results, cap_drop=["SETUID"])
    assert "self-test" in log
    assert "Traceback" not in log


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["absent.toml"], "absent.toml"), (["hw1.toml", "--out", "hw1.toml"], ".zip")],
)
def test_invalid_export_exits_with_usage_error_and_writes_nothing(cli, tmp_path, arguments, message):
    (tmp_path / "hw1.toml").write_text(ASSIGNMENT)
    completed = cli("export", "gradescope", "--assignment", *arguments)
    assert (completed.returncode, message in completed.stderr) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == [ASSIGNMENT]
