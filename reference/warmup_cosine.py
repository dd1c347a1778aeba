"""A learning rate schedule with a linear warm-up, then a cosine decay."""

import math


def compute_warmup_rate(step: int, warmup_steps: int, max_lr: float) -> float:
    return max_lr * step / warmup_steps


def compute_progress(step: int, warmup_steps: int, total_steps: int) -> float:
    return (step - warmup_steps) / (total_steps - warmup_steps)


def clamp_progress(progress: float) -> float:
    return min(progress, 1.0)


def compute_cosine_factor(progress: float) -> float:
    return (1 + math.cos(math.pi * progress)) / 2


def interpolate_rate(factor: float, max_lr: float, min_lr: float) -> float:
    return min_lr + (max_lr - min_lr) * factor


def warmup_cosine(step: int, max_lr: float, warmup_steps: int, total_steps: int, min_lr: float = 0.0) -> float:
    """Return the learning rate at this step, which is counted from 0."""
    if step < warmup_steps:
        return compute_warmup_rate(step, warmup_steps, max_lr)
    return interpolate_rate(
        compute_cosine_factor(clamp_progress(compute_progress(step, warmup_steps, total_steps))), max_lr, min_lr
    )
