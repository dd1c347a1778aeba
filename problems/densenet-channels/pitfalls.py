"""Pitfalls of the densenet-channels problem."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from judge.problem.api import Pitfall, Variant, replaces, wraps

MAIN_STEP = "densenet_channel_counts"


def replace_rounding(rounding: Callable[[float], float]) -> Variant:
    return replaces("compress_channels", lambda steps, channels, compression: rounding(channels * compression))


def append_last_transition(
    step: Callable[..., Tensor], stem: int, growth_rate: int, blocks: list[int], compression: float
) -> Tensor:
    return step(stem, growth_rate, [*blocks, 1], compression)[:-1]


def compress_last_count(step: Callable[..., Tensor], *arguments: Any) -> Tensor:
    counts = append_last_transition(step, *arguments)
    return torch.cat([counts[:-2], counts[-1:]])


def round_at_end(steps: Any, stem: int, growth_rate: int, blocks: list[int], compression: float) -> Tensor:
    """Keep fractional channel counts between blocks, and round them down only in the result."""
    counts = [stem]
    for layer_count in blocks:
        grown = steps.add_block_channels(counts[-1], layer_count, growth_rate)
        counts += [grown, grown * compression]
    return torch.tensor([int(count) for count in counts[:-1]])


def detect_last_block_by_depth(
    steps: Any, stem: int, growth_rate: int, blocks: list[int], compression: float
) -> Tensor:
    """Skip the transition after every block that has as many layers as the last one."""
    counts = [stem]
    for layer_count in blocks:
        counts.append(steps.add_block_channels(counts[-1], layer_count, growth_rate))
        if layer_count != blocks[-1]:
            counts.append(steps.compress_channels(counts[-1], compression))
    return torch.tensor(counts)


PITFALLS = [
    Pitfall(
        "rounds-up",
        "A transition's count is rounded up, or to the nearest. Round it down.",
        [replace_rounding(math.ceil), replace_rounding(round), replace_rounding(lambda count: int(count + 0.5))],
        deduction=0.2,
        hint="How many channels should be left when 43 are halved?",
    ),
    Pitfall(
        "rounds-late",
        "Fractions of a channel are carried into the next block. Round down at each transition, and go on from there.",
        [replaces(MAIN_STEP, round_at_end)],
        deduction=0.2,
        hint="Print your running count after each transition. Is it an integer?",
    ),
    Pitfall(
        "compresses-last-block",
        "The last block's channels are compressed too. Transitions lie only between blocks.",
        [wraps(MAIN_STEP, append_last_transition), wraps(MAIN_STEP, compress_last_count)],
        hint="How many transitions does a network of one block have?",
    ),
    Pitfall(
        "missing-stem",
        "The stem's own count is missing. It is the first entry of the result.",
        [wraps(MAIN_STEP, lambda step, *arguments: step(*arguments)[1:])],
        deduction=0.2,
        hint="A network of one block should give two counts. Which two?",
    ),
    Pitfall(
        "always-halves",
        "Every transition halves, whatever `compression` says. Multiply by the argument.",
        [wraps("compress_channels", lambda step, channels, compression: step(channels, 0.5))],
        deduction=0.2,
        hint="What should a compression of 1 do?",
    ),
    Pitfall(
        "one-layer-short",
        "A block adds channels for one layer too few. C + (L - 1) K is what its last layer reads; the block returns C "
        "+ L K.",
        [
            wraps(
                "add_block_channels",
                lambda step, channels, layer_count, growth_rate: step(channels, layer_count - 1, growth_rate),
            )
        ],
        hint="How many channels does a block of one layer add?",
    ),
    Pitfall(
        "last-block-by-depth",
        "A block loses its transition when it has as many layers as the last one. Identify the last block by its "
        "index.",
        [replaces(MAIN_STEP, detect_last_block_by_depth)],
        deduction=0.2,
        hint="How many counts do you return for the blocks [4, 4]?",
    ),
    Pitfall(
        "compression-inverted",
        "`compression` is taken as the fraction that a transition removes. It is the fraction that is kept.",
        [wraps("compress_channels", lambda step, channels, compression: step(channels, 1 - compression))],
        hint="How many of 100 channels should a compression of 0.75 leave?",
    ),
    Pitfall(
        "never-zero",
        "A transition always keeps at least one channel. The rule only rounds down, so it may leave 0.",
        [wraps("compress_channels", lambda step, *arguments: max(1, step(*arguments)))],
        deduction=0.1,
        hint="What is a sixteenth of 5, rounded down?",
    ),
    Pitfall(
        "input-channels-dropped",
        "A block's count holds only the channels that its layers make. It keeps its input channels too.",
        [wraps("add_block_channels", lambda step, channels, *rest: step(0, *rest))],
        hint="Change `stem_channels`. Does the first block's count change?",
    ),
]
