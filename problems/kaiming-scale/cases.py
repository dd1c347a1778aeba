"""Case groups of the kaiming-scale problem."""

import itertools

from judge.problem.api import Case, Draw, call, group


def draw_weight_shape(draw: Draw, kernel_dims: int | None = None) -> tuple[int, ...]:
    """Draw a shape with unequal input and output channel counts, and unequal kernel sizes."""
    kernel_dims = draw.choice(0, 2, 1, 3) if kernel_dims is None else kernel_dims
    smaller_count = draw.integer(1, 64)
    channels = (smaller_count, smaller_count + draw.integer(1, 200))[:: draw.choice(1, -1)]
    kernel_size = draw.integer(2, 5)
    return *channels, *range(kernel_size, kernel_size + kernel_dims)


def choose_mode(draw: Draw) -> str:
    return draw.choice("fan_in", "fan_out")


@group(cases=6)
def dense(draw: Draw) -> Case:
    """Dense layers, with the defaults"""
    return call(shape=draw_weight_shape(draw, 0))


@group(cases=9)
def convolutions(draw: Draw) -> Case:
    """Kernels of one, two and three dimensions"""
    return call(shape=draw_weight_shape(draw, draw.choice(2, 1, 3)))


@group(cases=8)
def fan_out(draw: Draw) -> Case:
    """Fan-out"""
    return call(shape=draw_weight_shape(draw), mode="fan_out")


@group(cases=12)
def leaky(draw: Draw) -> Case:
    """Leaky ReLU"""
    return call(
        shape=draw_weight_shape(draw),
        mode=choose_mode(draw),
        negative_slope=draw.choice(0.5, 0.2, 0.01, 5**0.5, 1, 10.0),
    )


@group(cases=12)
def uniform(draw: Draw) -> Case:
    """The bound of a uniform distribution"""
    return call(
        shape=draw_weight_shape(draw),
        mode=choose_mode(draw),
        negative_slope=draw.choice(0.0, 0.3, 5**0.5),
        distribution="uniform",
    )


@group(cases=16)
def odd_shapes(draw: Draw) -> Case:
    """Sizes of 1, equal sizes, and large fans"""
    shapes = (
        (1, 1),
        (1, 5),
        (4, 1, 3, 3),
        (1, 3, 1, 5),
        (6, 4, 1, 1),
        (3, 3, 3, 3, 3),
        (2, 5, 7, 1, 2),
        (2, 2, 700, 300),
    )
    shape, mode = draw.choice(*itertools.product(shapes, ("fan_in", "fan_out")))
    return call(shape=shape, mode=mode, distribution=draw.choice("normal", "uniform"))
