import torch


def train_network(
    x: torch.Tensor, y: torch.Tensor, layers: list[dict], learning_rate: float, epochs: int
) -> list[dict]:
    """Return the layers after full-batch gradient descent on the mean binary cross-entropy of the last score."""
    raise NotImplementedError
