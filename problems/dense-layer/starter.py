import torch


def dense_layer(
    x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor, activation: str = "identity"
) -> torch.Tensor:
    """Return the outputs of m neurons for each row: (rows, n) in, (rows, m) out."""
    raise NotImplementedError
