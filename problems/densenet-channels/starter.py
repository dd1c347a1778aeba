import torch


def densenet_channel_counts(
    stem_channels: int, growth_rate: int, block_layers: list[int], compression: float
) -> torch.Tensor:
    """Return an int64 tensor: the channels after the stem, then after each block and each transition."""
    raise NotImplementedError
