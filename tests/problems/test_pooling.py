"""The pooling references against PyTorch's functions."""

import pytest
import torch.nn.functional as F

from tests.support.counterpart import assert_agrees


def average_pool(x, kernel_size, stride=None, padding=0, count_include_pad=True):
    return F.avg_pool2d(x, kernel_size, stride, padding, count_include_pad=count_include_pad)


def squeeze_excitation(x, reduce_weight, reduce_bias, expand_weight, expand_bias):
    hidden = F.relu(F.conv2d(F.adaptive_avg_pool2d(x, 1), reduce_weight[..., None, None], reduce_bias))
    return x * F.conv2d(hidden, expand_weight[..., None, None], expand_bias).sigmoid()


@pytest.mark.parametrize(
    ("problem", "counterpart", "gradients"),
    [
        ("max-pool", F.max_pool2d, ["x"]),
        ("average-pool", average_pool, ["x"]),
        ("squeeze-excitation", squeeze_excitation, ["x", "reduce_weight", "reduce_bias", "expand_weight"]),
    ],
)
def test_reference_agrees_with_torch(judge, problem, counterpart, gradients):
    assert_agrees(judge, problem, counterpart, gradients)
