import torch


def sinusoidal_positions(length: int, width: int, base: float = 10000.0, start: int = 0) -> torch.Tensor:
    """Return a float64 table of shape (length, width), with one row for each position from `start` on."""
    raise NotImplementedError
