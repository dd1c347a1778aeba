"""The diagnoses that every problem has, on a private problem with no pitfalls."""

import pytest

from judge.results.scoring import FLOAT32_MISTAKE_IDS, compute_score

SIGNATURE = "x, weight, eps=1e-5, power=2"
EXPRESSION = "x * weight / ((x**power).sum(-1)[..., None] + eps) ** 0.5 / x.shape[-1] ** 0.5"
ARGUMENTS = (
    "x=draw.tensor(*draw.choice((2, 3), (3,), (4, 3), (1, 3), (2, 4, 3))), weight=draw.tensor(3), "
    "**draw.choice({}, {'eps': 0.1}, {'power': 4})"
)


def build_source(expression="y", signature=SIGNATURE, before="pass", value=EXPRESSION, header=""):
    return (
        f"import math\nimport numpy as np\nimport torch\n{header}\n"
        f"def task({signature}):\n    {before}\n    y = {value}\n    return {expression}\n"
    )


def replace_scale(scale, **options):
    return build_source(value=EXPRESSION.replace("x.shape[-1] ** 0.5", scale), **options)


@pytest.fixture
def submit(create_private_judge):
    private_judge = create_private_judge(build_source(), ARGUMENTS, case_count=30)
    return lambda source: private_judge.submit(source, "task", seed=0)


@pytest.mark.parametrize(
    ("source", "pitfalls", "score"),
    [
        (build_source(signature="x, weight, eps=1e-6, power=2"), ["changed-default"], 0.9),
        (build_source(signature="a, b, eps=1e-5, power=4.0", before="x, weight = a, b"), ["changed-default"], 0.9),
        (build_source(signature="x, weight, eps, power=2"), ["missing-default"], 0.9),
        (build_source(signature="x, weight, *, eps, power=2"), ["missing-default"], 0.9),
        (build_source(signature="weight, x, eps=1e-5, power=2"), ["wrong-signature"], 0.8),
        (build_source(signature="x, weight, power=2, eps=1e-5"), ["wrong-signature"], 0.8),
        (build_source(signature="x, weight, eps=1e-5, p=2", before="power = p"), ["wrong-signature"], 0.8),
        (
            build_source(signature="x, weight, eps=1e-5", before="power = 2"),
            ["wrong-signature"],
            pytest.approx(2 / 3, abs=0.03),
        ),
        (build_source("y + 1", signature="x, weight, eps=1e-5", before="power = 2"), ["wrong-signature"], 0),
        (build_source(signature="x, shape, weight, eps=1e-5, power=2"), ["wrong-signature"], 0.8),
        (build_source(signature="x, weight, d, e, f, g", before="pass"), ["wrong-signature"], 0),
        (build_source("y[None]"), ["wrong-shape"], 0.9),
        (build_source("y.squeeze()"), ["wrong-shape"], 0.9),
        (build_source("y.flatten()"), ["wrong-shape"], 0.9),
        (build_source("y.mT if y.ndim > 1 else y"), ["wrong-shape"], 0.8),
        (build_source("y.round(decimals=6)"), ["rounded-output"], 0.9),
        (build_source("(y * 100).round() / 100"), ["rounded-output"], 0.7),
        (build_source("np.round(y.numpy(), 4).tolist()"), ["rounded-output", "not-a-tensor"], 0.8),
        (build_source("y.float()"), ["wrong-dtype"], 0.9),
        (build_source("y.half()"), ["wrong-dtype"], 0.9),
        (build_source("y.bfloat16()"), ["wrong-dtype"], 0.9),
        (build_source("y.numpy()"), ["not-a-tensor"], 0.9),
        (build_source(before="x = x.astype(np.float64)"), ["numpy-on-tensors"], 0.8),
        (build_source("y.float().round(decimals=4).double()"), ["rounded-output", "float32-precision"], 0.8),
        (
            build_source("y.float().double()", signature="x, weight, eps=1e-6, power=2"),
            ["changed-default", "float32-precision"],
            0.8,
        ),
    ],
)
def test_mistake_is_named_with_its_deduction(submit, source, pitfalls, score):
    result = submit(source)
    assert (result.pitfalls, result.score) == (pitfalls, score)


