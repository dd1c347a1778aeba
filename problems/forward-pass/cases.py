"""Case groups of the forward-pass problem."""

from judge.problem.api import Case, Draw, call, group

from ..dense_cases import ACTIVATIONS, draw_dense_layers, saturate_scores
from ..sizes import OVER_16, OVER_128, choose_sizes, draw_size


def draw_forward_case(draw: Draw, widths: tuple[int, ...], *activations: str) -> Case:
    return call(x=draw.tensor(draw.size(1, 4), widths[0]), layers=draw_dense_layers(draw, widths, *activations))


@group(cases=8)
def one_layer(draw: Draw) -> Case:
    """One layer"""
    return draw_forward_case(draw, draw.choice((2, 3), (1, 1), (3, 2)), *ACTIVATIONS)


@group(cases=10)
def relu_layers(draw: Draw) -> Case:
    """ReLU layers"""
    return draw_forward_case(draw, draw.choice((2, 3, 1), (3, 3, 3)), "relu")


@group(cases=16)
def equal_widths(draw: Draw) -> Case:
    """Layers of equal width"""
    return draw_forward_case(draw, draw.choice((2, 2, 2), (3, 3, 3, 3)), *ACTIVATIONS)


@group(cases=10)
def deep_networks(draw: Draw) -> Case:
    """Deep networks of changing width"""
    return draw_forward_case(draw, draw.choice((2, 3, 4, 1), (4, 2, 1, 3, 2)), *ACTIVATIONS)


@group(cases=5)
def other_shapes(draw: Draw) -> Case:
    """Many layers, a large batch, or many features"""
    deep_widths = (2,) * (draw_size(draw, OVER_16) + 1)
    batch_size, widths = choose_sizes(
        draw, (1, (1, 1, 1)), (1, deep_widths), (OVER_128, (1, 2, 1)), (2, (OVER_128, 2)), (1, (2, OVER_128, 2))
    )
    return call(x=draw.tensor(batch_size, widths[0]), layers=draw_dense_layers(draw, widths, "tanh", "sigmoid"))


@group(cases=8)
def large_scores(draw: Draw) -> Case:
    """Large scores"""
    layers = draw_dense_layers(draw, (2, 2, 3), *ACTIVATIONS)
    saturate_scores(draw, layers[-1]["bias"])
    return call(x=draw.tensor(2, 2), layers=layers)
