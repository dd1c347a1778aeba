import torch


def fold_batch_norm(
    weight: torch.Tensor,
    bias: torch.Tensor | None,
    bn_gamma: torch.Tensor,
    bn_beta: torch.Tensor,
    bn_mean: torch.Tensor,
    bn_var: torch.Tensor,
    eps: float = 1e-5,
) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the weight and bias of one convolution that is equivalent to this one followed by the BN."""
    raise NotImplementedError
