"""Case groups of the densenet-forward problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..densenet_cases import draw_block_layers, draw_bn_parameters, draw_transition, make_bn_extreme
from ..sizes import OVER_16, OVER_32, OVER_64, choose_sizes


def draw_arguments(
    draw: Draw,
    depths: tuple[int, ...],
    size: tuple[int, int],
    batch_size: int = 0,
    class_count: int = 0,
    transition_channels: int = 0,
    widths: tuple[int, ...] = (),
) -> dict[str, Any]:
    """Draw a network with `depths[i]` layers in block i, and an input for it.

    A transition outputs `transition_channels`, or else half its input channels. `widths` is (input channels, stem
    channels, growth rate).
    """
    in_channels, channels, growth_rate = widths or draw.choice((1, 2, 1), (2, 3, 2), (3, 2, 2))
    weights = {
        "stem_conv": draw.tensor(channels, in_channels, 3, 3, low=-0.5, high=0.5),
        "blocks": [],
        "transitions": [],
    }
    for depth in depths:
        if weights["blocks"]:
            weights["transitions"].append(draw_transition(draw, channels, transition_channels or (channels + 1) // 2))
            channels = len(weights["transitions"][-1]["conv_weight"])
        weights["blocks"].append(draw_block_layers(draw, channels, growth_rate, depth))
        channels += depth * growth_rate
    class_count = class_count or draw.size(2, 4)
    weights |= draw_bn_parameters(draw, channels, "final_bn")
    weights["final_bn_gamma"][0] *= -1
    weights |= {"fc_weight": draw.tensor(class_count, channels), "fc_bias": draw.tensor(class_count, low=0.25, high=2)}
    return {
        "x": draw.tensor(batch_size or draw.size(2, 3), in_channels, *size),
        "weights": weights,
        "growth_rate": growth_rate,
    }


@group(cases=4)
def one_block(draw: Draw) -> Case:
    """One block"""
    return call(**draw_arguments(draw, (draw.size(1, 3),), draw.choice((3, 3), (3, 4), (1, 2))))


@group(cases=5)
def several_blocks(draw: Draw) -> Case:
    """Two or three blocks, on even and odd sizes"""
    return call(**draw_arguments(draw, *draw.choice(((1, 1), (4, 4)), ((2, 1), (5, 6)), ((1, 1, 2), (4, 7)))))


@group(cases=6)
def one_image(draw: Draw) -> Case:
    """A batch of one image"""
    return call(**draw_arguments(draw, draw.choice((1,), (1, 1)), draw.choice((4, 4), (6, 5)), batch_size=1))


@group(cases=7)
def other_epsilons(draw: Draw) -> Case:
    """Other values of eps"""
    return call(**draw_arguments(draw, (1, 1), draw.choice((4, 4), (4, 5))), eps=draw.choice(1.0, 0.1, 0.01))


@group(cases=4)
def tiny_variances(draw: Draw) -> Case:
    """Variances below eps"""
    arguments = draw_arguments(draw, (1, 1), (4, 4))
    weights = arguments["weights"]
    variances = weights["final_bn_var"], weights["blocks"][0][0]["bn_var"], weights["transitions"][0]["bn_var"]
    draw.choice(*variances).mul_(draw.choice(1e-6, 0))
    return call(**arguments)


@group(cases=12)
def edge_cases(draw: Draw) -> Case:
    """Zero, negative and huge gammas, and tiny and large eps"""
    arguments = draw_arguments(draw, (1, 1), (4, 4))
    weights = arguments["weights"]
    inner_layers = weights["blocks"][0][0], weights["transitions"][0]
    for layer in inner_layers:
        layer["bn_gamma"][-1] *= -1
        layer["bn_beta"][0] *= draw.choice(1, -1)
    eps = make_bn_extreme(draw, (weights, "final_bn"), *((layer, "bn") for layer in inner_layers))
    return call(**arguments, eps=eps)


@group(cases=9)
def varied_sizes(draw: Draw) -> Case:
    """One pixel or class, many layers, each dimension large, and transitions that do not halve"""
    layout = choose_sizes(
        draw,
        ((1,), (1, 1), 1, 1),
        ((1, 1), (2, 3), 2, 1, 1),
        ((1, 1), (2, 2), 1, OVER_64, OVER_32),
        ((OVER_16,), (1, 2), 1, 2, 0, (1, 2, 1)),
        ((1,), (1, 1), OVER_64, 2),
        ((1,), (OVER_64, 1), 1, 2),
        ((1, 1, 1, 1), (8, OVER_32), 1, 2, 0, (1, 2, 1)),
        ((1,), (1, 2), 1, 2, 0, (OVER_64, 2, OVER_32)),
        ((1,), (1, 2), 1, 2, 0, (2, OVER_32, 1)),
    )
    return call(**draw_arguments(draw, *layout))
