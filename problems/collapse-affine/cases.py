"""Case groups of the collapse-affine problem."""

from judge.problem.api import Case, Draw, call, group

from ..dense_cases import draw_dense_layers
from ..sizes import OVER_16, OVER_128, choose_sizes, draw_size


@group(cases=12)
def shallow_networks(draw: Draw) -> Case:
    """One or two layers"""
    return call(layers=draw_dense_layers(draw, draw.choice((2, 3, 1), (3, 2), (1, 2, 3)), "identity"))


@group(cases=14)
def equal_widths(draw: Draw) -> Case:
    """Layers of equal width"""
    return call(layers=draw_dense_layers(draw, (draw.size(2, 3),) * draw.size(3, 4), "identity"))


@group(cases=14)
def deep_networks(draw: Draw) -> Case:
    """Deep networks of changing width"""
    return call(layers=draw_dense_layers(draw, draw.choice((2, 3, 4, 2), (4, 1, 3, 2), (3, 2, 5, 2, 4)), "identity"))


@group(cases=9)
def edge_cases(draw: Draw) -> Case:
    """Single neurons, many layers or features, large values and zeros"""
    deep_widths = (2,) * (draw_size(draw, OVER_16) + 1)
    widths = choose_sizes(
        draw,
        (1, 1),
        (1, 1, 1),
        (2, 3, 2),
        (2, 2, 2, 2),
        (3, 2),
        deep_widths,
        (2, OVER_128, 3),
        (OVER_128, 2, 3),
        (2, 3, OVER_128),
    )
    layers = draw_dense_layers(draw, widths, "identity")
    key, factor = draw.choice(("bias", 0), ("weight", 0), ("weight", 1e4))
    layers[len(layers) // 2][key][0] *= factor
    for layer in layers if factor else ():  # where large terms cancel, float32's error would depend on the seed
        layer["weight"].abs_()
        layer["bias"].abs_()
    return call(layers=layers)


@group(cases=4)
def no_bias(draw: Draw) -> Case:
    """A layer whose bias is all zeros"""
    layers = draw_dense_layers(draw, (2, 3, 2, 2), "identity")
    layers[draw.choice(1, 2, 0)]["bias"].zero_()
    return call(layers=layers)
