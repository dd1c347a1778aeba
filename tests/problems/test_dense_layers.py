"""The dense-layer references against PyTorch's modules, and against the values in the statements."""

import math
from itertools import pairwise

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from judge.problem.problem_set import ProblemSet
from judge.problem.reference import Reference

ACTIVATIONS = {"identity": nn.Identity, "relu": nn.ReLU, "sigmoid": nn.Sigmoid, "tanh": nn.Tanh}


@pytest.fixture(scope="module")
def load_reference(root):
    def load(problem):
        listing = ProblemSet(root)[problem]
        return Reference(listing.reference_path).namespace[listing.config.defines[0]]

    torch.manual_seed(0)
    return load


def tensor(*rows):
    return torch.tensor(rows, dtype=torch.float64)


def build_example_network(activation="relu"):
    return [
        {"weight": tensor([1, 1], [1, -1], [-1, 1]), "bias": tensor(0, 0, 0), "activation": activation},
        {"weight": tensor([1, -1, 2]), "bias": tensor(0), "activation": "identity"},
    ]


def build_matching_networks(activation, *widths):
    """Return one network as PyTorch modules, and as layer dicts that share their parameters."""
    names = [activation] * (len(widths) - 2) + ["identity"]
    pairs = [(nn.Linear(*pair).double(), name) for pair, name in zip(pairwise(widths), names, strict=True)]
    network = nn.Sequential(*(nn.Sequential(linear, ACTIVATIONS[name]()) for linear, name in pairs))
    return network, [{"weight": linear.weight, "bias": linear.bias, "activation": name} for linear, name in pairs]


def build_neuron(*weights, activation="relu"):
    return {"weights": tensor(*weights), "bias": 0.0, "activation": activation}


@pytest.mark.parametrize(
    ("activation", "outputs"),
    [
        ("identity", [3, -1, 1]),
        ("relu", [3, 0, 1]),
        ("sigmoid", [0.9526, 0.2689, 0.7311]),
        ("tanh", [0.9951, -0.7616, 0.7616]),
    ],
)
def test_dense_layer_applies_each_activation(load_reference, activation, outputs):
    actual = load_reference("dense-layer")(tensor([1, 2]), **build_example_network(activation)[0])
    assert_close(actual, tensor(outputs), rtol=0, atol=5e-5)


def test_mixed_activations_apply_per_neuron(load_reference):
    actual = load_reference("mixed-activations")(
        tensor([1, 2]), tensor([1, 1], [1, -1]), tensor(0, 0), ["identity", "sigmoid"]
    )
    assert_close(actual, tensor([3, 0.2689]), rtol=0, atol=5e-5)


def test_forward_pass_caches_inputs_scores_and_outputs(load_reference):
    cache = load_reference("forward-pass")(tensor([1, 2], [-1, 0.5]), build_example_network())
    hidden = [[3, 0, 1], [0, 0, 1.5]]
    assert [[cached.tolist() for cached in layer_cache] for layer_cache in cache] == [
        [[[1, 2], [-1, 0.5]], [[3, -1, 1], [-0.5, -1.5, 1.5]], hidden],
        [hidden, [[5], [3]], [[5], [3]]],
    ]


@pytest.mark.parametrize(
    ("row", "activation", "expected"), [([2, 1], "relu", 2), ([1, 2], "sigmoid", 2.14574986), ([1, 2], "identity", 6)]
)
def test_example_network_gives_expected_output(load_reference, row, activation, expected):
    assert load_reference("forward-pass")(tensor(row), build_example_network(activation))[-1][
        2
    ].item() == pytest.approx(expected)


def test_parameter_count_agrees_with_torch(load_reference):
    counts = {(2, 3): 9, (3, 1): 4, (2, 3, 1): 13, (2, 6, 1): 25, (2, 3, 3, 1): 25, (2, 1): 3}
    for widths, count in (counts | {(3, 4): 16, (4, 1): 5, (2, 3, 4, 1): 30}).items():
        assert load_reference("parameter-count")(list(widths)) == count
        assert sum(parameter.numel() for parameter in build_matching_networks("relu", *widths)[0].parameters()) == count


def test_collapsed_layer_equals_linear_network(load_reference):
    weight, bias = load_reference("collapse-affine")(build_example_network("identity"))
    assert (weight.tolist(), bias.tolist()) == ([[-2, 4]], [0])
    (network, layers), x = build_matching_networks("identity", 3, 4, 5, 2), torch.randn(6, 3).double()
    assert_close(nn.functional.linear(x, *load_reference("collapse-affine")(layers)), network(x))


