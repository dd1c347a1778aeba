"""Large sizes for case generators, so that a solution that handles only small inputs fails.

A size is drawn from a range by the seed, so no solution can special-case it. Each range lies just above a power of
two. To keep cases cheap, make one dimension large at a time, and use the largest range that its cost allows.
"""

from typing import Any

from judge.problem.api import Draw

OVER_16 = range(17, 21)  # layers and calls, each of which costs about as much as a whole case
OVER_32 = range(33, 37)  # sizes whose cost is quadratic, or that the reference loops over
OVER_64 = range(65, 71)
OVER_128 = range(129, 161)
OVER_256 = range(257, 301)


def draw_size(draw: Draw, size_range: range) -> int:
    """Draw an integer from `size_range`. It depends on the seed."""
    return draw.integer(size_range[0], size_range[-1])


def choose_sizes(draw: Draw, *options: Any) -> Any:
    """Choose one option as `draw.choice` does, and replace each range in it with a size drawn from that range.

    A group needs at least as many cases as there are options, or some options are never tested.
    """
    return _resolve_ranges(draw, draw.choice(*options))


def _resolve_ranges(draw: Draw, option: Any) -> Any:
    if isinstance(option, tuple):
        return tuple(_resolve_ranges(draw, item) for item in option)
    return draw_size(draw, option) if isinstance(option, range) else option
