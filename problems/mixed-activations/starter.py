import torch


def mixed_activations(
    x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor, activations: list[str]
) -> torch.Tensor:
    """Apply a dense layer with one activation for each neuron: (rows, n) in, (rows, m) out."""
    raise NotImplementedError
