"""The convolution references against PyTorch's functions and modules."""

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.utils import fuse_conv_bn_weights

from tests.support.counterpart import assert_agrees


def depthwise_separable(x, depthwise_weight, pointwise_weight, bias=None, stride=1, padding=0):
    return F.conv2d(F.conv2d(x, depthwise_weight, None, stride, padding, groups=x.shape[1]), pointwise_weight, bias)


def residual_block(x, first, second, shortcut=None, stride=1, eps=1e-5):
    def apply_conv_bn(x, unit, stride):
        y = F.conv2d(x, unit["conv_weight"], None, stride, unit["conv_weight"].shape[2] // 2)
        return F.batch_norm(y, unit["bn_mean"], unit["bn_var"], unit["bn_gamma"], unit["bn_beta"], eps=eps)

    return F.relu(
        apply_conv_bn(F.relu(apply_conv_bn(x, first, stride)), second, 1)
        + (apply_conv_bn(x, shortcut, stride) if shortcut else x)
    )


def patch_embedding(x, weight, bias, class_token, positions, patch_size):
    tokens = F.linear(F.unfold(x, patch_size, stride=patch_size).mT, weight, bias)
    return torch.cat([class_token.repeat(len(x), 1, 1), tokens], 1) + positions


def conv2d_backward(grad_out, x, weight, stride=1, padding=0):
    bias = x.new_zeros(len(weight))
    return torch.autograd.functional.vjp(
        lambda *tensor: F.conv2d(*tensor, stride, padding), (x, weight, bias), grad_out
    )[1]


def fold_batch_norm(weight, bias, bn_gamma, bn_beta, bn_mean, bn_var, eps=1e-5):
    return fuse_conv_bn_weights(weight, bias, bn_mean, bn_var, eps, bn_gamma, bn_beta)


@pytest.mark.parametrize(
    ("problem", "counterpart", "gradients"),
    [
        ("conv2d", F.conv2d, ["x", "weight", "bias"]),
        ("depthwise-separable", depthwise_separable, ["x", "depthwise_weight", "pointwise_weight", "bias"]),
        ("residual-block", residual_block, ["x"]),
        ("patch-embedding", patch_embedding, ["x", "weight", "bias", "class_token", "positions"]),
        ("conv-backward", conv2d_backward, []),
        ("fold-batch-norm", fold_batch_norm, []),
    ],
)
def test_reference_agrees_with_torch(judge, problem, counterpart, gradients):
    assert_agrees(judge, problem, counterpart, gradients)


def test_folded_convolution_equals_conv_then_batch_norm(judge):
    fold = judge.get_evaluator("fold-batch-norm").problem.reference.namespace["fold_batch_norm"]
    torch.manual_seed(0)
    conv, bn = nn.Conv2d(2, 3, (3, 2), stride=2, padding=1).double(), nn.BatchNorm2d(3, eps=0.1).double().eval()
    vectors = [nn.init.uniform_(tensor, 0.5, 2) for tensor in (bn.weight, bn.bias, bn.running_mean, bn.running_var)]
    x = torch.randn(2, 2, 5, 6).double()
    torch.testing.assert_close(F.conv2d(x, *fold(conv.weight, conv.bias, *vectors, bn.eps), 2, 1), bn(conv(x)))
