import torch


def lora_forward(x: torch.Tensor, weight: torch.Tensor, a: torch.Tensor, b: torch.Tensor, alpha: float) -> torch.Tensor:
    """Return the frozen layer's output plus the adapter's: (..., n) in, (..., m) out."""
    raise NotImplementedError


def lora_merge(weight: torch.Tensor, a: torch.Tensor, b: torch.Tensor, alpha: float) -> torch.Tensor:
    """Return one new (m, n) weight that is equivalent to both paths."""
    raise NotImplementedError
