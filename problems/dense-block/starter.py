import torch
import torch.nn.functional as F


def dense_block(
    x: torch.Tensor, layers: list[dict[str, torch.Tensor]], growth_rate: int, eps: float = 1e-5
) -> torch.Tensor:
    """Return the input and then each layer's output, concatenated along the channel dimension."""
    raise NotImplementedError
