"""Fuzzes the reader of submissions and the decoder of a runner's replies."""

import itertools
import json
import pickle

import msgspec
import pytest

from judge import UsageError
from judge.engine.executors import SandboxExecutor
from judge.protocol.messages import CaseTrace, ErrorKind, ExceptionReport, LoadMode, RunnerReply
from judge.sandbox.base import Runner
from judge.submission.detection import detect_problem, find_definitions
from judge.submission.model import MAX_CODE_BYTES
from judge.submission.reader import read_submission
from tests.runner.sources import CORRECT, build_notebook
from tests.submission.test_formats import COLAB_MARKER, MARIMO_HEADER, SOURCES
from tests.support import fuzzing
from tests.support.fuzzing import iterate_fuzz_cases, mutate_bytes, mutate_tree


class ScriptedSandbox(Runner):
    """A sandbox whose every runner sends the given replies: to the job, to public cases and to hidden cases."""

    name = "native"

    def __init__(self, replies):
        self._load_reply, self._public_reply, self._hidden_reply = replies

    def start_runner(self, modules, limits):
        return self

    def send_request(self, request):
        request = pickle.loads(request)
        return self._load_reply if request.job else self._public_reply if request.shown else self._hidden_reply

    def close(self):
        pass


class EmptyTree:
    """An upload with no other files, which makes the reader search for imports."""

    def read_file(self, path):
        return None

    def list_directory(self, path):
        return ()


def build_valid_replies(evaluator, load_reply):
    """Return the replies of a correct solution, as nested lists."""
    replies = [load_reply]
    for suite in evaluator.public, evaluator.get_seeded_suite(1):
        outputs = tuple(expected.output for expected in suite.expected)
        trace = CaseTrace("printed", ExceptionReport("ValueError", "message", ((0, 2),)))
        replies.append(RunnerReply(outputs, (trace,) * len(outputs) if suite is evaluator.public else ()))
    return msgspec.msgpack.decode(msgspec.msgpack.encode(replies))


def test_any_reply_gives_a_valid_result(judge):
    error = ExceptionReport("NameError", "name", ((0, 1),), ErrorKind.MISSING_DEFINITION)
    load_replies = [RunnerReply(skipped=(error,))] * 7 + [
        RunnerReply(load_error=error),
        RunnerReply(other_load_modes=frozenset(LoadMode)),
    ]
    evaluators = map(
        judge.get_evaluator, ("composite-layer", "dense-layer", "batch-norm", "adamw", "densenet-channels")
    )
    samples = [(item, build_valid_replies(item, reply)) for item, reply in itertools.product(evaluators, load_replies)]
    submission, verdicts = read_submission(CORRECT), set()
    for generator in iterate_fuzz_cases(1500):
        evaluator, replies = generator.choice(samples)
        replies = list(replies)
        for _ in range(generator.choice((0, 1, 1, 1, 3, 20))):
            index = generator.randrange(len(replies))
            replies[index] = mutate_tree(generator, replies[index])
        messages = [msgspec.msgpack.encode(reply) for reply in replies]
        messages = [mutate_bytes(generator, message) if generator.random() < 0.1 else message for message in messages]
        hidden = evaluator.get_seeded_suite(1) if generator.random() < 0.8 else None
        result = evaluator.evaluate_submission(ScriptedSandbox(messages), submission, hidden)
        assert 0 <= result.score <= 1
        assert type(result).from_dict(json.loads(json.dumps(result.to_dict(), allow_nan=False))) == result
        verdicts.add(result.verdict)
    assert verdicts >= {"accepted", "wrong_answer", "runtime_error", "invalid"}


def test_any_file_is_executed_or_has_a_fault(judge):
    evaluator = judge.get_evaluator("dense-layer")
    notebook = json.loads(build_notebook("!pip install torch", "%%writefile a.py\nx = 1", CORRECT, "import a\nx = ("))
    executed_count = 0
    for generator in iterate_fuzz_cases(300):
        if generator.random() < 0.2:
            content = json.dumps(mutate_tree(generator, notebook), default=repr).encode()
        else:
            source = generator.choice(list(SOURCES.values()))
            content = mutate_bytes(generator, source.encode(generator.choice(("utf-8", "utf-8", "utf-16"))))
        submission = read_submission(content, "homework.py", EmptyTree())
        try:
            detect_problem(submission, judge.problem_set)
        except UsageError as error:
            assert "homework.py" in str(error)
        if not submission.read_error:
            # This raises if the file crashes the runner.
            SandboxExecutor(judge.sandbox, submission, evaluator.problem.config).execute_suites(evaluator.public, None)
            executed_count += 1
    assert executed_count > 100


@pytest.mark.slow
def test_reading_repetitive_text_stays_within_the_bounds():
    prefixes = ["", "'''\n'''\n```\n", f"{MARIMO_HEADER}@app.cell\n", "get_ipython()\n%run a\n__all__, sys.path\n'"]
    units = [
        *(" ", "\n", "a", "a.", ".", "(", "'", "\\'", '"""', "`", "#", ":", "{", "a:", "a = 1\n", "def a(", "def a(\n"),
        *("import a.b\n", "import (", "from a", ";from .", "%run a\n", "```\n", "@app.cell\ndef _(a):\n    _b = 1\n"),
        *(f"{COLAB_MARKER}# %%time\n", "# Commented out IPython magic\n#\n", "get_ipython().run_cell_magic('a', '"),
    ]
    samples = list(itertools.product(prefixes, units))
    for _, (prefix, unit) in zip(iterate_fuzz_cases(len(samples)), samples, strict=False):
        text = f"{prefix}{unit * (MAX_CODE_BYTES // 10 // len(unit))}\n"
        assert "dense_layer" not in find_definitions(read_submission(text, "homework.py", EmptyTree()))


@pytest.mark.parametrize("bound", ["MAX_ITERATION_CPU_SECONDS", "MAX_MEMORY_GROWTH_KB"])
def test_fuzz_loop_asserts_its_bounds(monkeypatch, bound):
    monkeypatch.setattr(fuzzing, bound, 0)
    with pytest.raises(AssertionError):
        list(iterate_fuzz_cases(1))
