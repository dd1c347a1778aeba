"""The references of the Basics track against PyTorch's functions."""

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from tests.support.counterpart import assert_agrees


def layer_norm(x, gamma, beta, eps=1e-5):
    return F.layer_norm(x, gamma.shape, gamma, beta, eps)


def batch_norm(x, gamma, beta, running_mean, running_var, eps=1e-5, momentum=0.1, training=True):
    return F.batch_norm(x, running_mean, running_var, gamma, beta, training, momentum, eps)


def cross_entropy(logits, targets, ignore_index=-100, label_smoothing=0.0):
    return F.cross_entropy(logits, targets, ignore_index=ignore_index, label_smoothing=label_smoothing)


def kaiming_scale(shape, mode="fan_in", negative_slope=0.0, distribution="normal"):
    """Recover the scale, which PyTorch does not return, by dividing its weights by the same samples at scale 1."""
    initialize = {"normal": nn.init.kaiming_normal_, "uniform": nn.init.kaiming_uniform_}[distribution]
    weight = initialize(torch.empty(shape).double(), negative_slope, mode, generator=torch.Generator().manual_seed(0))
    unit, generator = torch.empty_like(weight), torch.Generator().manual_seed(0)
    if distribution == "normal":
        unit.normal_(generator=generator)
    else:
        unit.uniform_(-1, 1, generator=generator)
    return (weight.norm() / unit.norm()).item()


def swiglu(x, gate_weight, up_weight, down_weight):
    gate, up = F.linear(x, gate_weight), F.linear(x, up_weight)
    return F.linear(F.glu(torch.cat([gate * up, gate], -1)), down_weight)


COUNTERPARTS = {
    "softmax": (lambda x, dim=-1: F.softmax(x, dim), []),
    "layer-norm": (layer_norm, ["x", "gamma", "beta"]),
    "batch-norm": (batch_norm, ["x", "gamma", "beta"]),
    "gelu": (lambda x, approximate="none": F.gelu(x, approximate=approximate), ["x"]),
    "cross-entropy": (cross_entropy, ["logits"]),
    "embedding": (F.embedding, ["weight"]),
    "kaiming-scale": (kaiming_scale, []),
    "rms-norm": (lambda x, gamma, eps=1e-5: F.rms_norm(x, gamma.shape, gamma, eps), ["x", "gamma"]),
    "swiglu": (swiglu, ["x", "gate_weight", "up_weight", "down_weight"]),
}


@pytest.mark.parametrize("problem", COUNTERPARTS)
def test_reference_agrees_with_torch(judge, problem):
    assert_agrees(judge, problem, *COUNTERPARTS[problem])


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize("p", [0.0, 0.3, 0.9, 1.0])
def test_dropout_agrees_with_torch_given_the_same_mask(judge, p, training):
    dropout = judge.get_evaluator("dropout").problem.reference.namespace["dropout"]
    x = torch.linspace(-3, 3, 60).double().reshape(6, 10).requires_grad_()
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.manual_seed(0)
        expected = F.dropout(x, p, training)
        actual = dropout(x, expected != 0, p, training)
        gradients = [torch.autograd.grad(output.sin().sum(), x) for output in (actual, expected)]
    torch.testing.assert_close((actual, gradients[0]), (expected, gradients[1]), rtol=1e-12, atol=0)
