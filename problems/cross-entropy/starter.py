import torch


def cross_entropy(
    logits: torch.Tensor, targets: torch.Tensor, ignore_index: int = -100, label_smoothing: float = 0.0
) -> torch.Tensor:
    """Return the mean loss of the rows that are not ignored: (N, C) scores and (N,) classes in, one number out."""
    raise NotImplementedError
