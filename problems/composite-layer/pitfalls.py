"""Pitfalls of the composite-layer problem."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, offsets, replaces, wraps

from ..densenet_pitfalls import (
    EPSILON_IGNORED,
    EXTRA_BIAS,
    MISSING_EPSILON,
    MISSING_RELU,
    WRONG_ORDER,
    attach_variants,
    preserves_channel_count,
)


def reorder_operations(*order: str) -> Variant:
    """Return a variant that runs "bn", "relu" and "conv" in `order`."""

    def run_variant(steps: Steps, x: Tensor, *arguments: Any) -> Tensor:
        *bn, weight, eps = arguments
        operations = {
            "bn": lambda x: steps.normalize(x, *bn, eps),
            "relu": steps.apply_relu,
            "conv": lambda x: steps.convolve(x, weight),
        }
        for name in order:
            x = operations[name](x)
        return x

    return replaces(
        "composite_layer", run_variant, preserves_channel_count if order.index("conv") < order.index("bn") else None
    )


def pad_before_normalization(steps: Steps, x: Tensor, *arguments: Any) -> Tensor:
    *bn, weight, eps = arguments
    padded = steps.apply_relu(steps.normalize(steps.pad_input(x), *bn, eps))
    return steps.convolve(padded, weight)[..., 1:-1, 1:-1]


def change_padding(**pad_options: Any) -> Variant:
    return replaces("pad_input", lambda steps, x: F.pad(x, (1, 1, 1, 1), **pad_options))


def use_batch_statistics(correction: int) -> Variant:
    """Return a variant that normalizes by the batch's mean and variance, with this `correction`."""

    def run_variant(step: Callable[..., Tensor], x: Tensor, mean: Tensor, var: Tensor, eps: float) -> Tensor:
        return step(x, x.mean((0, 2, 3)), x.var((0, 2, 3), correction=correction), eps)

    # PyTorch raises for one value per channel, and with two the output is mostly rounding error.
    return wraps("standardize", run_variant, where=lambda x, *_: x[:, 0].numel() > 2)


PITFALLS = [
    attach_variants(
        WRONG_ORDER,
        reorder_operations("conv", "bn", "relu"),
        reorder_operations("conv", "relu", "bn"),
        reorder_operations("relu", "conv", "bn"),
        reorder_operations("relu", "bn", "conv"),
        reorder_operations("bn", "conv", "relu"),
    ),
    Pitfall(
        "missing-padding",
        "The 3x3 convolution has no padding, so it loses two rows and two columns. Pad by 1.",
        [replaces("pad_input", lambda steps, x: x)],
        hint="Compare the height and width of your output with those of the input.",
    ),
    attach_variants(MISSING_EPSILON, wraps("compute_std", lambda step, var, eps: step(var, 0.0))),
    attach_variants(
        EXTRA_BIAS,
        offsets("composite_layer", axis=1),
        offsets("composite_layer", axis=1, where=preserves_channel_count),
    ),
    Pitfall(
        "epsilon-outside-sqrt",
        "Epsilon is added after the square root. It goes inside: `sqrt(var + eps)`.",
        [replaces("compute_std", lambda steps, var, eps: torch.sqrt(var) + eps)],
        deduction=0.15,
        hint="Look at how far the square root reaches in the formula.",
    ),
    attach_variants(EPSILON_IGNORED, wraps("compute_std", lambda step, var, eps: step(var, 1e-5))),
    Pitfall(
        "missing-sqrt",
        "The input is divided by the variance. Divide by its square root, the standard deviation.",
        [replaces("compute_std", lambda steps, var, eps: var + eps)],
        hint="You are given a variance. Is that in the same units as the input?",
    ),
    Pitfall(
        "batch-statistics",
        "The mean and variance are computed from the batch, as in training. Use the ones that you are given; an "
        "`nn.BatchNorm2d` needs `.eval()` for that.",
        [use_batch_statistics(correction=0), use_batch_statistics(correction=1)],
        deduction=0.4,
        hint="Change the mean that you pass in. Does the output change?",
    ),
    Pitfall(
        "missing-affine",
        "Gamma, beta or both are omitted. After standardizing, multiply by gamma and add beta.",
        [
            wraps("scale_and_shift", lambda step, x, gamma, beta: step(x, torch.ones_like(gamma), beta)),
            wraps("scale_and_shift", lambda step, x, gamma, beta: step(x, gamma, torch.zeros_like(beta))),
            replaces("scale_and_shift", lambda steps, x, gamma, beta: x),
        ],
        hint="BN has four vectors. Does each of them reach the output?",
    ),
    attach_variants(MISSING_RELU, replaces("apply_relu", lambda steps, x: x)),
    Pitfall(
        "trailing-relu",
        "A second ReLU follows the convolution. Return the convolution's output as it is, negative values too.",
        [wraps("convolve", lambda step, x, weight: torch.relu(step(x, weight)))],
        hint="Can your output ever be negative? Should it be able to?",
    ),
    Pitfall(
        "flipped-kernel",
        "The kernel is flipped, as in a true convolution. Layers use a cross-correlation: the top left weight "
        "multiplies the top left neighbor.",
        [wraps("convolve", lambda step, x, weight: step(x, weight.flip(2, 3)))],
        deduction=0.2,
        hint="Try a kernel with a single 1 off its center. Which way does the image shift?",
    ),
    Pitfall(
        "wrong-padding",
        "The convolution's padding is not zeros. Pad with zeros, after BN and ReLU: padding that goes through BN does "
        "not stay zero.",
        [
            replaces("composite_layer", pad_before_normalization),
            change_padding(mode="reflect"),
            change_padding(mode="replicate"),
            change_padding(mode="circular"),
            change_padding(value=1.0),
        ],
        deduction=0.2,
        hint="Only the edge of your output is wrong. What lies just outside the image when you convolve?",
    ),
]
