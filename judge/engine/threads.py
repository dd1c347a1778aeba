"""Keeps the judge's own arithmetic on one thread, without changing the setting of the program that called it."""

import contextlib
from collections.abc import Iterator

import torch


@contextlib.contextmanager
def use_single_thread() -> Iterator[None]:
    """Limit torch to one thread in the block. On small cases, more threads only spin on the runners' cores."""
    if (thread_count := torch.get_num_threads()) > 1:
        torch.set_num_threads(1)
    try:
        yield
    finally:
        if thread_count > 1:
            torch.set_num_threads(thread_count)
