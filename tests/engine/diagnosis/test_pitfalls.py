"""Diagnosis of the two main problems' pitfalls, on solutions that are written independently of their variants."""

import os

import pytest

from judge.results.scoring import compute_score
from tests.support import styles

PROBLEMS = ["composite-layer", "dense-layer"]
SEEDS = range(int(os.environ.get("JUDGE_TEST_SEEDS", 2)))
CORRECT_SOURCE = styles.build_composite_layer("functional")


@pytest.mark.parametrize("problem", PROBLEMS)
def test_each_pitfall_and_pair_is_named_exactly_in_every_style(judge, problem):
    expected_ids, sources = zip(*styles.generate_wrong_answers(problem), strict=True)
    assert set().union(*expected_ids) == {pitfall.id for pitfall in judge.get_evaluator(problem).problem.pitfalls}
    for seed in SEEDS:
        results = judge.map(sources, problem, seed=seed)
        misdiagnosed = [
            (seed, ids, result.verdict, result.pitfalls, source)
            for ids, source, result in zip(expected_ids, sources, results, strict=True)
            if (result.verdict, set(result.pitfalls)) != ("wrong_answer", ids)
        ]
        assert misdiagnosed == []


@pytest.mark.parametrize("problem", PROBLEMS)
def test_ten_different_correct_solutions_are_accepted(judge, root, problem):
    paths = sorted((root / "submissions" / problem / "accepted").glob("*.py"))
    assert len(paths) >= 10
    for seed in SEEDS:
        results = judge.map(paths, problem, seed=seed)
        assert [path.name for path, result in zip(paths, results, strict=True) if result.score < 1] == []


@pytest.mark.parametrize("problem", PROBLEMS)
def test_unlisted_mistake_gets_observations_and_no_name(judge, problem):
    sources = list(styles.generate_unlisted_answers(problem))
    for seed in SEEDS:
        for source, result in zip(sources, judge.map(sources, problem, seed=seed), strict=True):
            assert (result.verdict, result.pitfalls) == ("wrong_answer", []), (seed, source)
            assert result.observations


@pytest.mark.parametrize(
    ("ending", "mistake_id"),
    [
        ("return x.detach().numpy()", "not-a-tensor"),
        ("return x.tolist()", "not-a-tensor"),
        ("return x.float()", "wrong-dtype"),
        ("return x.float().double()", "float32-precision"),
        ("return x[None]", "wrong-shape"),
        ("return x.round(decimals=6)", "rounded-output"),
        ("bn_mean += 1; return x", "mutates-input"),
        ("bn_mean.unsqueeze_(0); return x", "mutates-input"),
        ("bn_mean.numpy()[0] = 7; return x", "mutates-input"),
    ],
)
def test_general_mistake_earns_credit_only_if_the_values_are_explained(judge, ending, mistake_id):
    sources = (
        CORRECT_SOURCE,
        styles.build_composite_layer("functional", flip=True),
        CORRECT_SOURCE.replace("F.relu(x)", "x.sin()"),
    )
    isolated_result, with_pitfall, with_unlisted = judge.map([source.replace("return x", ending) for source in sources])
    assert (isolated_result.verdict, isolated_result.pitfalls, isolated_result.score) == (
        "wrong_answer",
        [mistake_id],
        0.9,
    )
    assert (with_pitfall.pitfalls, with_pitfall.score) == (["flipped-kernel", mistake_id], 0.7)
    assert (with_unlisted.score, with_unlisted.explained) == (0, False)


def test_float32_computation_is_named_on_every_seed(judge):
    names = "x, bn_gamma, bn_beta, bn_mean, bn_var, conv_weight"
    source = CORRECT_SOURCE.replace("    weight =", f"    {names} = (t.float() for t in ({names}))\n    weight =")
    for seed in SEEDS:
        result = judge.submit(source.replace("return x", "return x.double()"), seed=seed)
        assert result.pitfalls == ["float32-precision"]


def test_division_by_zero_is_named_whether_it_gives_zero_or_nan(judge):
    source = """import torch
def composite_layer(x, gamma, beta, mean, var, weight, eps=1e-5):
    scale = gamma * var.rsqrt()
    return torch.conv2d((x * scale[:, None, None] + (beta - mean * scale)[:, None, None]).relu(), weight, padding=1)
"""
    for seed in 0x6C5D5F46372D1B0702EC7CDB09F1DEDE, *SEEDS:  # on the first, a channel of variance 0 is all negative
        assert judge.submit(source, seed=seed).pitfalls == ["missing-epsilon"]


def test_three_pitfalls_are_named_together(judge):
    result = judge.submit(styles.build_composite_layer("bare", eps="0.0", padding=0, flip=True))
    assert (set(result.pitfalls), result.score) == ({"missing-epsilon", "missing-padding", "flipped-kernel"}, 0.3)


@pytest.mark.parametrize("body", ["pass", "raise NotImplementedError", "F.relu(x)"])
def test_empty_function_is_not_implemented(judge, body):
    result = judge.submit(CORRECT_SOURCE.replace("    weight =", f"    {body}; return\n    weight ="))
    assert (result.verdict, result.pitfalls, result.score) == ("wrong_answer", ["not-implemented"], 0)


@pytest.mark.parametrize(
    ("expression", "observation"),
    [
        ("x * 3", "constant factor"),
        ("x[0]", "wrong shape"),
        ("x * torch.nan", "NaN"),
        ("F.pad(x[..., 1:, :], (0, 0, 1, 0))", "only at the border"),
        ("torch.cat([x[:, :1] ** 2, x[:, 1:]], 1)", "only one channel"),
        ("(x, x)", "type or structure"),
        ("torch.zeros(1000, 1000)", "type or structure"),
    ],
)
def test_error_pattern_is_described_if_no_pitfall_matches(judge, expression, observation):
    result = judge.submit(CORRECT_SOURCE.replace("return x", f"return {expression}"))
    assert result.pitfalls == []
    assert observation in " ".join(result.observations)


@pytest.mark.parametrize(
    ("expression", "advice"),
    [
        ("x.cuda()", "no GPU"),
        ("nn.Conv2d(x.shape[1], 1, 1)(x)", "dtype=x.dtype"),
        ("x / input()", "input()"),
        ("__import__('numpy').mean(x)", "torch tensors"),
    ],
)
def test_crash_shows_its_line_and_advice(judge, expression, advice):
    source = CORRECT_SOURCE.replace("return x", f"return {expression}")
    result = judge.submit(source)
    assert (result.verdict, result.score) == ("runtime_error", 0)
    assert advice in result.message
    assert [(line.number, line.text) for line in result.error.lines] == [(source.count("\n"), f"return {expression}")]


def test_assignment_deduction_applies_in_full(judge):
    result = judge.submit(styles.build_composite_layer("bare", eps="1e-5"))
    assert (result.pitfalls, result.score) == (["epsilon-ignored"], 0.9)
    assert compute_score(result, {"epsilon-ignored": 0.6}) == 0.4  # although most groups pass
    assert compute_score(result, {"epsilon-ignored": 0}) == 1


def test_unexplained_answers_with_equal_outputs_share_a_fingerprint(judge):
    bare_source, functional_source = (
        styles.build_composite_layer(style).replace("return x", "return x**3") for style in ("bare", "functional")
    )
    bare_result, functional_result, other_result = judge.map(
        [bare_source, functional_source, bare_source.replace("x**3", "x**5")]
    )
    assert bare_result.behaviour == functional_result.behaviour != other_result.behaviour
