import torch


def rope(
    x: torch.Tensor, positions: torch.Tensor | None = None, base: float = 10000.0, interleaved: bool = True
) -> torch.Tensor:
    """Rotate each pair of features by its token's position: (..., L, d) in and out."""
    raise NotImplementedError
