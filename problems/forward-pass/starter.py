import torch


def forward_pass(x: torch.Tensor, layers: list[dict]) -> list[tuple[torch.Tensor, torch.Tensor, torch.Tensor]]:
    """Return the inputs, scores and outputs of each layer."""
    raise NotImplementedError
