"""Start-up errors, and recovery when a runner or a zygote is killed."""

import contextlib
import logging
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait

import psutil
import pytest

from judge import Judge
from judge.errors import JudgeError, NoSandboxError
from judge.protocol.messages import ResourceLimits
from judge.sandbox import launcher
from judge.sandbox.base import TerminationReason
from judge.sandbox.linux.backend import NativeSandbox
from judge.sandbox.linux.zygote_client import ZygoteClient
from tests.support.containment import REFERENCE
from tests.support.polling import wait_until

pytestmark = pytest.mark.usefixtures("judge")  # skips where there is no sandbox
CORRECT_SOURCE = REFERENCE.read_text()


@pytest.fixture(scope="module")
def shared_judge(root):
    with Judge(root, "native") as judge:
        yield judge


@pytest.fixture
def killable_judge(shared_judge):
    """A warm judge whose processes a test may kill."""
    assert shared_judge.submit(CORRECT_SOURCE, seed=1).verdict == "accepted"
    return shared_judge


def has_exited(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_missing_landlock_raises_no_sandbox_error(root):
    with Judge(root, NativeSandbox(max_landlock_abi=0)) as judge, pytest.raises(NoSandboxError, match="Landlock"):
        judge.submit(CORRECT_SOURCE)


@pytest.mark.parametrize("has_exited_first", [False, True])
@pytest.mark.parametrize(
    ("code", "expected_text"),
    [("sys.modules['pyseccomp'] = None", "pyseccomp"), ("import os; os.write(2, b'bad ELF'); os._exit(9)", "bad ELF")],
)
def test_zygote_stderr_is_reported_and_logged(monkeypatch, caplog, code, expected_text, has_exited_first):
    monkeypatch.setattr(launcher, "_BOOTSTRAP", f"import sys; {code}\n{launcher._BOOTSTRAP}")
    with caplog.at_level(logging.DEBUG, "judge"), NativeSandbox() as sandbox:
        if has_exited_first:
            sandbox.process.wait()
        with pytest.raises(NoSandboxError, match=expected_text):
            sandbox.start_runner((), ResourceLimits())
    assert expected_text in caplog.text


def test_confinement_error_is_reported(monkeypatch):
    monkeypatch.setattr(launcher, "_BOOTSTRAP", f"import resource; del resource.RLIMIT_FSIZE\n{launcher._BOOTSTRAP}")
    with NativeSandbox() as sandbox, pytest.raises(NoSandboxError, match="RLIMIT_FSIZE"):
        sandbox.wait_until_ready()


def test_missing_package_is_judge_error_and_leaves_sandbox_usable(killable_judge):
    with pytest.raises(JudgeError, match="no_such_package") as raised:
        killable_judge.sandbox.start_runner(("no_such_package",), ResourceLimits())
    assert not isinstance(raised.value, NoSandboxError)
    assert killable_judge.submit(CORRECT_SOURCE, seed=1).verdict == "accepted"


@pytest.mark.parametrize("target", ["runners", "zygote"])
def test_externally_killed_runner_is_retried(killable_judge, attack_suite, target):
    zygote = psutil.Process(killable_judge.sandbox.process.pid)
    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(killable_judge.submit, attack_suite.build_solution("time.sleep(1)"), seed=1)
        time.sleep(0.3)
        processes = zygote.children() if target == "runners" else [zygote]
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
    assert processes
    assert future.result().verdict == "accepted"


@pytest.mark.parametrize(("waits_for_other_verdict", "verdict"), [(True, "accepted"), (False, "judge_error")])
def test_repeatedly_killed_submission_is_retried_exclusively(
    killable_judge, attack_suite, waits_for_other_verdict, verdict
):
    """An exclusive retry blocks the other submission, and with it the next kill."""
    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(killable_judge.submit, attack_suite.build_solution("time.sleep(2)"), seed=1)
        while not future.done():
            if waits_for_other_verdict:
                assert killable_judge.submit(CORRECT_SOURCE, seed=1).verdict == "accepted"
            for runner in psutil.Process(killable_judge.sandbox.process.pid).children():
                with contextlib.suppress(psutil.NoSuchProcess):
                    runner.kill()
            time.sleep(0.05)
    assert future.result().verdict == verdict


def test_each_zygote_death_uses_one_retry(killable_judge, attack_suite):
    source, sandbox = attack_suite.build_solution("time.sleep(1)"), killable_judge.sandbox
    with ThreadPoolExecutor(8) as executor:
        futures = [executor.submit(killable_judge.submit, source, seed=1) for _ in range(8)]
        for _ in range(3):
            time.sleep(0.3)
            zygote = sandbox.process
            zygote.kill()
            assert wait_until(lambda killed_zygote=zygote: sandbox.process is not killed_zygote)
    assert [future.result().verdict for future in futures] == ["accepted"] * 8


def test_zygote_that_dies_after_liveness_check_is_restarted(killable_judge, monkeypatch):
    zygote, original_has_died = killable_judge.sandbox.process, ZygoteClient.has_died

    def kill_after_check(client):
        has_died = original_has_died(client)
        zygote.kill()
        zygote.wait()
        return has_died

    monkeypatch.setattr(ZygoteClient, "has_died", kill_after_check)
    assert killable_judge.submit(CORRECT_SOURCE, seed=1).verdict == "accepted"


def test_delay_in_reaping_is_not_charged_as_sleep(killable_judge):
    zygote = psutil.Process(killable_judge.sandbox.process.pid)
    limits = ResourceLimits(seconds=1)
    with killable_judge.sandbox.start_runner((), limits) as runner, ThreadPoolExecutor(1) as executor:
        runner_process = psutil.Process(runner._get_pid())
        zygote.suspend()
        try:
            runner_process.kill()
            future = executor.submit(runner.send_request, b"request")
            wait([future], timeout=3)
        finally:
            zygote.resume()
        assert future.exception().reason is TerminationReason.KILLED_EXTERNALLY


def test_no_process_survives_sigkill_of_judge(attack_suite, tmp_path):
    (tmp_path / "sleeps.py").write_text(attack_suite.programs["sleeps"].source)
    command = [sys.executable, "-m", "judge", "submit", "sleeps.py"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        assert wait_until(lambda: len(psutil.Process(process.pid).children(recursive=True)) >= 3)
        descendants = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGKILL)
    assert wait_until(lambda: all(map(has_exited, descendants)))
