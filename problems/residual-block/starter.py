import torch


def residual_block(
    x: torch.Tensor,
    first: dict[str, torch.Tensor],
    second: dict[str, torch.Tensor],
    shortcut: dict[str, torch.Tensor] | None = None,
    stride: int = 1,
    eps: float = 1e-5,
) -> torch.Tensor:
    """Apply Conv-BN-ReLU-Conv-BN, plus the shortcut, then ReLU: (N, C, H, W) in, (N, K, H_out, W_out) out."""
    raise NotImplementedError
