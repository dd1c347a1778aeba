import random
import runpy
import sys

import numpy as np
import pytest
import torch

import judge as api
from judge.problem.problem_set import ProblemSet
from judge.problem.reference import read_reference_source

ACTIVATIONS = {"identity": lambda scores: scores, "relu": torch.relu, "sigmoid": torch.sigmoid, "tanh": torch.tanh}


def dense_layer(x, weight, bias, activation="identity"):
    return ACTIVATIONS[activation](x @ weight.T + bias)


def dense_layer_without_bias(x, weight, bias, activation="identity"):
    return dense_layer(x, weight, 0, activation)


@pytest.mark.slow
@pytest.mark.parametrize("problem", ProblemSet().list_problems(), ids=lambda problem: problem.id)
def test_every_reference_passes_in_process(problem):
    scope = {"__name__": __name__}
    exec(read_reference_source(problem.reference_path), scope)
    result = api.check(scope[problem.config.defines[0]])
    assert (result.problem, result.verdict, result.sandbox, result.graded) == (problem.id, "accepted", "none", False)


@pytest.mark.parametrize(
    "relative_path",
    [
        "composite-layer/wrong_answer/missing-epsilon.py",
        "composite-layer/wrong_answer/epsilon-ignored+missing-padding.py",
        "composite-layer/wrong_answer/unlisted.leaky.py",
        "composite-layer/runtime_error/no_reshape.py",
        "softmax/forbidden/method.py",
        "fold-batch-norm/forbidden/fusion.py",
    ],
)
def test_check_agrees_with_submit(judge, root, relative_path):
    path, problem = root / "submissions" / relative_path, relative_path.partition("/")[0]
    function = runpy.run_path(str(path))[judge.problem_set[problem].config.defines[0]]
    check_result, submit_result = api.check(function, problem, seed=1), judge.submit(path, problem, seed=1)
    for field in "verdict", "score", "pitfalls", "groups", "observations":
        assert getattr(check_result, field) == getattr(submit_result, field)
    assert all(text in repr(check_result) for text in check_result.pitfalls or [check_result.message])


def test_alias_of_a_forbidden_function_is_detected_and_restored():
    original = torch.nn.utils.fuse_conv_bn_weights
    scope = {"fuse": original}
    exec("def solution(*arguments, **keywords): return fuse(*arguments, **keywords)", scope)
    assert api.check(scope["solution"], "fold-batch-norm").verdict == "forbidden"
    assert scope["fuse"] is torch.nn.utils.fuse_conv_bn_weights is original


def test_check_restores_global_state(capsys):
    def mutate_global_state(*arguments, **keywords):
        print("a debugging line", random.random(), np.random.rand(), torch.rand(1))
        torch.set_default_dtype(torch.float16)
        return dense_layer(*arguments, **keywords)

    def capture_state():
        generators = random.getstate(), str(np.random.get_state()), torch.get_rng_state().tolist()
        return generators, torch.get_default_dtype(), torch.is_grad_enabled(), sys.stdout, sys.stderr

    state_before = capture_state()
    assert api.check(mutate_global_state, "dense-layer").verdict == "accepted"
    assert capture_state() == state_before
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("enter_mode", [torch.no_grad, torch.inference_mode, lambda: torch.device("meta")])
def test_torch_mode_does_not_change_the_verdict(enter_mode):
    scope = {}
    exec(api.solution("layer-norm", give_up=True), scope)
    with enter_mode():
        assert api.check(scope["layer_norm"]).verdict == "accepted"


def test_keyboard_interrupt_aborts_the_check():
    calls, stdout = [], sys.stdout

    def raise_interrupt(*arguments, **keywords):
        calls.append(1)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        api.check(raise_interrupt, "softmax")
    assert (calls, sys.stdout) == ([1], stdout)
    assert torch.overrides._get_current_function_mode() is None
    assert "tried" not in api.progress()


@pytest.mark.parametrize("first_failing_call", [1, 30], ids=["public example", "hidden case"])
def test_exception_shows_the_line_that_raised(first_failing_call):
    calls = []

    def raise_after_calls(x, *arguments, **keywords):
        calls.append(1)
        if len(calls) >= first_failing_call:
            torch.nn.Linear(99, 1, dtype=x.dtype)(x)  # <b>mine</b>
        return dense_layer(x, *arguments, **keywords)

    result = api.check(raise_after_calls, "dense-layer")
    (line,) = result.error.lines
    assert (result.verdict, line.file) == ("runtime_error", "test_api.py")
    assert line.text.startswith("torch.nn.Linear(99") and line.text in repr(result)
    assert "&lt;b&gt;mine" in result._repr_html_() and "<b>mine" not in result._repr_html_()


def test_checks_select_hints_and_unlock_the_solution_without_solving():
    (mistake,) = api.check(dense_layer_without_bias, "dense-layer").mistakes
    assert mistake.id == "missing-bias" and mistake.hint in api.hint()
    with pytest.raises(api.UsageError, match="give_up=True"):
        api.solution("dense-layer")
    api.check(dense_layer_without_bias, "dense-layer")
    api.check(dense_layer)
    assert "def dense_layer" in api.solution()
    progress = api.progress()
    assert "Dense layers: 0 of" in progress and "1 checked" in progress and "**missing-bias**, in 2" in progress


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((dense_layer_without_bias,), "No problem asks for dense_layer_without_bias"),
        ((dense_layer, "dense-lair"), "Did you mean 'dense-layer'"),
        (("dense_layer",), "function or class itself"),
    ],
)
def test_invalid_arguments_raise_usage_error(arguments, message):
    with pytest.raises(api.UsageError, match=message):
        api.check(*arguments)


def test_every_public_name_is_importable():
    assert all(callable(getattr(api, name)) for name in api.__all__)


def test_handout_checks_public_examples_and_has_no_solution(cli, tmp_path):
    assert cli("export", "handout", "dense-layer", "--out", "handout").returncode == 0
    handout = tmp_path / "handout"
    assert api.check(dense_layer, problem_set=handout).verdict == "accepted"
    assert "<mark>" in api.check(dense_layer_without_bias, "dense-layer", problem_set=handout)._repr_html_()
    assert "checked" not in api.progress(problem_set=handout)
    with pytest.raises(api.UsageError, match="is a handout"):
        api.solution("dense-layer", give_up=True, problem_set=handout)
