"""The scale of Kaiming initialization, which preserves the variance of activations through ReLU layers."""

import math


def count_kernel_elements(shape: tuple[int, ...]) -> int:
    return math.prod(shape[2:])


def compute_fan(shape: tuple[int, ...], mode: str) -> int:
    return (shape[1] if mode == "fan_in" else shape[0]) * count_kernel_elements(shape)


def compute_squared_gain(negative_slope: float) -> float:
    return 2 / (1 + negative_slope**2)


def compute_scale(variance: float, distribution: str) -> float:
    return math.sqrt(3 * variance if distribution == "uniform" else variance)


def kaiming_scale(
    shape: tuple[int, ...], mode: str = "fan_in", negative_slope: float = 0.0, distribution: str = "normal"
) -> float:
    """Return the standard deviation ("normal") or the bound ("uniform") with which to draw a weight of this shape."""
    return compute_scale(compute_squared_gain(negative_slope) / compute_fan(shape, mode), distribution)
