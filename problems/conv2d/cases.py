"""Case groups of the conv2d problem."""

from judge.problem.api import Case, Draw, call, group

from ..convolution_cases import (
    add_bias_argument,
    draw_conv_arguments,
    draw_extreme_conv_arguments,
    make_operands_extreme,
)


@group(cases=6)
def defaults(draw: Draw) -> Case:
    """Square kernels, with no bias, stride or padding"""
    return call(**draw_conv_arguments(draw, draw.choice((2, 2), (3, 3))))


@group(cases=12)
def biases(draw: Draw) -> Case:
    """A bias"""
    arguments = draw_conv_arguments(draw)
    if draw.choice(False, True):
        # With a filter for each output column, a bias along the wrong dimension does not raise, and can be recognized.
        shape = arguments["weight"].shape
        arguments["weight"] = draw.tensor(arguments["x"].shape[3] - shape[3] + 1, *shape[1:])
    return call(**add_bias_argument(draw, arguments, always=True))


@group(cases=8)
def strides(draw: Draw) -> Case:
    """Strides"""
    return call(**add_bias_argument(draw, draw_conv_arguments(draw, stride=draw.size(2, 3))))


@group(cases=8)
def paddings(draw: Draw) -> Case:
    """Padding"""
    return call(**add_bias_argument(draw, draw_conv_arguments(draw, padding=draw.choice(1, 1, 2))))


@group(cases=8)
def strides_and_paddings(draw: Draw) -> Case:
    """Stride and padding together"""
    return call(**add_bias_argument(draw, draw_conv_arguments(draw, stride=draw.size(2, 3), padding=draw.size(1, 2))))


@group(cases=16)
def odd_shapes(draw: Draw) -> Case:
    """1x1 and large kernels, long strides, wide padding, and many channels"""
    return call(**add_bias_argument(draw, draw_extreme_conv_arguments(draw)))


@group(cases=6)
def extreme_values(draw: Draw) -> Case:
    """Huge and tiny values, and zeros"""
    arguments = draw_conv_arguments(draw, (2, 2))
    make_operands_extreme(draw, arguments["x"], arguments["weight"])
    arguments = add_bias_argument(draw, arguments, always=True)
    arguments["bias"][:-1] = 0
    return call(**arguments)
