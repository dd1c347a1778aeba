"""Tests that a verdict follows from what happened, not from an exception's name or message."""

import pytest

from tests.runner.sources import CORRECT, NEEDS_SCALE, insert_statement


@pytest.mark.parametrize(
    "exception",
    [
        *(f"type({name!r}, (Exception,), {{}})()" for name in ("Unfinished", "Missing", "SyntaxError", "MemoryError")),
        "type('SetupTimeoutError', (BaseException,), {})()",
        "SyntaxError('invalid syntax')",
        "MemoryError()",
        "RuntimeError('DefaultCPUAllocator')",
        "RuntimeError('[enforce fail at alloc_cpu.cpp:1] DefaultCPUAllocator')",
    ],
)
def test_raised_exception_is_a_runtime_error_whatever_its_name(judge, exception):
    sources = [
        insert_statement(f"raise {exception}"),
        f"def fail(): raise {exception}\nSCALE = fail()\n{NEEDS_SCALE}",
        f"def fail(): raise {exception}\ndense_layer = fail()",
    ]
    assert [result.verdict for result in judge.map(sources, "dense-layer", seed=1)] == ["runtime_error"] * 3


@pytest.mark.parametrize("statement", ["bytearray(2**32)", "torch.ones(10**10)", "__import__('numpy').ones(10**10)"])
def test_failed_allocation_is_a_memory_limit(judge, statement):
    assert judge.submit(insert_statement(statement), seed=1).verdict == "memory_limit"


def test_missing_definition_is_invalid_and_suggests_a_similar_name(judge):
    result = judge.submit(CORRECT.replace("dense_layer", "dense_layr"), "dense-layer")
    assert (result.verdict, result.error) == ("invalid", None)
    assert "dense_layr" in result.message
