import torch


def sliding_window_attention(
    q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, window: int, causal: bool = True
) -> torch.Tensor:
    """Attend to the tokens that are fewer than `window` positions away: (..., L, e) out."""
    raise NotImplementedError
