import json
import os
import pty
import subprocess
import sys

import pytest

import judge as api

CORRECT_SOURCE = """import torch
import torch.nn.functional as F

def composite_layer(x, bn_gamma, bn_beta, bn_mean, bn_var, conv_weight, eps=1e-5):
    x = (x.movedim(1, 3) - bn_mean) / torch.sqrt(bn_var + eps) * bn_gamma + bn_beta
    x = F.conv2d(F.relu(x.movedim(3, 1)), conv_weight, padding=1)
    return x
"""
MISSING_EPSILON_SOURCE = CORRECT_SOURCE.replace(" + eps", "")

# A seccomp filter makes Landlock's system call fail with ENOSYS, as it does on an old kernel.
NO_LANDLOCK_SCRIPT = """
import errno, pyseccomp
syscall_filter = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
syscall_filter.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
syscall_filter.load()
from judge.cli.main import main
main()
"""

pytestmark = pytest.mark.usefixtures("shared_judge")


def run_without_landlock(*arguments, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT):
    command = [sys.executable, "-c", NO_LANDLOCK_SCRIPT, *map(str, arguments)]
    environment = os.environ | {"DOCKER_HOST": "unix:///dev/null"}
    return subprocess.run(command, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr, text=True, env=environment)


def test_installed_command_prints_the_record_and_ignores_local_modules(cli, tmp_path):
    (tmp_path / "mine.py").write_text(MISSING_EPSILON_SOURCE)
    (tmp_path / "click.py").write_text("raise SystemExit('imported from the working directory')")
    completed = cli("submit", "mine.py", "--json", "--seed", 7)
    expected_fields = {
        "format": 1,
        "problem": "composite-layer",
        "verdict": "wrong_answer",
        "score": 0.8,
        "pitfalls": ["missing-epsilon"],
        "sandbox": "native",
    }
    assert completed.returncode == 1
    assert json.loads(completed.stdout).items() >= expected_fields.items()


@pytest.mark.parametrize("command", ["run", "submit"])
def test_accepted_file_exits_with_zero(invoke, tmp_path, command):
    (tmp_path / "mine.py").write_text(CORRECT_SOURCE)
    (tmp_path / "torch.py").write_text("raise SystemExit('imported instead of torch')")
    assert invoke(command, "mine.py").exit_code == 0


@pytest.mark.parametrize(
    ("write_file", "expected_phrase"),
    [
        pytest.param(lambda path: None, "No such file", id="missing"),
        pytest.param(lambda path: path.mkdir(), "is a directory", id="directory"),
        pytest.param(lambda path: path.touch(), "no code", id="empty"),
        pytest.param(
            lambda path: path.write_bytes(b"%PDF-1.7\n\xe2\xe3\xcf\xd3\n1 0 obj"), "not Python source", id="PDF"
        ),
        pytest.param(lambda path: path.write_text('{"cells": [{"cell_type": "co'), "damaged notebook", id="truncated"),
        pytest.param(
            lambda path: path.write_text(CORRECT_SOURCE.replace("return x", "return x +")), "line 7:", id="syntax"
        ),
        pytest.param(
            lambda path: path.write_text(CORRECT_SOURCE.replace("composite_layer", "composit_layer")),
            "composite_layer",
            id="misspelled",
        ),
        pytest.param(lambda path: path.write_text("x = 1\n" * 9_000_000), "too large", id="oversized"),
    ],
)
@pytest.mark.parametrize("options", [[], ["--problem", "composite-layer"]], ids=["detected", "named"])
def test_unusable_file_gets_one_message(invoke, tmp_path, write_file, expected_phrase, options):
    write_file(tmp_path / "mine.py")
    completed = invoke("submit", "mine.py", *options)
    assert completed.exit_code in (1, 2)
    assert " ".join(completed.output.split()).count(expected_phrase) == 1


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_submission_cannot_send_escape_codes_to_the_terminal(invoke, tmp_path, options):
    statement = r"print('\x1b]0;title\x07 \x9b2J [bold]'); raise ValueError('\x1b[2J') # " + "\x1b[2J"
    (tmp_path / "\x1b[2J.py").write_text(CORRECT_SOURCE.replace("return x", statement))
    output = invoke("run", "\x1b[2J.py", *options).stdout
    assert "0;title" in output
    assert "[bold]" in output
    assert not set(output) & set("\x1b\x07\x9b")


def test_without_a_sandbox_consent_is_requested_once_and_never_covers_grading(tmp_path):
    path = tmp_path / "class/mine.py"
    path.parent.mkdir()
    path.write_text(CORRECT_SOURCE)
    rejected_run = run_without_landlock("submit", path)
    assert (rejected_run.returncode, "--sandbox none" in rejected_run.stdout) == (3, True)

    controller_fd, terminal_fd = pty.openpty()
    os.write(controller_fd, b"y\n")
    prompted_run = run_without_landlock("submit", path, stdin=terminal_fd, stderr=terminal_fd)
    os.close(controller_fd)
    os.close(terminal_fd)
    assert (prompted_run.returncode, "sandbox: none" in prompted_run.stdout) == (0, True)
    assert json.loads(run_without_landlock("submit", path, "--json").stdout)["sandbox"] == "none"

    grade_run = run_without_landlock("grade", path.parent, "--problem", "composite-layer", "--out", tmp_path / "out")
    assert grade_run.returncode == 3
    assert not (tmp_path / "out/grades.csv").exists()


def test_doctor_reports_the_self_test_or_the_missing_requirement(cli):
    completed = cli("doctor")
    assert (completed.returncode, "start a process" in completed.stdout) == (0, True)
    assert "Landlock" in run_without_landlock("doctor").stdout


def test_python_api_result_survives_a_json_round_trip():
    result = api.submit(MISSING_EPSILON_SOURCE, "composite-layer")
    assert (result.verdict, result.pitfalls) == ("wrong_answer", ["missing-epsilon"])
    assert api.Result.from_dict(json.loads(json.dumps(result.to_dict()))) == result
