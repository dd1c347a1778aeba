"""The channels along a DenseNet: blocks add to them, and the transitions between blocks compress them."""

import math

import torch
from torch import Tensor


def add_block_channels(channels: int, layer_count: int, growth_rate: int) -> int:
    return channels + layer_count * growth_rate


def compress_channels(channels: int, compression: float) -> int:
    return math.floor(channels * compression)


def densenet_channel_counts(
    stem_channels: int, growth_rate: int, block_layers: list[int], compression: float
) -> Tensor:
    """Return an int64 tensor: the channels after the stem, then after each block and each transition."""
    counts = [stem_channels]
    for index, layer_count in enumerate(block_layers):
        if index > 0:
            counts.append(compress_channels(counts[-1], compression))
        counts.append(add_block_channels(counts[-1], layer_count, growth_rate))
    return torch.tensor(counts)
