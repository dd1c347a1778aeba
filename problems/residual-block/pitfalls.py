"""Pitfalls of the residual-block problem."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from judge.problem.api import Pitfall, Steps, replaces, wraps


def apply_stride_in_second_conv(
    steps: Steps, x: Tensor, first_stage: Any, second_stage: Any, stride: int, eps: float
) -> Tensor:
    return steps.apply_conv_bn(
        steps.apply_inner_relu(steps.apply_conv_bn(x, first_stage, 1, 1, eps)), second_stage, stride, 1, eps
    )


def project_without_bn(steps: Steps, x: Tensor, shortcut: Any, stride: int, eps: float) -> Tensor:
    return x if shortcut is None else torch.conv2d(x, shortcut["conv_weight"], stride=stride)


def project_only_if_shapes_differ(
    step: Callable[..., Tensor], x: Tensor, shortcut: Any, stride: int, eps: float
) -> Tensor:
    projected = step(x, shortcut, stride, eps)
    return x if projected.shape == x.shape else projected


def is_unambiguous(x: Tensor, shortcut: Any, stride: int, eps: float) -> bool:
    """Return false for a strided 1x1 input, where code that tests the stride and code that tests shapes differ."""
    return stride == 1 or max(x.shape[2:]) > 1


PITFALLS = [
    Pitfall(
        "missing-shortcut",
        "The shortcut is never added, so this is a plain stack of two layers. Add it before the last ReLU.",
        [wraps("add_and_activate", lambda step, residual, identity: step(residual, 0 * residual))],
        deduction=0.5,
        hint="If the second unit gave only zeros, what should the block return?",
    ),
    Pitfall(
        "relu-before-sum",
        "A ReLU is applied to one of the two paths before they are added. Add them as they are, and apply ReLU to the "
        "sum.",
        [
            replaces("add_and_activate", lambda steps, residual, identity: residual.relu() + identity),
            wraps("add_and_activate", lambda step, residual, identity: step(residual.relu(), identity)),
            wraps("compute_shortcut", lambda step, x, unit, *rest: x if unit is None else step(x, unit, *rest).relu()),
        ],
        hint="Could your block ever make a positive input smaller?",
    ),
    Pitfall(
        "missing-final-relu",
        "The sum is returned as it is. Apply ReLU to it.",
        [replaces("add_and_activate", lambda steps, residual, identity: residual + identity)],
        hint="Can your output be negative? Should it be able to?",
    ),
    Pitfall(
        "missing-inner-relu",
        "There is no ReLU between the two units, so together they are one linear map. Apply it after the first BN.",
        [replaces("apply_inner_relu", lambda steps, x: x)],
        hint="Should the second convolution ever see a negative number?",
    ),
    Pitfall(
        "stride-on-second",
        "The stride is in the second convolution. The shapes fit either way, but it belongs to the first.",
        [replaces("compute_residual", apply_stride_in_second_conv)],
        deduction=0.2,
        hint="Only strided blocks are wrong. At which point do the maps shrink?",
    ),
    Pitfall(
        "shortcut-without-bn",
        "The shortcut's convolution is not followed by its BN. It is a whole unit, like the other two.",
        [replaces("compute_shortcut", project_without_bn)],
        deduction=0.2,
        hint="The shortcut's dict has five entries. How many do you read?",
    ),
    Pitfall(
        "shortcut-skipped",
        "The given shortcut is used only when the shapes differ. Use it whenever it is not `None`.",
        [wraps("compute_shortcut", project_only_if_shapes_differ, is_unambiguous)],
        deduction=0.15,
        hint="What decides whether your block uses the shortcut's weights?",
    ),
    Pitfall(
        "shortcut-epsilon",
        "The shortcut's BN always uses an epsilon of 1e-5. Pass `eps` to all three units.",
        [wraps("compute_shortcut", lambda step, x, unit, stride, eps: step(x, unit, stride, 1e-5))],
        deduction=0.1,
        hint="Only blocks with both a shortcut and another `eps` are wrong. Where does `eps` go?",
    ),
]