@pytest.mark.parametrize(
    "source",
    [
        build_source(before="x, weight = x.float(), weight.float()"),
        build_source("y.double()", before="x = x.to(torch.float32)"),
        build_source("y.type(torch.FloatTensor).double()"),
        build_source("torch.tensor(y.tolist()).double()"),
        build_source("torch.Tensor(y.tolist()).double()"),
        build_source("torch.zeros(y.shape).add_(y).double()"),
        build_source("torch.from_numpy(y.numpy().astype(np.float32)).double()"),
        build_source("torch.from_numpy(y.numpy().astype('float32')).double()"),
        build_source("y @ torch.eye(3)"),
        replace_scale("SCALES", header="SCALES = torch.full((3,), 3.0).sqrt()"),
        replace_scale("(torch.ones(3) * torch.tensor(3).sqrt())"),
        build_source("y * torch.tensor(0.0).add_(x.abs().sum()) / x.abs().sum()"),
    ],
)
def test_float32_is_named_however_it_is_written(submit, source):
    result = submit(source)
    assert (result.pitfalls, result.score) == (["float32-precision"], 0.9)


@pytest.mark.parametrize(
    "source",
    [
        replace_scale("torch.sqrt(torch.tensor(x.shape[-1]))"),
        replace_scale("torch.tensor(x.shape[-1], dtype=torch.float32).sqrt()"),
        replace_scale("torch.tensor([x.shape[-1]]).float() ** 0.5"),
        replace_scale("torch.tensor(math.sqrt(3)).item()"),
        replace_scale("SCALE", header="SCALE = torch.tensor(3.0).sqrt()"),
        replace_scale("torch.tensor(3).sqrt() * torch.ones(3)"),
    ],
)
def test_float32_scalar_constant_is_accepted_with_a_note(submit, source):
    result = submit(source)
    assert (result.verdict, result.score, len(result.notes)) == ("accepted", 1, 1)


@pytest.mark.parametrize(
    "source",
    [
        build_source("y * (1 + 1e-7)"),
        build_source("y + 1e-8"),
        build_source("(y * (1 + 1e-8)).float().double()"),
        build_source("(y + 1e-8).float()"),
        build_source("y + torch.rand_like(y) * 1e-7"),
        replace_scale("(torch.tensor(3).sqrt() + 1e-6)"),
        build_source("y * 2", signature="x, weight, eps=1e-6, power=2"),
        build_source("(y * 2).round(decimals=4)"),
        build_source("y.flip(-1)[None]"),
        build_source("torch.zeros_like(y)"),
        build_source("y.sign()"),
    ],
)
def test_other_error_earns_no_credit_from_a_general_diagnosis(submit, source):
    result = submit(source)
    assert not result.explained
    assert compute_score(result, dict.fromkeys(FLOAT32_MISTAKE_IDS, 0)) == 0


def test_float32_scalar_that_is_the_result_is_not_a_constant(create_private_judge):
    private_judge = create_private_judge("def task(x):\n    return float(np.cos(x))", "x=draw.number()")
    result = private_judge.submit("import torch\ndef task(x):\n    return torch.tensor(x).cos().item()", "task")
    assert (result.pitfalls, result.score) == (["float32-precision"], 0.9)


def test_default_of_none_that_behaves_correctly_is_accepted(submit):
    source = build_source(signature="x, weight, eps=None, power=2", before="eps = eps or 1e-5")
    assert submit(source).verdict == "accepted"


def test_credit_is_the_fraction_of_cases_with_supported_dimensions(submit):
    result = submit(build_source(before="rows, columns = x.shape"))
    assert (result.verdict, result.pitfalls) == ("runtime_error", ["unsupported-dimensions"])
    assert result.score == pytest.approx(3 / 5, abs=0.02)
    assert "`x` has 2 dimensions, but not when it has 1 or 3" in result.message


def test_hidden_shape_is_not_quoted(create_private_judge):
    private_judge = create_private_judge(
        build_source(), "x=draw.tensor(draw.integer(30, 99), 3), weight=draw.tensor(3)"
    )
    public_row_count = private_judge.run(build_source(), "task").examples[0].expected[0].shape[0]
    source = build_source(f"y if len(y) == {public_row_count} else y.flatten()")
    result = private_judge.submit(source, "task", seed=0)
    assert result.pitfalls == ["wrong-shape"]
    assert not any(character.isdigit() for character in result.message)
