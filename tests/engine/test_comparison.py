"""Outputs are compared in full, and each element has its own tolerance."""

import pytest

HEADER = "import torch\nimport numpy as np\n"
LARGE_INTEGER = "2**60 + 1"


def build_source(expression):
    return f"{HEADER}def task(x):\n    return {expression}\n"


@pytest.mark.parametrize(
    ("reference", "equivalent", "wrong"),
    [
        ("'a' * 5000 + 'b'", "''.join(['a'] * 5000) + 'b'", "'a' * 5000 + 'c'"),
        ("'batch too large'", "'batch too ' + 'large'", "'an object'"),
        ("'None'", "str(None)", "None"),
        ("'\\ud800'", "chr(0xD800)", "'?'"),
        ("[str(n) for n in range(3000)]", "tuple(map(str, range(3000)))", "[str(n % 2999) for n in range(3000)]"),
        ("{'k' * 100 + 'a': 1}", "{'k' * 100 + 'a': 1.0}", "{'k' * 100 + 'b': 1}"),
        ("{1: 'a', (2, 3): 'b'}", "{(np.int64(2), 3): 'b', np.int64(1): 'a'}", "{'1': 'a', (2, 3): 'b'}"),
        (LARGE_INTEGER, f"torch.tensor({LARGE_INTEGER})", "2**60"),
        (LARGE_INTEGER, f"np.int64({LARGE_INTEGER})", f"float({LARGE_INTEGER})"),
        ("2**60", "2.0**60", LARGE_INTEGER),
        (f"torch.tensor([1, {LARGE_INTEGER}])", "torch.tensor([0, 2**60]) + 1", "torch.tensor([1, 2**60])"),
        ("np.array([2**64 - 1], np.uint64)", "~np.zeros(1, np.uint64)", "np.array([2**64 - 2], np.uint64)"),
        ("3**1000", "9**500", "3**1000 + 1"),
        ("-(3**1000)", "-(9**500)", "3**1000"),
        ("[10**12 + 1, 0.5]", "(10**12 + 1, 0.5 + 1e-15)", "[10**12, 0.5]"),
        ("torch.fft.fft(x)", "torch.from_numpy(np.fft.fft(x.numpy()))", "torch.fft.fft(x).conj()"),
        ("1 + 2j", "complex(1, 2)", "1 - 2j"),
        ("x.numpy() * 1e9 / 3", "x.numpy() / 3 * 1e9", "x.numpy() * 1e9 / 3.0001"),
        ("1e6", "1e6 + 1e-9", "1e6 + 1"),
    ],
)
def test_output_is_compared_in_full(create_private_judge, reference, equivalent, wrong):
    private_judge = create_private_judge(build_source(reference))
    results = private_judge.map([build_source(equivalent), build_source(wrong)], "task", seed=0)
    assert [result.verdict for result in results] == ["accepted", "wrong_answer"]


@pytest.mark.parametrize(
    "reference",
    [
        "torch.zeros(100_001)",
        "'a' * 1_000_001",
        "['a'] * 20_001",
        "[['a'] * 200] * 200",
        "{1, 2}",
        "[x.new(99_999)] * 9",
    ],
)
def test_reference_past_a_limit_is_a_judge_error(create_private_judge, reference):
    result = create_private_judge(build_source(reference)).submit(build_source(reference), "task", seed=0)
    assert result.verdict == "judge_error"
    assert "reference/task.py" in result.message


def test_example_shows_the_part_of_a_long_output_that_differs(create_private_judge):
    private_judge = create_private_judge(build_source("['ok'] * 500 + ['a' * 900 + 'right' + 'a' * 900]"))
    (example,) = private_judge.run(build_source("['ok'] * 500 + ['a' * 900 + 'wrong' + 'a' * 900]"), "task").examples
    assert (example.expected[0].path, example.got[0].path) == ("result[500]", "result[500]")
    assert "right" in example.expected[0].text
    assert "wrong" in example.got[0].text


@pytest.mark.parametrize(
    ("expression", "verdict"),
    [
        ("(x - x.logsumexp(-1, keepdim=True)).exp()", "accepted"),
        ("1 / (x[..., None, :] - x[..., None]).exp().sum(-1)", "accepted"),
        ("x.softmax(-1).clamp(min=1e-12)", "wrong_answer"),
        ("x.softmax(-1) + 1e-11", "wrong_answer"),
        ("torch.where(x.softmax(-1) < 1e-10, 0, x.softmax(-1))", "wrong_answer"),
    ],
)
def test_small_probabilities_count_under_default_settings(create_private_judge, expression, verdict):
    private_judge = create_private_judge(build_source("x.softmax(-1)"), "x=draw.tensor(4, 9, low=-20, high=20)")
    assert private_judge.submit(build_source(expression), "task", seed=0).verdict == verdict


@pytest.mark.parametrize(
    ("reference", "equivalent"),
    [
        ("(30 * x).sigmoid()", "(1 + (15 * x).tanh()) / 2"),
        # Column 0 cancels exactly in the reference, and only up to rounding in the equivalent.
        ("(x + 1000 - (x + 1000)[:, :1].mean(1, keepdim=True)) / 3", "(x + 1000) / 3 - (x + 1000)[:, :1] * (1 / 3)"),
        (
            "torch.conv1d(x.relu()[:, None], x[:1, None, :2].abs(), padding=1)[:, 0]",
            "torch.fft.irfft(torch.fft.rfft(x.relu(), 5) * torch.fft.rfft(x[:1, :2].abs().flip(1), 5), 5)",
        ),
    ],
)
def test_rounding_error_on_a_small_element_is_accepted(create_private_judge, reference, equivalent):
    private_judge = create_private_judge(build_source(reference), case_count=40)
    assert private_judge.submit(build_source(equivalent), "task", seed=0).verdict == "accepted"


def test_loose_tolerance_accepts_an_approximation_of_small_elements(create_private_judge):
    private_judge = create_private_judge(build_source("torch.nn.functional.gelu(3 * x)"), config="tolerance = 1e-3")
    source = build_source("torch.nn.functional.gelu(3 * x, approximate='tanh')")
    assert private_judge.submit(source, "task", seed=0).verdict == "accepted"