def test_dense_layer_class_validates_shapes_and_values(load_reference):
    layer_class = load_reference("dense-layer-class")
    hidden, last = (
        layer_class([build_neuron(1, 1), build_neuron(1, -1), build_neuron(-1, 1)]),
        layer_class([build_neuron(1, -1, 2)]),
    )
    assert (hidden.reads, hidden.answers, last.reads, last.answers) == ((2,), (3,), (3,), (1,))
    assert hidden.forward(tensor([1, 2])).tolist() == hidden.forward_by_neuron(tensor([1, 2])).tolist() == [[3, 0, 1]]
    with pytest.raises(ValueError, match="width"):
        layer_class([build_neuron(1, 1), build_neuron(1, 1, 1)])
    with pytest.raises(ValueError, match="shape"):
        hidden.forward(tensor([1, 2, 3]))
    overflowed = hidden.forward(tensor([1e308, 1e308]))
    assert overflowed[0, 0] == math.inf
    with pytest.raises(ValueError, match="finite"):
        last.forward(overflowed)


def test_layer_stack_raises_on_shape_mismatch(load_reference):
    def get_stack_shapes(*shapes):
        stack = load_reference("layer-stack")([{"reads": reads, "answers": answers} for reads, answers in shapes])
        return stack.reads, stack.answers

    assert get_stack_shapes(((2,), (3,)), ((3,), (4,)), ((4,), (1,))) == ((2,), (1,))
    assert get_stack_shapes(((8,), (5,)), ((5,), (8,))) == ((8,), (8,))
    with pytest.raises(ValueError, match=r"\(4,\).*\(5,\)"):
        get_stack_shapes(((2,), (3,)), ((3,), (4,)), ((5,), (1,)))
    with pytest.raises(ValueError, match=r"\(8, 26, 26\).*\(5408,\)"):
        get_stack_shapes(((1, 28, 28), (8, 26, 26)), ((8 * 26 * 26,), (1,)))


@pytest.mark.parametrize("purpose", ["predicting", "training"])
def test_run_network_agrees_with_torch_in_each_mode(load_reference, purpose):
    bn, x = nn.BatchNorm1d(3).double(), torch.randn(5, 3).double()
    vectors = {"gamma": bn.weight, "beta": bn.bias, "mean": bn.running_mean, "var": bn.running_var}
    stored = {name: nn.init.uniform_(vector, 0.1, 2).clone() for name, vector in vectors.items()}
    expected = nn.Sequential(bn, nn.Dropout(0.25)).train(purpose == "training")(x)
    layers = [{"kind": "batch_norm", "eps": bn.eps, **stored}, {"kind": "dropout", "rate": 0.25, "mask": expected != 0}]
    assert_close(load_reference("pass-purpose")(x, layers, purpose), expected)


def test_dead_units_have_zero_gradient(load_reference):
    x, weight, bias = tensor([1, 2], [-1, 0.5]), tensor([1, 1], [1, -1], [0, 1]), tensor(0, 0, -2).requires_grad_()
    nn.functional.linear(x, weight, bias).relu().sum().backward()
    assert load_reference("dead-units")(x, weight, bias).tolist() == (bias.grad == 0).tolist() == [False, True, True]


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_forward_and_backward_agree_with_autograd(load_reference, activation):
    network, layers = build_matching_networks(activation, 3, 4, 2)
    x, gradient = torch.randn(5, 3).double().requires_grad_(), torch.randn(5, 4).double()
    cache = load_reference("forward-pass")(x, layers)
    assert_close(cache[-1][2], network(x))
    expected = torch.autograd.grad(network[0](x), (x, *network[0].parameters()), gradient)
    assert_close(load_reference("dense-backward")(*cache[0], layers[0]["weight"], activation, gradient), expected)


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_training_agrees_with_sgd(load_reference, activation):
    network, layers = build_matching_networks(activation, 2, 4, 3, 1)
    x, y = torch.randn(6, 2).double(), tensor(0, 1, 1, 0, 1, 0)
    trained = load_reference("train-network")(x, y, layers, 0.5, 20)
    optimizer = torch.optim.SGD(network.parameters(), lr=0.5)
    for _ in range(20):
        optimizer.zero_grad()
        nn.BCEWithLogitsLoss()(network(x)[:, 0], y).backward()
        optimizer.step()
    assert_close([layer[key] for layer in trained for key in ("weight", "bias")], list(network.parameters()))
