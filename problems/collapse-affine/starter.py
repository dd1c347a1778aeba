import torch


def collapse_affine(layers: list[dict]) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the weight and bias of the one layer that equals all of these."""
    raise NotImplementedError
