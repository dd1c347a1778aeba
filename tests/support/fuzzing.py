"""Mutation strategies, and a bounded loop, that the fuzz tests share.

The tests are seeded and quick by default. JUDGE_FUZZ_SECONDS makes each one run for that long with a random seed.
"""

import os
import random
import resource
import time

import torch  # noqa: F401  (imported here so that its memory is not attributed to an iteration)

FUZZ_SECONDS = float(os.environ.get("JUDGE_FUZZ_SECONDS", 0))
MAX_ITERATION_CPU_SECONDS = 5
MAX_MEMORY_GROWTH_KB = 500_000
EDGE_CASE_BYTES = [
    *(b"\0", b"\xff\xfe", b"\n", b"\r", b"\t", b'"', b"'''", b"(", b"\\", b"%%", b"!", b"../", b",", b";", b"\\ud800"),
    *(b"[" * 3000, b"9" * 5000, b" " * 3000, b"\n" * 3000),
]
EDGE_CASE_VALUES = [
    *(None, True, -1, 0, 1, 2**63, 1e308, float("nan")),
    *("", "x" * 2000, "ValueError", "syntax", "missing_definition", b"", b"\xff" * 8),
    *([], [[]], [0] * 20, {}),
]


def iterate_fuzz_cases(min_count):
    """Yield a random generator for each iteration, and assert that none exceeds the CPU time or memory bound."""
    generator = random.Random(None if FUZZ_SECONDS else 0)
    deadline, iteration = time.monotonic() + FUZZ_SECONDS, 0
    initial_peak_kb = _get_peak_memory_kb()
    while iteration < min_count or time.monotonic() < deadline:
        start_seconds = time.thread_time()
        yield generator
        assert time.thread_time() - start_seconds < MAX_ITERATION_CPU_SECONDS, f"iteration {iteration} is too slow"
        assert _get_peak_memory_kb() - initial_peak_kb < MAX_MEMORY_GROWTH_KB, f"iteration {iteration} is too large"
        iteration += 1
    print(f"{iteration} iterations")


def mutate_bytes(generator, data):
    """Return `data` with a few ranges of bytes inserted, deleted or replaced."""
    data = bytearray(data)
    for _ in range(generator.choice((1, 1, 2, 8))):
        index, copy_index = generator.randrange(len(data) + 1), generator.randrange(len(data) + 1)
        insertions = b"", generator.randbytes(1), generator.choice(EDGE_CASE_BYTES), data[copy_index : copy_index + 40]
        insertion = generator.choice(insertions)
        data[index : index + generator.choice((0, 1, 1, 4, 30))] = insertion
    return bytes(data)


def mutate_tree(generator, tree):
    """Return nested lists and dicts with one branch changed, so that the result passes the outermost validation."""
    if isinstance(tree, bytes) and generator.random() < 0.8:
        size = len(tree)
        return generator.choice((generator.randbytes(size), b"\xff" * size, bytes(size), tree[8:], tree * 2))
    if isinstance(tree, dict) and tree and generator.random() < 0.9:
        key = generator.choice(list(tree))
        return {**tree, key: mutate_tree(generator, tree[key])}
    if isinstance(tree, list) and tree and generator.random() < 0.9:
        index = generator.randrange(len(tree))
        replacements = [mutate_tree(generator, tree[index])], [], [tree[index]] * 2, [generator.choice(tree)]
        (replacement,) = generator.choices(replacements, weights=(12, 1, 1, 1))
        return [*tree[:index], *replacement, *tree[index + 1 :]]
    return generator.choice(EDGE_CASE_VALUES)


def _get_peak_memory_kb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
