"""The mean cross-entropy of class scores, with ignored rows and label smoothing."""

import torch.nn.functional as F
from torch import Tensor


def compute_log_probabilities(logits: Tensor) -> Tensor:
    return logits - logits.logsumexp(1, keepdim=True)


def smooth_labels(one_hot: Tensor, smoothing: float) -> Tensor:
    return (1 - smoothing) * one_hot + smoothing / one_hot.shape[1]


def build_target_distribution(targets: Tensor, class_count: int, smoothing: float) -> Tensor:
    return smooth_labels(F.one_hot(targets, class_count).double(), smoothing)


def compute_row_losses(logits: Tensor, targets: Tensor, smoothing: float) -> Tensor:
    return -(build_target_distribution(targets, logits.shape[1], smoothing) * compute_log_probabilities(logits)).sum(1)


def cross_entropy(logits: Tensor, targets: Tensor, ignore_index: int = -100, label_smoothing: float = 0.0) -> Tensor:
    """Return the mean loss of the rows that are not ignored: (N, C) scores and (N,) classes in, one number out."""
    is_counted = targets != ignore_index
    return compute_row_losses(logits[is_counted], targets[is_counted], label_smoothing).mean()
