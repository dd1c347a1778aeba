"""Case groups of the conv-backward problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..convolution_cases import draw_conv_arguments, draw_extreme_conv_arguments, make_operands_extreme


def add_output_gradient(draw: Draw, forward_arguments: dict[str, Any]) -> dict[str, Any]:
    """Return `forward_arguments` with a `grad_out` of the forward pass's output shape."""
    x, weight = forward_arguments["x"], forward_arguments["weight"]
    stride, padding = forward_arguments.get("stride", 1), forward_arguments.get("padding", 0)
    rows, columns = ((x.shape[dim] + 2 * padding - weight.shape[dim]) // stride + 1 for dim in (2, 3))
    return {"grad_out": draw.tensor(len(x), len(weight), rows, columns), **forward_arguments}


@group(cases=8)
def defaults(draw: Draw) -> Case:
    """No stride or padding"""
    return call(**add_output_gradient(draw, draw_conv_arguments(draw)))


@group(cases=10)
def strides(draw: Draw) -> Case:
    """Strides, which may leave inputs unread"""
    return call(**add_output_gradient(draw, draw_conv_arguments(draw, stride=draw.size(2, 3))))


@group(cases=8)
def paddings(draw: Draw) -> Case:
    """Padding"""
    return call(**add_output_gradient(draw, draw_conv_arguments(draw, padding=draw.choice(1, 1, 2))))


@group(cases=10)
def strides_and_paddings(draw: Draw) -> Case:
    """Stride and padding together"""
    return call(**add_output_gradient(draw, draw_conv_arguments(draw, stride=draw.size(2, 3), padding=draw.size(1, 2))))


@group(cases=16)
def odd_shapes(draw: Draw) -> Case:
    """1x1 and large kernels, long strides, wide padding, and many channels"""
    return call(**add_output_gradient(draw, draw_extreme_conv_arguments(draw)))


@group(cases=6)
def extreme_values(draw: Draw) -> Case:
    """Huge and tiny values, and zeros"""
    arguments = add_output_gradient(draw, draw_conv_arguments(draw, (2, 2)))
    make_operands_extreme(draw, arguments["x"], arguments["grad_out"])
    arguments["grad_out"] *= draw.choice(1, 500)
    arguments["weight"][..., 0, 0] = 0
    return call(**arguments)
