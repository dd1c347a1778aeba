import torch


def dead_units(x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    """Return, for each ReLU unit, whether it is inactive for every row."""
    raise NotImplementedError
