"""The DenseNet references against PyTorch's modules, and against the values in the statements."""

import itertools

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from judge.problem.problem_set import ProblemSet
from judge.problem.reference import Reference

EPS = 0.01


@pytest.fixture(scope="module")
def load_steps(root):
    torch.manual_seed(0)
    return lambda problem: Reference(ProblemSet(root)[problem].reference_path).namespace


def create_images(channels):
    return torch.randn(2, channels, 5, 7, dtype=torch.float64, requires_grad=True)


def build_batch_norm(channels):
    bn = nn.BatchNorm2d(channels, eps=EPS).double().eval()
    for vector in bn.weight, bn.bias, bn.running_mean, bn.running_var:
        nn.init.uniform_(vector, 0.1, 2)
    vectors = {"bn_gamma": bn.weight, "bn_beta": bn.bias, "bn_mean": bn.running_mean, "bn_var": bn.running_var}
    return bn, vectors


def build_stage(channels, out_channels, kernel):
    bn, vectors = build_batch_norm(channels)
    conv = nn.Conv2d(channels, out_channels, kernel, padding=kernel // 2, bias=False).double()
    return nn.Sequential(bn, nn.ReLU(), conv), {**vectors, "conv_weight": conv.weight}


def assert_values_and_gradients_close(actual, expected, x):
    assert_close(actual, expected, rtol=1e-10, atol=1e-12)
    grad_output = torch.randn_like(actual)
    assert_close(*(torch.autograd.grad(tensor, x, grad_output) for tensor in (actual, expected)), rtol=1e-9, atol=1e-11)


def test_output_size_agrees_with_conv1d(load_steps):
    output_size = load_steps("conv-output-size")["conv_output_size"]
    for size, kernel, stride, padding in itertools.product((5, 6, 7), (1, 2, 3), (1, 2, 3), (0, 1, 2)):
        output = nn.Conv1d(1, 1, kernel, stride, padding)(torch.zeros(1, size))
        assert output_size(size, kernel, stride, padding) == output.shape[-1]
    assert (output_size(32, 3, 1, 1), output_size(32, 3), output_size(28, 3)) == (32, 30, 26)


@pytest.mark.parametrize("training", [False, True])
def test_batch_norm_agrees_with_torch(load_steps, training):
    (bn, vectors), x = build_batch_norm(3), create_images(3)
    actual = load_steps("batch-norm-2d")["batch_norm_2d"](
        x, *(tensor.clone() for tensor in vectors.values()), EPS, training
    )
    assert_values_and_gradients_close(actual, bn.train(training)(x), x)


def test_composite_layer_agrees_with_torch(load_steps):
    (module, layer), x = build_stage(3, 2, 3), create_images(3)
    assert_values_and_gradients_close(
        load_steps("composite-layer")["composite_layer"](x, **layer, eps=EPS), module(x), x
    )


def test_bottleneck_layer_agrees_with_torch(load_steps):
    (first, first_weights), (second, second_weights), x = build_stage(3, 4, 1), build_stage(4, 2, 3), create_images(3)
    actual = load_steps("bottleneck-layer")["bottleneck_layer"](
        x, *first_weights.values(), *second_weights.values(), EPS
    )
    assert_values_and_gradients_close(actual, second(first(x)), x)


def test_transition_layer_agrees_with_torch(load_steps):
    (module, layer), x = build_stage(4, 2, 1), create_images(4)
    assert_values_and_gradients_close(
        load_steps("transition-layer")["transition_layer"](x, **layer, eps=EPS), nn.AvgPool2d(2)(module(x)), x
    )


def run_dense_block(x, stages):
    feature_maps = [x]
    for module, _ in stages:
        feature_maps.append(module(torch.cat(feature_maps, 1)))
    return torch.cat(feature_maps, 1)


@pytest.mark.parametrize("growth_rate", [12, 32])
def test_dense_block_agrees_with_torch(load_steps, growth_rate):
    stages, x = [build_stage(3 + index * growth_rate, growth_rate, 3) for index in range(3)], create_images(3)
    actual = load_steps("dense-block")["dense_block"](x, [layer for _, layer in stages], growth_rate, EPS)
    assert actual.shape == (2, 3 + 3 * growth_rate, 5, 7)
    assert_values_and_gradients_close(actual, run_dense_block(x, stages), x)


def test_densenet_forward_agrees_with_torch(load_steps):
    stem, fc, x = nn.Conv2d(3, 4, 3, padding=1, bias=False).double(), nn.Linear(6, 5).double(), create_images(3)
    blocks = [[build_stage(4, 2, 3), build_stage(6, 2, 3)], [build_stage(4, 2, 3)]]
    (transition_module, transition), (bn, vectors) = build_stage(8, 4, 1), build_batch_norm(6)
    weights = {
        "stem_conv": stem.weight,
        "blocks": [[layer for _, layer in block] for block in blocks],
        "transitions": [transition],
        **{f"final_{name}": vector for name, vector in vectors.items()},
        "fc_weight": fc.weight,
        "fc_bias": fc.bias,
    }
    feature_maps = run_dense_block(nn.AvgPool2d(2)(transition_module(run_dense_block(stem(x), blocks[0]))), blocks[1])
    head = nn.Sequential(bn, nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten(), fc)
    assert_values_and_gradients_close(
        load_steps("densenet-forward")["densenet_forward"](x, weights, 2, EPS), head(feature_maps), x
    )


def test_channel_counts_match_densenet_121(load_steps):
    counts = load_steps("densenet-channels")["densenet_channel_counts"](64, 32, [6, 12, 24, 16], 0.5)
    assert_close(counts, torch.tensor([64, 256, 128, 512, 256, 1024, 512, 1024]))


def test_identity_batch_norm_leaves_relu_and_convolution(load_steps):
    layer = load_steps("composite-layer")
    x = torch.tensor([[[[1, -1], [0, 2]], [[0, 1], [-2, 1]]]]).double()
    ones, zeros = torch.ones(2).double(), torch.zeros(2).double()
    identity = ones, zeros, zeros, ones
    assert_close(layer["normalize"](x, *identity, 1e-5), x / (1 + 1e-5) ** 0.5)
    assert layer["normalize"](x, *identity, 0).equal(x)
    assert layer["apply_relu"](x).tolist() == [[[[1, 0], [0, 2]], [[0, 1], [0, 1]]]]
    assert layer["composite_layer"](x, *identity, torch.ones(1, 2, 3, 3).double(), 0).tolist() == [[[[5, 5], [5, 5]]]]


@pytest.mark.parametrize("problem", ["bottleneck-layer", "dense-block", "transition-layer", "densenet-forward"])
def test_missing_epsilon_is_diagnosed_in_dependent_problems(judge, root, problem):
    source = Reference(ProblemSet(root)[problem].reference_path).source.replace("var + eps", "var")
    assert judge.submit(source, problem).pitfalls == ["missing-epsilon"]
