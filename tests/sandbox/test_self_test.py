import os

import numpy
import pytest

from judge.errors import NoSandboxError
from judge.protocol.messages import ResourceLimits
from judge.sandbox.linux.backend import NativeSandbox
from judge.sandbox.linux.policy import LandlockFallback
from judge.sandbox.self_test import FORBIDDEN_OPERATIONS, run_self_test
from judge.sandbox.unconfined import UnconfinedSandbox

pytestmark = pytest.mark.usefixtures("judge")  # skips where there is no sandbox


def test_unconfined_runner_performs_every_forbidden_operation():
    with (
        UnconfinedSandbox() as sandbox,
        sandbox.start_runner((), ResourceLimits()) as runner,
        pytest.raises(NoSandboxError) as raised,
    ):
        run_self_test(runner)
    assert [operation for operation in FORBIDDEN_OPERATIONS if operation not in str(raised.value)] == []


def test_container_fallback_outside_container_fails(tmp_path):
    sandbox = NativeSandbox([tmp_path], max_landlock_abi=0, fallback=LandlockFallback.CONTAINER)
    with sandbox, pytest.raises(NoSandboxError, match=f"could read a private file, .* read {tmp_path}"):
        sandbox.wait_until_ready()


def test_unreadable_package_file_fails():
    unreadable_directory = os.path.realpath(os.path.dirname(numpy.linalg.__file__))
    with (
        NativeSandbox([unreadable_directory]) as sandbox,
        pytest.raises(NoSandboxError, match=r"could not .*numpy/linalg/"),
    ):
        sandbox.wait_until_ready()
