import torch


def train_accumulated(
    weight: torch.Tensor, batches: list[tuple[torch.Tensor, torch.Tensor]], accumulation_steps: int, lr: float
) -> torch.Tensor:
    """Return the weight after one pass over the micro-batches, with one update for every accumulation_steps of them."""
    raise NotImplementedError
