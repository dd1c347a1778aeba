import subprocess
import sys

import pytest

from judge.errors import JudgeError
from judge.protocol.messages import ResourceLimits
from judge.sandbox.unconfined import UnconfinedSandbox


@pytest.mark.slow
def test_timeout_works_without_linux_modules(tight_limits_set, attack_suite):
    script = f"""
import os, sys
del os.fork
sys.modules.update(dict.fromkeys(["landlockpy", "pyseccomp", "judge.sandbox.linux.backend"]))
import judge
with judge.Judge({str(tight_limits_set)!r}, "none") as unconfined_judge:
    print(unconfined_judge.submit(sys.stdin.read(), "composite-layer").verdict)
"""
    source = attack_suite.programs["sleeps"].source
    completed = subprocess.run([sys.executable, "-c", script], input=source, capture_output=True, text=True)
    assert completed.stdout == "time_limit\n", completed.stderr


@pytest.mark.slow
def test_startup_error_includes_stderr():
    with UnconfinedSandbox() as sandbox, pytest.raises(JudgeError, match=r"ModuleNotFoundError.*no_such_package"):
        sandbox.start_runner(("no_such_package",), ResourceLimits())
