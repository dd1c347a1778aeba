"""Case groups of the conv-output-size problem."""

from judge.problem.api import Case, Draw, call, group


def draw_size_and_kernel(draw: Draw, stride: int, padding: int, remainder: int) -> dict[str, int]:
    """Draw a size and a kernel that leave `remainder` positions after the last window."""
    kernel = draw.size(1, 7)
    stride_count = draw.integer(2 * padding + 1, 100)
    return {"size": kernel + stride_count * stride + remainder - 2 * padding, "kernel": kernel}


@group()
def defaults(draw: Draw) -> Case:
    """The default stride and padding"""
    return call(**draw_size_and_kernel(draw, 1, 0, 0))


@group()
def padded(draw: Draw) -> Case:
    """Padding"""
    padding = draw.size(1, 3)
    return call(**draw_size_and_kernel(draw, 1, padding, 0), padding=padding)


@group()
def even_strides(draw: Draw) -> Case:
    """Strides that end at the edge"""
    stride, padding = draw.size(2, 4), draw.size(0, 2)
    return call(**draw_size_and_kernel(draw, stride, padding, 0), stride=stride, padding=padding)


@group(cases=24)
def uneven_strides(draw: Draw) -> Case:
    """Strides that leave a remainder"""
    stride, remainder = draw.choice((2, 1), (3, 1), (3, 2), (4, 1), (4, 2), (5, 4))
    padding = draw.size(0, 3)
    return call(**draw_size_and_kernel(draw, stride, padding, remainder), stride=stride, padding=padding)


@group(cases=6)
def single_output(draw: Draw) -> Case:
    """A window that only just fits"""
    size, padding = draw.integer(1, 30), draw.size(0, 2)
    return call(size=size, kernel=size + 2 * padding, stride=draw.size(1, 3), padding=padding)


@group(cases=8)
def extreme_sizes(draw: Draw) -> Case:
    """Very short and very long inputs, wide padding and long strides"""
    large_size = draw.integer(10**5, 10**6)
    size, kernel, stride, padding = draw.choice(
        (1, 1, 1, 0),
        (1, 1, 2, 3),
        (2, 5, 1, 4),
        (5, 3, large_size, 1),
        (draw.integer(200, 500), 32, 16, 40),
        (large_size, 3, 1, 0),
        (large_size, 11, 7, 5),
        (large_size, large_size - 1000, 3, 100),
    )
    return call(size=size, kernel=kernel, stride=stride, padding=padding)
