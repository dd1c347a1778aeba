import torch

State = tuple[torch.Tensor, torch.Tensor, torch.Tensor]


def online_softmax(state: State | None, scores: torch.Tensor, values: torch.Tensor) -> State:
    """Return the (maximum, total, average) after one more block of scores (L, B) and values (B, e)."""
    raise NotImplementedError
