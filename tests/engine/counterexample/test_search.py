import builtins
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from judge.engine.case_source import generate_case_source
from judge.engine.counterexample import search
from judge.execution.output_encoder import OutputEncoder
from judge.protocol.outputs import FieldRole
from judge.rendering.result_view import build_counterexample_view
from tests.support import styles

DENSE_SOURCE = styles.build_dense_layer("bare")
WRONG_SOURCES = [
    pytest.param(problem, build_source("functional", **options), id=f"{pitfall_id}-{index}")
    for problem, build_source, table in (
        ("composite-layer", styles.build_composite_layer, styles.COMPOSITE_LAYER_VARIANTS),
        ("dense-layer", styles.build_dense_layer, styles.DENSE_LAYER_VARIANTS),
    )
    for pitfall_id, variants in table.items()
    for index, options in enumerate(variants)
]


@pytest.fixture(autouse=True)
def disable_timeouts(monkeypatch):
    """Bound the search by its counts alone, so that it finds the same input on a loaded machine."""
    monkeypatch.setattr(search, "TIMEOUTS", search.SearchTimeouts(60, 60, 60))


def collect_printed_numbers(source, line):
    encoder, namespace = OutputEncoder(), {"__name__": builtins.__name__}
    exec(source, namespace)
    exec(line, namespace | {"print": lambda *values: encoder.add_value(FieldRole.RESULT, "", values)})
    torch.set_printoptions(profile="default")
    return np.frombuffer(encoder.build_output().numbers)


def explain_dense_layer(judge, ending, seed=0, header=""):
    source = header + DENSE_SOURCE.replace("return z", ending)
    return judge.submit(source, "dense-layer", seed=seed, explain=True)


@pytest.mark.parametrize(("problem", "source"), WRONG_SOURCES)
def test_each_pitfall_gets_a_small_input_that_reproduces_it(judge, problem, source):
    source = source.replace("torch.randn(", "torch.manual_seed(0) and torch.randn(")
    example = judge.submit(source, problem, seed=0, explain=True).counterexample
    line = build_counterexample_view(example).reproduction
    inputs = re.findall(r"-?[\d.]+(?:e-\d+)?", " ".join(re.findall(r"tensor\((.*?), dtype", line)))
    assert len(inputs) <= 32
    assert sum(float(number) not in (0, 1, -1) for number in inputs) <= 3
    expected = collect_printed_numbers(judge.get_evaluator(problem).problem.reference.source, line)
    actual = collect_printed_numbers(source, line)
    assert expected.tolist() == list(example.expected[0].numbers)
    assert np.array_equal(actual, np.array(example.got[0].numbers, float), equal_nan=True)
    assert expected.shape != actual.shape or not np.allclose(expected, actual, rtol=0.04, atol=0)


def test_source_of_every_public_example_prints_the_expected_numbers(judge):
    for problem_id in judge.problem_set.ids:
        public = judge.get_evaluator(problem_id).public
        for case, expected in zip(public.cases, public.expected, strict=True):
            line = "import torch; " + "; ".join(generate_case_source(case, expected.output).statements)
            if expected.output.raised:
                with pytest.raises(getattr(builtins, expected.output.raised)):
                    collect_printed_numbers(public.problem.reference.source, line)
            else:
                actual = collect_printed_numbers(public.problem.reference.source, line)
                assert np.allclose(actual, expected.values, rtol=1e-9, equal_nan=True), line


def test_case_is_truncated_after_its_first_wrong_call(judge, root):
    path = root / "submissions/kv-cache/wrong_answer/length-counts-calls.py"
    example = judge.submit(path, seed=0, explain=True).counterexample
    assert [value.path for value in example.got if value.wrong] == [example.got[-1].path]
    assert example.outline[-1].endswith(f".length  # {example.got[-1].path.partition(':')[0]}")


def test_crash_on_hidden_cases_only_comes_with_its_line(judge):
    result = explain_dense_layer(judge, "assert x.shape != (2, 1); return z")
    assert (result.verdict, result.error) == ("runtime_error", None)
    assert result.counterexample.code[0] == "x = torch.tensor([[0], [0]], dtype=torch.float64)"
    assert result.counterexample.error.lines[-1].text.startswith("assert")


def test_failure_only_at_exact_zeros_is_not_reported(judge):
    example = explain_dense_layer(judge, "return z + (x == 0).any() + (x > 1.5).any()").counterexample
    assert eval(example.code[0].removeprefix("x = ")).max() > 1.5


def test_modified_input_is_shown(judge):
    example = explain_dense_layer(judge, "x += 1; return z").counterexample
    assert (example.expected[-1].text, example.got[-1].text) == ("unchanged", "changed")


def test_wrong_dtype_is_shown(judge):
    example = explain_dense_layer(judge, "return z.float()").counterexample
    assert (example.expected[0].kind, example.got[0].kind) == ("float64", "float32")


def test_float32_error_is_shown(judge):
    example = explain_dense_layer(judge, "return z.float().double()").counterexample
    assert example.got[0].wrong
    assert example.got[0].numbers != example.expected[0].numbers


def test_failure_that_depends_on_earlier_calls_is_not_reported(judge):
    result = explain_dense_layer(judge, "calls.append(0); return z + (len(calls) > 20)", header="calls = []\n")
    assert (result.verdict, result.counterexample) == ("wrong_answer", None)


def test_submission_that_exits_during_the_search_keeps_its_verdict(judge):
    ending = "return z + 1 if (x.any() or bias[0] != 1) else os._exit(1)"
    result = explain_dense_layer(judge, ending, header="import os\n")
    assert result.verdict == "wrong_answer"
    assert not result.counterexample.passed


def test_input_depends_on_neither_the_seed_nor_other_threads(judge):
    source = styles.build_dense_layer("bare", weight="weight.T")
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda seed: judge.submit(source, "dense-layer", seed=seed, explain=True), range(4))
    assert len({result.counterexample.code for result in results}) == 1


def test_command_prints_an_unwrapped_line_and_writes_no_file(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    monkeypatch.setenv("FORCE_COLOR", "1")
    (tmp_path / "work").mkdir()
    source = styles.build_composite_layer("bare", relu=False)
    (tmp_path / "work/mine.py").write_text(source)
    process = cli("submit", "mine.py", "--explain", cwd=tmp_path / "work")
    (line,) = (line for line in process.stdout.splitlines() if line.startswith("import torch; "))
    assert collect_printed_numbers(source, line).size
    assert (process.returncode, process.stderr) == (1, "")
    assert [path.name for path in (tmp_path / "work").iterdir()] == ["mine.py"]
