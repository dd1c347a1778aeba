import math


def kaiming_scale(
    shape: tuple[int, ...], mode: str = "fan_in", negative_slope: float = 0.0, distribution: str = "normal"
) -> float:
    """Return the standard deviation ("normal") or the bound ("uniform") with which to draw a weight of this shape."""
    raise NotImplementedError
