import torch


def run_network(x: torch.Tensor, layers: list[dict], purpose: str = "predicting") -> torch.Tensor:
    """Return the outputs of a network of dense, dropout and batch normalization layers."""
    raise NotImplementedError
