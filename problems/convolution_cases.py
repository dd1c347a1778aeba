"""Case generators shared by the convolution problems."""

from typing import Any

from torch import Tensor

from judge.problem.api import Draw

from .sizes import OVER_16, OVER_64, choose_sizes


def draw_conv_input(draw: Draw, channels: int, kernel: tuple[int, int], stride: int = 1, padding: int = 0) -> Tensor:
    """Draw an input that fits two or three windows per dimension, sometimes with an unused row or column."""
    extra_sizes = draw.choice((0, 0), (0, 1), (1, 0), (0, stride), (stride, 1))
    height, width = (
        max(2, size + stride + extra_size - 2 * padding) for size, extra_size in zip(kernel, extra_sizes, strict=True)
    )
    return draw.tensor(draw.size(1, 2), channels, height, width)


def draw_conv_arguments(draw: Draw, kernel: tuple[int, int] | None = None, **options: int) -> dict[str, Any]:
    """Draw `x` and `weight` of small sizes. `options` are the stride and the padding."""
    channels, out_channels = draw.choice((1, 1), (2, 1), (2, 2), (2, 3), (3, 2))
    kernel = kernel or draw.choice((2, 2), (3, 3), (2, 3), (3, 1))
    x = draw_conv_input(draw, channels, kernel, **options)
    return {"x": x, "weight": draw.tensor(out_channels, channels, *kernel), **options}


def draw_extreme_conv_arguments(draw: Draw, channel_range: range = OVER_64) -> dict[str, Any]:
    """Draw arguments in which one size after another is 1, or much larger than the rest."""
    batch_size, channels, out_channels, size, kernel, stride, padding = choose_sizes(
        draw,
        (1, 1, 1, (1, 1), (1, 1), 1, 0),
        (3, 2, 3, (2, 3), (1, 1), 2, 0),
        (1, 2, 2, (2, 3), (1, 1), 1, 1),
        (1, 2, 1, (3, 2), (1, 1), 2, 3),
        (3, 2, 3, (2, 4), (2, 4), 1, 0),
        (1, 2, 3, (1, 2), (3, 3), 1, 1),
        (1, 2, 1, (4, 1), (1, 4), 2, 2),
        (2, 1, 2, (3, 4), (2, 2), 7, 0),
        (1, 1, 2, (9, 11), (2, 3), 4, 1),
        (1, 1, 1, (7, 6), (7, 5), 2, 1),
        (1, 1, 1, (3, 2), (2, 2), 3, 5),
        (OVER_64, 1, 1, (2, 2), (2, 2), 1, 0),
        (1, channel_range, 1, (2, 2), (2, 1), 1, 0),
        (1, 1, OVER_64, (1, 2), (1, 2), 1, 0),
        (1, 1, 1, (OVER_64, 2), (OVER_16, 2), 2, 0),
        (1, 1, 1, (1, OVER_64), (1, OVER_16), 2, 0),
    )
    x, weight = draw.tensor(batch_size, channels, *size), draw.tensor(out_channels, channels, *kernel)
    return {"x": x, "weight": weight, "stride": stride, "padding": padding}


def make_operands_extreme(draw: Draw, first: Tensor, second: Tensor) -> None:
    """Make the two operands of a product huge, tiny, or partly or entirely zero, in place."""
    scales = draw.choice((5e11, 1), (1e-9, 1e9), (1e9, 1e-9), (1e-3, 1e-4), (0, 1), None)
    for operand, scale in zip((first, second), scales or (1, 1), strict=True):
        operand *= scale
        if not scales:
            operand.view(-1)[::3] = 0


def add_bias_argument(draw: Draw, arguments: dict[str, Any], always: bool = False) -> dict[str, Any]:
    """Return `arguments` with a bias. Unless `always` is true, the bias may be omitted or `None`."""
    bias = draw.tensor(len(arguments["weight"]), low=0.25, high=2)
    bias[1::2] *= -1
    return arguments | ({"bias": bias} if always else draw.choice({}, {"bias": bias}, {"bias": None}, {"bias": bias}))
