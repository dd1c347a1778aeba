import math


def warmup_cosine(step: int, max_lr: float, warmup_steps: int, total_steps: int, min_lr: float = 0.0) -> float:
    """Return the learning rate at this step, which is counted from 0."""
    raise NotImplementedError
