"""Gradient descent in which each update accumulates the gradients of several micro-batches."""

from torch import Tensor

Batch = tuple[Tensor, Tensor]


def compute_gradient(weight: Tensor, x: Tensor, y: Tensor) -> Tensor:
    return 2 * x.T @ (x @ weight - y) / len(y)


def compute_row_fraction(row_count: int, window: list[Batch]) -> float:
    return row_count / sum(len(y) for _, y in window)


def accumulate_gradients(weight: Tensor, window: list[Batch]) -> Tensor:
    return sum(compute_row_fraction(len(y), window) * compute_gradient(weight, x, y) for x, y in window)


def split_into_windows(batches: list[Batch], window_size: int) -> list[list[Batch]]:
    return [batches[start : start + window_size] for start in range(0, len(batches), window_size)]


def train_accumulated(weight: Tensor, batches: list[Batch], accumulation_steps: int, lr: float) -> Tensor:
    """Return the weight after one pass over the micro-batches, with one update for every accumulation_steps of them."""
    for window in split_into_windows(batches, accumulation_steps):
        weight = weight - lr * accumulate_gradients(weight, window)
    return weight
