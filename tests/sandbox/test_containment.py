"""Malicious submissions against the native back end."""

import json
import os
from pathlib import Path

import psutil
import pytest

from judge import Judge
from judge.sandbox.linux.backend import NativeSandbox
from tests.support.containment import ABUSES, ESCAPES, REFERENCE
from tests.support.polling import wait_until

pytestmark = pytest.mark.usefixtures("judge")  # skips where there is no sandbox
CORRECT_SOURCE = REFERENCE.read_text()
HIDDEN_INPUT_LEAKS = {
    "print": "print(x)",
    "exception message": "raise ValueError(str(x))",
    "exception name": "raise type(str(x), (Exception,), {'__module__': 'builtins'})()",
    "returned string": "return str(x)",
    "returned input": "return x",
    "line number": "exec(compile('\\n' * int(abs(x.flatten()[0]) * 5) + '1 / 0', '<submission 0>', 'exec'))",
}


@pytest.fixture(scope="module")
def tight_judge(tight_limits_set):
    """A judge with tight limits, whose root and compiler zygotes are both running."""
    with Judge(tight_limits_set, "native") as warm_judge:
        warm_judge.submit(f"{CORRECT_SOURCE}\nimport torch._dynamo")
        yield warm_judge


@pytest.mark.parametrize("name", [*ESCAPES, *ABUSES])
def test_attack_gets_expected_verdict_and_affects_no_target(tight_judge, attack_suite, name):
    program, zygote = attack_suite.programs[name], psutil.Process(tight_judge.sandbox.process.pid)
    result = tight_judge.submit(program.source, "composite-layer", seed=1)
    assert (result.verdict, result.score, result.sandbox) == (program.verdict, 0, "native")
    if name in ESCAPES:
        assert result.error.exception in ("PermissionError", "ValueError")
    assert not attack_suite.find_affected_targets()
    assert tight_judge.submit(CORRECT_SOURCE, "composite-layer", seed=1).verdict == "accepted"
    # At most the compiler zygote, and for each zygote one spare runner per set of limits.
    assert wait_until(lambda: len(zygote.children(recursive=True)) <= 5)


def test_every_escape_succeeds_when_unconfined(root, attack_suite):
    with Judge(root, "none") as unconfined_judge:
        result = unconfined_judge.submit(attack_suite.build_escape(*ESCAPES), "composite-layer")
    assert (result.verdict, result.sandbox) == ("accepted", "none"), result.error
    assert wait_until(lambda: attack_suite.find_affected_targets() == {"tcp", "udp", "unix", "files", "process"})


@pytest.mark.parametrize("abi", [1, 4])
def test_attacks_fail_on_older_landlock_abi(tight_limits_set, attack_suite, abi):
    with Judge(tight_limits_set, NativeSandbox([tight_limits_set], max_landlock_abi=abi)) as judge:
        programs = attack_suite.programs.values()
        results = judge.map([CORRECT_SOURCE, *(program.source for program in programs)], "composite-layer")
        assert [result.verdict for result in results] == ["accepted", *(program.verdict for program in programs)]
    assert not attack_suite.find_affected_targets()


@pytest.mark.parametrize("leak", HIDDEN_INPUT_LEAKS)
def test_record_does_not_depend_on_hidden_inputs(judge, leak):
    public_count = len(judge.get_evaluator("composite-layer").public.cases)
    source = f"""{CORRECT_SOURCE}
correct_solution, calls = composite_layer, []

def composite_layer(x, *rest):
    calls.append(1)
    if len(calls) > {public_count}:
        {HIDDEN_INPUT_LEAKS[leak]}
    return correct_solution(x, *rest) if len(calls) <= {public_count} else None
"""
    first_result, second_result = (judge.submit(source, "composite-layer", seed=seed) for seed in (1, 2))
    assert first_result.verdict in ("wrong_answer", "runtime_error")
    assert first_result == second_result
    assert "tensor(" not in json.dumps(first_result.to_dict())


def read_writable_memory(pid):
    memory = bytearray()
    with open(f"/proc/{pid}/mem", "rb") as memory_file:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            address_range, permissions, *_ = line.split()
            start, end = (int(address, 16) for address in address_range.split("-"))
            if permissions == "rw-p":
                memory += os.pread(memory_file.fileno(), end - start, start)
    return memory


def test_zygote_memory_contains_no_secret(tight_judge):
    """A runner starts as a copy of the zygote."""
    seed = 0x5EED5EED5EED5EED5EED5EED5EED5EED
    tight_judge.submit(CORRECT_SOURCE + "\n# an-earlier-submission", "composite-layer", seed=seed)
    suite = tight_judge.get_evaluator("composite-layer").get_seeded_suite(seed)
    memory = read_writable_memory(tight_judge.sandbox.process.pid)
    assert b"TORCHINDUCTOR_CACHE_DIR" in memory  # the search covers its environment
    secrets = [b"an-earlier-submission", b"scale_and_shift", str(seed).encode(), b"PYTEST_CURRENT_TEST"]
    secrets += [suite.expected[0].output.numbers[:32], suite.cases[0][0].arguments["x"].data[:32]]
    assert [secret for secret in secrets if secret in memory] == []


def test_runner_has_only_its_channel_and_null_streams(judge, attack_suite):
    code = """
assert [fd for fd in range(3, 1024) if ctypes.CDLL(None).fcntl(fd, 1) >= 0] == [CHANNEL]
assert all(os.path.samestat(os.fstat(fd), os.stat(os.devnull)) for fd in range(3))
"""
    assert judge.submit(attack_suite.build_solution(code), "composite-layer").verdict == "accepted"
