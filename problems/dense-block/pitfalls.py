"""Pitfalls of the dense-block problem."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, replaces, wraps


def select_outputs(select: Callable[[list[Tensor]], list[Tensor]], where: Callable[..., bool] | None = None) -> Variant:
    """Return a variant that computes each layer correctly, but returns `select([input, *layer_outputs])`."""

    def run_variant(step: Callable[..., Tensor], x: Tensor, layers: list[Any], growth_rate: int, eps: float) -> Tensor:
        feature_maps = step(x, layers, growth_rate, eps).split([x.shape[1]] + [growth_rate] * len(layers), dim=1)
        return torch.cat(select(list(feature_maps)), dim=1)

    return wraps("dense_block", run_variant, where)


def replace_concatenation(join: Callable[[Tensor, Tensor], Tensor]) -> Variant:
    return replaces(
        "concatenate_channels",
        lambda steps, *feature_maps: join(*feature_maps),
        where=lambda features, new_features: features.shape == new_features.shape,
    )


def keep_normalized_maps(after_relu: bool) -> Variant:
    """Return a variant that concatenates to the normalized feature maps instead of the raw ones."""

    def run_variant(steps: Steps, x: Tensor, layers: list[Any], growth_rate: int, eps: float) -> Tensor:
        for layer in layers:
            *bn, weight = steps.unpack_layer(layer)
            y = steps.normalize(x, *bn, eps)
            x = steps.concatenate_channels(
                steps.apply_relu(y) if after_relu else y, steps.convolve(steps.apply_relu(y), weight)
            )
        return x

    return replaces("dense_block", run_variant)


PITFALLS = [
    Pitfall(
        "reversed-concatenation",
        "The new feature maps are put before the old ones. The block's input comes first, then each output in turn.",
        [
            wraps("concatenate_channels", lambda step, features, new_features: step(new_features, features)),
            select_outputs(lambda feature_maps: feature_maps[::-1]),
        ],
        hint="Which channels of a block's output should equal its input?",
    ),
    Pitfall(
        "only-last-output",
        "Only the last layer's maps are returned. Return the input and every layer's output, concatenated.",
        [select_outputs(lambda feature_maps: feature_maps[-1:])],
        deduction=0.4,
        hint="Count the channels that you return. Should their number depend on how many layers there are?",
    ),
    Pitfall(
        "input-dropped",
        "The layers' outputs are returned without the block's input. It goes in front of them, unchanged.",
        [select_outputs(lambda feature_maps: feature_maps[1:])],
        hint="Your output is C channels short. Which ones?",
    ),
    Pitfall(
        "last-output-dropped",
        "What the last layer read is returned, without its output. Concatenate once more after the loop.",
        [select_outputs(lambda feature_maps: feature_maps[:-1], where=lambda x, layers, *_: len(layers) > 1)],
        hint="Change the last layer's kernel. Does the output change?",
    ),
    Pitfall(
        "wrong-concatenation-axis",
        "The feature maps are concatenated along the batch or the width. Channels are dimension 1: use "
        "`torch.cat(..., dim=1)`.",
        [
            replace_concatenation(lambda *feature_maps: torch.cat(feature_maps)),
            replace_concatenation(lambda *feature_maps: torch.cat(feature_maps, dim=-1)),
        ],
        deduction=0.5,
        hint="Which of N, C, H and W should grow from one layer to the next?",
    ),
    Pitfall(
        "normalised-maps-kept",
        "The old maps are kept as a layer normalized them. BN and ReLU serve that layer's convolution alone: "
        "concatenate its output to the raw maps.",
        [keep_normalized_maps(after_relu=True), keep_normalized_maps(after_relu=False)],
        hint="Do the first C channels of your output equal the input?",
    ),
]
