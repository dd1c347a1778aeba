"""Pitfalls of the densenet-forward problem."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

from judge.problem.api import Pitfall, Variant, replaces, wraps

from ..densenet_pitfalls import EPSILON_IGNORED, MISSING_EPSILON, attach_variants, fix_epsilon


def use_eps_in_final_bn_only(step: Callable[..., Tensor], x: Tensor, weights: dict, *rest: float) -> Tensor:
    """Use the default epsilon everywhere but in the final BN, where a shifted variance has the effect of `eps`."""
    growth_rate, eps = rest
    return step(x, {**weights, "final_bn_var": weights["final_bn_var"] + (eps - 1e-5)}, growth_rate, 1e-5)


def transform_output(step: str, transform: Callable[[Tensor], Tensor]) -> Variant:
    return wraps(step, lambda step, *arguments: transform(step(*arguments)))


PITFALLS = [
    Pitfall(
        "missing-final-bn",
        "The last block's maps are not normalized. Apply the `final_bn` vectors, then ReLU, before the global pool.",
        [replaces("apply_final_bn", lambda steps, x, weights, eps: x)],
        hint="Does every entry of `weights` reach your output?",
    ),
    Pitfall(
        "missing-final-relu",
        "The feature maps are pooled without a ReLU. It goes between the final BN and the global pool.",
        [replaces("extract_features", lambda steps, *arguments: steps.pool_globally(steps.apply_final_bn(*arguments)))],
        hint="Should the global pool ever see a negative number?",
    ),
    Pitfall(
        "squeezed-batch",
        "A batch of one image loses its batch dimension, as it does under a bare `squeeze()`. Use `flatten(1)`, or "
        "take the mean over dimensions 2 and 3.",
        [
            transform_output("compute_logits", lambda logits: logits.squeeze(0)),
            transform_output("compute_logits", torch.squeeze),
        ],
        deduction=0.1,
        hint="What shape do you return for a single image?",
    ),
    Pitfall(
        "softmax-returned",
        "The scores go through a softmax, or its logarithm. Return the classifier's output as it is.",
        [
            transform_output("compute_logits", lambda logits: logits.softmax(-1)),
            transform_output("compute_logits", lambda logits: logits.log_softmax(-1)),
        ],
        deduction=0.2,
        hint="Add 1 to every entry of `fc_bias`. What should happen to the output?",
    ),
    Pitfall(
        "missing-classifier-bias",
        "`fc_bias` is never added. The convolutions have no bias, but the classifier does.",
        [wraps("compute_logits", lambda step, x, weight, bias: step(x, weight, 0 * bias))],
        deduction=0.2,
        hint="What should the logits be if `fc_weight` is all zeros?",
    ),
    Pitfall(
        "global-max-pool",
        "The classifier reads each map's largest value. It should read each map's mean.",
        [replaces("pool_globally", lambda steps, x: x.amax((2, 3)))],
        deduction=0.2,
        hint="Should every pixel of the last maps affect the logits?",
    ),
    Pitfall(
        "unpadded-stem",
        "The stem's convolution has no padding, so it shrinks the image. Pad it by 1, like every 3x3 convolution here.",
        [replaces("apply_stem", lambda steps, x, weight: F.conv2d(x, weight))],
        deduction=0.2,
        hint="Print the height and width that the first block receives.",
    ),
    Pitfall(
        "rectified-stem",
        "A ReLU follows the stem. The stem is a plain convolution: the layers that read it apply their own.",
        [transform_output("apply_stem", torch.relu)],
        deduction=0.2,
        hint="Can the first block's input be negative? Should it be able to?",
    ),
    attach_variants(
        MISSING_EPSILON, *(fix_epsilon(step, 0.0) for step in ("dense_block", "transition_layer", "apply_final_bn"))
    ),
    attach_variants(
        EPSILON_IGNORED,
        *(fix_epsilon(step, 1e-5) for step in ("dense_block", "transition_layer", "apply_final_bn")),
        wraps("densenet_forward", use_eps_in_final_bn_only),
    ),
    Pitfall(
        "final-relu-after-pool",
        "The final ReLU comes after the global pool, so negative pixels pull the means down. Apply ReLU first, then "
        "average.",
        [
            replaces(
                "extract_features",
                lambda steps, *arguments: steps.apply_relu(steps.pool_globally(steps.apply_final_bn(*arguments))),
            )
        ],
        deduction=0.2,
        hint="What feature should a normalized map of 1 and -1 give?",
    ),
    Pitfall(
        "global-sum-pool",
        "Each map is summed but not divided by its number of pixels. Take its mean.",
        [replaces("pool_globally", lambda steps, x: x.sum((2, 3)))],
        deduction=0.2,
        hint="Should a larger image of the same constant value give larger features?",
    ),
]
