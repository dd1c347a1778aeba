import math

import torch


def gelu(x: torch.Tensor, approximate: str = "none") -> torch.Tensor:
    """Return the GELU of each value: exact for "none", approximate for "tanh"."""
    raise NotImplementedError
