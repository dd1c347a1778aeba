"""Case groups of the depthwise-separable problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..convolution_cases import add_bias_argument, draw_conv_input, draw_extreme_conv_arguments, make_operands_extreme
from ..sizes import OVER_32


def draw_arguments(draw: Draw, multiplier: int = 0, channels: int = 0, **options: int) -> dict[str, Any]:
    """Draw the arguments of one call, with `multiplier` depthwise filters per channel."""
    channels = channels or draw.size(2, 3)
    depthwise_channels = channels * (multiplier or draw.choice(1, 1, 2))
    out_channels = draw.choice(1, depthwise_channels, 2, depthwise_channels)
    kernel = draw.choice((2, 2), (3, 3), (1, 3), (3, 2))
    bias = {"bias": draw.tensor(out_channels, low=0.25, high=2) * draw.choice(1, -1)}
    return {
        "x": draw_conv_input(draw, channels, kernel, **options),
        "depthwise_weight": draw.tensor(depthwise_channels, 1, *kernel),
        "pointwise_weight": draw.tensor(out_channels, depthwise_channels, 1, 1),
        **draw.choice({}, bias, bias),
        **options,
    }


@group(cases=8)
def one_filter_each(draw: Draw) -> Case:
    """One filter for each channel"""
    return call(**draw_arguments(draw, multiplier=1))


@group(cases=8)
def multipliers(draw: Draw) -> Case:
    """Several filters for each channel"""
    return call(**draw_arguments(draw, multiplier=draw.size(2, 3), channels=draw.choice(2, 3, 2, 1)))


@group(cases=8)
def strides(draw: Draw) -> Case:
    """Strides"""
    return call(**draw_arguments(draw, stride=draw.size(2, 3)))


@group(cases=8)
def paddings(draw: Draw) -> Case:
    """Padding"""
    return call(**draw_arguments(draw, padding=draw.choice(1, 1, 2)))


@group(cases=6)
def strides_and_paddings(draw: Draw) -> Case:
    """Stride and padding together"""
    return call(**draw_arguments(draw, stride=2, padding=draw.size(1, 2)))


@group(cases=16)
def odd_shapes(draw: Draw) -> Case:
    """1x1 and large kernels, long strides, wide padding, and many channels"""
    arguments = add_bias_argument(
        draw, draw_extreme_conv_arguments(draw, channel_range=OVER_32)
    )  # in float64, PyTorch loops over the groups
    out_channels, channels, *kernel = arguments.pop("weight").shape
    depthwise_channels = channels * draw.choice(1, 2, 5)
    weights = {
        "depthwise_weight": draw.tensor(depthwise_channels, 1, *kernel),
        "pointwise_weight": draw.tensor(out_channels, depthwise_channels, 1, 1),
    }
    return call(**arguments, **weights)


@group(cases=6)
def extreme_values(draw: Draw) -> Case:
    """Huge and tiny values, and zeros"""
    arguments = draw_arguments(draw)
    make_operands_extreme(draw, arguments["x"], arguments["pointwise_weight"])
    return call(**arguments)
