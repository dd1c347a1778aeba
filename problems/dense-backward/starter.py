import torch


def dense_backward(
    inputs: torch.Tensor,
    scores: torch.Tensor,
    outputs: torch.Tensor,
    weight: torch.Tensor,
    activation: str,
    grad_outputs: torch.Tensor,
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Return the gradients of the inputs, the weight and the bias."""
    raise NotImplementedError
