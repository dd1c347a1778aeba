"""Case groups of the sinusoidal-positions problem."""

from judge.problem.api import Case, Draw, call, group

# A float32 solution must stay close enough to be recognized. So large positions are used only with a single pair,
# whose frequency is exactly 1.


def draw_even_width(draw: Draw) -> int:
    return 2 * draw.integer(2, 6)


@group(cases=12)
def defaults(draw: Draw) -> Case:
    """Even widths"""
    return call(length=draw.integer(2, 8), width=draw_even_width(draw))


@group(cases=10)
def bases(draw: Draw) -> Case:
    """Other bases"""
    return call(
        length=draw.integer(2, 8), width=draw_even_width(draw), base=draw.choice(10, 1000, 100_000) * draw.number(1, 5)
    )


@group(cases=10)
def starts(draw: Draw) -> Case:
    """A later start"""
    base = draw.choice({}, {"base": 50.0})
    return call(length=draw.integer(1, 6), width=draw_even_width(draw), **base, start=draw.integer(1, 20))


@group(cases=10)
def odd_widths(draw: Draw) -> Case:
    """Odd widths"""
    options = draw.choice({}, {"base": 20.0}, {"start": 3})
    return call(length=draw.integer(2, 8), width=draw.choice(3, 5, 7, 9, 11), **options)


@group(cases=8)
def small_sizes(draw: Draw) -> Case:
    """A single row, column or pair"""
    length, width = draw.choice((1, 1), (1, 6), (3, 1), (4, 2))
    return call(length=length, width=width, start=draw.choice(0, 7))


@group(cases=7)
def large_sizes(draw: Draw) -> Case:
    """Large starts, long and wide tables, and extreme bases"""
    return draw.choice(
        call(length=2, width=2, start=100_000),
        call(length=3, width=1, start=draw.integer(70_000, 99_000)),
        call(length=3, width=5, base=1.01, start=1),
        call(length=3, width=6, base=2),
        call(length=3, width=8, base=1_000_000, start=1),
        call(length=2, width=2 * draw.integer(260, 300)),
        call(length=draw.integer(520, 600), width=2),
    )


@group(cases=4, weight=0.5)
def repeated_calls(draw: Draw) -> Case:
    """Two tables of one shape"""
    case, shape = Case(), {"length": draw.size(2, 3), "width": draw_even_width(draw)}
    case.call("sinusoidal_positions", **shape)
    case.call("sinusoidal_positions", **shape, **draw.choice({"start": 2}, {"base": 30.0}))
    return case
