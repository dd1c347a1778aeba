"""Pitfalls of the transition-layer problem."""

import torch
import torch.nn.functional as F
from torch import Tensor

from judge.problem.api import Pitfall, Steps, offsets, replaces, wraps

from ..densenet_pitfalls import EXTRA_BIAS, attach_variants, preserves_channel_count, reorder_1x1_stage


def average_quadrants(steps: Steps, x: Tensor) -> Tensor:
    rows, columns = x.shape[2] // 2, x.shape[3] // 2
    return x[..., : 2 * rows, : 2 * columns].reshape(*x.shape[:2], 2, rows, 2, columns).mean((2, 4))


PITFALLS = [
    Pitfall(
        "max-pool",
        "The transition keeps the largest value of each 2x2 patch. It should take their mean: use `F.avg_pool2d`.",
        [replaces("pool_2x2", lambda steps, x: F.max_pool2d(x, 2))],
        hint="Should all four pixels of a patch affect the transition's output?",
    ),
    Pitfall(
        "pool-stride-1",
        "The pool moves one pixel at a time, so its patches overlap and the maps hardly shrink. Its stride is 2.",
        [replaces("pool_2x2", lambda steps, x: F.avg_pool2d(x, 2, stride=1))],
        hint="What size should a 4x4 map have after a transition?",
    ),
    Pitfall(
        "missing-pool",
        "There is no pooling. After the convolution, replace each 2x2 patch with its mean.",
        [replaces("pool_2x2", lambda steps, x: x)],
        deduction=0.4,
        hint="Compare the height and width of your output with those of the input.",
    ),
    Pitfall(
        "summed-pool",
        "Each 2x2 patch is summed but not divided by 4. Take its mean.",
        [wraps("pool_2x2", lambda step, x: 4 * step(x))],
        deduction=0.2,
        hint="What should pooling do to a map whose pixels are all equal?",
    ),
    Pitfall(
        "odd-edge-kept",
        "The last row or column of an odd size is pooled on its own. Drop it: the output size rounds down.",
        [
            replaces("pool_2x2", lambda steps, x: F.avg_pool2d(x, 2, ceil_mode=True)),
            wraps("pool_2x2", lambda step, x: step(F.pad(x, (0, 1, 0, 1)))),
        ],
        deduction=0.1,
        hint="How many whole 2x2 patches fit in a 3x3 map?",
    ),
    Pitfall(
        "trailing-relu",
        "A second ReLU follows the convolution or the pool. A transition has just one, immediately after BN.",
        [
            wraps("pool_2x2", lambda step, x: step(torch.relu(x))),
            wraps("pool_2x2", lambda step, x: torch.relu(step(x))),
        ],
        hint="Can your output ever be negative? Should it be able to?",
    ),
    Pitfall(
        "wrong-order",
        "The steps run in the wrong order. Normalize, apply ReLU, convolve, and then pool.",
        [
            reorder_1x1_stage("conv", "bn", "relu", where=preserves_channel_count),
            reorder_1x1_stage("relu", "bn", "conv"),
            reorder_1x1_stage("bn", "conv", "relu"),
            replaces(
                "transition_layer", lambda steps, x, *arguments: steps.reduce_channels(steps.pool_2x2(x), *arguments)
            ),
        ],
        deduction=0.5,
        hint="Which step sees the raw input, and what does ReLU see?",
    ),
    attach_variants(EXTRA_BIAS, offsets("transition_layer", axis=1)),
    Pitfall(
        "adaptive-pool",
        "An adaptive pool stretches its patches to cover an odd size. Use 2x2 patches, and drop the last row or "
        "column.",
        [replaces("pool_2x2", lambda steps, x: F.adaptive_avg_pool2d(x, (x.shape[2] // 2, x.shape[3] // 2)))],
        deduction=0.1,
        hint="Should the last row of a 3x3 map affect the output?",
    ),
    Pitfall(
        "subsampled",
        "Only the top left pixel of each 2x2 patch is kept, as by a convolution of stride 2. Take the mean of all "
        "four.",
        [
            replaces("pool_2x2", lambda steps, x: x[..., ::2, ::2]),
            replaces("pool_2x2", lambda steps, x: x[..., :-1:2, :-1:2]),
        ],
        hint="Should all four pixels of a patch affect the transition's output?",
    ),
    Pitfall(
        "pool-axes-swapped",
        "The reshape splits each side into two halves, so pixels far apart are averaged. Split it into pairs: `(H // "
        "2, 2)`, not `(2, H // 2)`.",
        [replaces("pool_2x2", average_quadrants)],
        hint="In a 4x4 map, which four pixels make your top left output?",
    ),
]
