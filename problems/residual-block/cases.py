"""Case groups of the residual-block problem."""

from typing import Any

from torch import Tensor

from judge.problem.api import Case, Draw, call, group

from ..densenet_cases import draw_bn_parameters
from ..sizes import OVER_32, OVER_64, choose_sizes


def draw_conv_bn(draw: Draw, in_channels: int, out_channels: int, kernel: int) -> dict[str, Tensor]:
    """Draw one convolution and its BN. Small weights keep the two paths comparable, and some ReLU inputs positive."""
    weight = draw.tensor(out_channels, in_channels, kernel, kernel, low=-1, high=1)
    return {"conv_weight": weight, **draw_bn_parameters(draw, out_channels)}


def draw_arguments(draw: Draw, has_projection: bool | None = None, **options: float) -> dict[str, Any]:
    """Draw the arguments of one call. With `has_projection`, the shortcut is a 1x1 convolution."""
    has_projection = draw.choice(False, True) if has_projection is None else has_projection
    channels = draw.size(2, 3)
    in_channels = channels + draw.choice(0, -1, 1) if has_projection else channels
    return {
        "x": draw.tensor(draw.size(1, 2), in_channels, *draw.choice((3, 3), (3, 4), (4, 3), (2, 5))),
        "first": draw_conv_bn(draw, in_channels, channels, 3),
        "second": draw_conv_bn(draw, channels, channels, 3),
        **({"shortcut": draw_conv_bn(draw, in_channels, channels, 1)} if has_projection else {}),
        **options,
    }


@group(cases=6)
def identity_shortcut(draw: Draw) -> Case:
    """The input as its own shortcut"""
    return call(**draw_arguments(draw, has_projection=False))


@group(cases=10)
def projection(draw: Draw) -> Case:
    """A 1x1 convolution as the shortcut"""
    return call(**draw_arguments(draw, has_projection=True))


@group(cases=8)
def strides(draw: Draw) -> Case:
    """Strides"""
    return call(**draw_arguments(draw, has_projection=True, stride=draw.choice(2, 2, 3)))


@group(cases=10)
def other_epsilons(draw: Draw) -> Case:
    """Other values of eps"""
    has_projection, stride = draw.choice((False, 1), (True, 1), (True, 1), (True, 2), (True, 1))
    return call(**draw_arguments(draw, has_projection, stride=stride, eps=draw.choice(1.0, 0.1, 1e-3)))


@group(cases=9)
def extreme_parameters(draw: Draw) -> Case:
    """Variances below eps, and negative gammas"""
    name = draw.choice("first", "second", "shortcut")
    arguments = draw_arguments(draw, has_projection=name == "shortcut" or draw.choice(False, True))
    unit = arguments[name]
    unit["bn_var"][0] = draw.number(1e-7, 9e-6) * draw.choice(1, 1, 1, 0)
    unit["bn_gamma"][-1] *= -1
    return call(**arguments)


@group(cases=9)
def other_sizes(draw: Draw) -> Case:
    """Dimensions of size 1, large dimensions, and large strides"""
    batch_size, in_channels, out_channels, size, stride = choose_sizes(
        draw,
        (1, 1, 1, (3, 4), None),
        (OVER_64, 2, 2, (1, 1), None),
        (1, OVER_64, 4, (2, 2), 1),
        (1, 2, OVER_32, (1, 1), 1),
        (5, 3, 3, (1, 1), 2),
        (3, 3, 1, (1, 5), 1),
        (1, 1, 4, (OVER_64, 2), 4),
        (2, 2, 4, (3, 2), 5),
        (1, 2, 2, (2, OVER_64), 2),
    )
    return call(
        x=draw.tensor(batch_size, in_channels, *size),
        first=draw_conv_bn(draw, in_channels, out_channels, 3),
        second=draw_conv_bn(draw, out_channels, out_channels, 3),
        shortcut=draw_conv_bn(draw, in_channels, out_channels, 1) if stride else None,
        stride=stride or 1,
    )


@group(cases=7)
def extreme_values(draw: Draw) -> Case:
    """Zeros, negative betas, and tiny and huge values"""
    scale, eps, scales = draw.choice(
        (0, 1e-5, {}),
        (5e8, 1e-5, {}),
        (1, 1e-5, {"bn_beta": -1}),
        (1, 1e-5, {"bn_gamma": 0}),
        (1, 1e-12, {"bn_var": 0, "bn_gamma": 1e-6}),
        (1, 1e-5, {"bn_var": 1e8, "bn_gamma": 1e4}),
        (1e-6, 1e-5, {"bn_mean": 1e-6, "bn_beta": 1e-6}),
    )
    arguments = draw_arguments(draw, eps=eps)
    arguments["x"] *= scale
    for name in arguments.keys() & {"first", "second", "shortcut"}:
        for key, factor in scales.items():
            arguments[name][key] *= factor
    return call(**arguments)
