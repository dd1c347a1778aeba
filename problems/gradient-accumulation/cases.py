"""Case groups of the gradient-accumulation problem."""

from judge.problem.api import Case, Draw, call, group

from ..sizes import OVER_16, OVER_128, choose_sizes, draw_size


def draw_training_case(draw: Draw, row_counts: tuple[int, ...], accumulation_steps: int) -> Case:
    """Draw one pass over micro-batches with these `row_counts`."""
    width = draw.choice(2, 1, 3)
    batches = [(draw.tensor(row_count, width), draw.tensor(row_count)) for row_count in row_counts]
    return call(
        weight=draw.tensor(width),
        batches=batches,
        accumulation_steps=accumulation_steps,
        lr=draw.choice(0.125, 0.05, 0.01),
    )


@group(cases=6)
def one_window(draw: Draw) -> Case:
    """One window of equal micro-batches"""
    accumulation_steps = draw.size(2, 3)
    return draw_training_case(draw, (draw.size(1, 3),) * accumulation_steps, accumulation_steps)


@group(cases=10)
def several_windows(draw: Draw) -> Case:
    """Several windows"""
    accumulation_steps = draw.choice(2, 3, 1)
    return draw_training_case(draw, (2,) * accumulation_steps * draw.size(2, 3), accumulation_steps)


@group(cases=10)
def unequal_sizes(draw: Draw) -> Case:
    """Micro-batches of different sizes"""
    return draw_training_case(
        draw, *draw.choice(((1, 3), 2), ((3, 1, 2), 3), ((2, 1, 1, 4), 2), ((4, 4, 4, 1), 2), ((1, 3, 2), 1))
    )


@group(cases=12)
def partial_last_window(draw: Draw) -> Case:
    """A last window that is short"""
    return draw_training_case(draw, *draw.choice(((2, 2, 2), 2), ((1, 2, 3), 2), ((2, 3, 2, 3, 1), 3), ((3,) * 6, 4)))


@group(cases=6)
def single_partial_window(draw: Draw) -> Case:
    """Fewer micro-batches than a window holds"""
    return draw_training_case(draw, draw.choice((2,), (1, 3), (2, 2, 1)), draw.choice(4, 10))


@group(cases=5)
def other_shapes(draw: Draw) -> Case:
    """Many micro-batches, long windows, and many rows or columns"""
    many_row_counts = tuple(1 + index % 2 for index in range(draw_size(draw, OVER_16) + 1))
    row_counts, accumulation_steps, width = choose_sizes(
        draw,
        ((2, 1, 3), 2, 4),
        (many_row_counts, 1, 2),
        (many_row_counts, 17, 2),
        ((OVER_128, 3, 2), 2, 2),
        ((2, 1, 3), 2, OVER_128),
    )
    batches = [(draw.tensor(row_count, width), draw.tensor(row_count)) for row_count in row_counts]
    return call(weight=draw.tensor(width), batches=batches, accumulation_steps=accumulation_steps, lr=0.01)


@group(cases=10)
def unusual_values(draw: Draw) -> Case:
    """Zeros, tiny and huge values and rates, and a micro-batch that comes more than once"""
    input_scale, target_scale, lr = draw.choice(
        (1, 1, 0.1), (1, 5e8, 0.1), (1e4, 1, 1e-9), (1e-4, 1e-4, 1e7), (1, 1e-7, 0.1)
    )
    batches = [
        (draw.tensor(row_count, 2) * input_scale, draw.tensor(row_count) * target_scale) for row_count in (2, 3, 1)
    ]
    x, y = batches[1]
    for zeroed_tensor in draw.choice((), (x[0], y[1]), (x,), (y,), (x, y)):
        zeroed_tensor.zero_()
    weight = draw.tensor(2) * target_scale / input_scale * draw.choice(1, 0)
    return call(weight=weight, batches=[*batches, batches[0], batches[0]], accumulation_steps=2, lr=lr)
