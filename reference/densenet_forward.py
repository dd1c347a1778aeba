"""A DenseNet: a stem, dense blocks with transitions between them, global average pooling and a classifier."""

import torch.nn.functional as F
from composite_layer import apply_relu, normalize
from dense_block import dense_block, unpack_layer
from torch import Tensor
from transition_layer import transition_layer


def apply_stem(x: Tensor, weight: Tensor) -> Tensor:
    return F.conv2d(x, weight, padding=1)


def apply_final_bn(x: Tensor, weights: dict, eps: float) -> Tensor:
    return normalize(x, *(weights[f"final_bn_{name}"] for name in ("gamma", "beta", "mean", "var")), eps)


def extract_features(x: Tensor, weights: dict, eps: float) -> Tensor:
    return pool_globally(apply_relu(apply_final_bn(x, weights, eps)))


def pool_globally(x: Tensor) -> Tensor:
    return x.mean((2, 3))


def compute_logits(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return x @ weight.T + bias


def densenet_forward(x: Tensor, weights: dict, growth_rate: int, eps: float = 1e-5) -> Tensor:
    """Return the logits of a DenseNet: (N, C, H, W) in, (N, classes) out."""
    x = apply_stem(x, weights["stem_conv"])
    for index, layers in enumerate(weights["blocks"]):
        x = dense_block(x, layers, growth_rate, eps)
        if index < len(weights["transitions"]):
            x = transition_layer(x, *unpack_layer(weights["transitions"][index]), eps)
    return compute_logits(extract_features(x, weights, eps), weights["fc_weight"], weights["fc_bias"])
