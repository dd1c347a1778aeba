"""Pitfalls of the sinusoidal-positions problem."""

from collections.abc import Callable

import torch
from torch import Tensor

from judge.problem.api import Pitfall, Steps, replaces, wraps


def has_even_width(positions: Tensor, width: int, base: float) -> bool:
    return width % 2 == 0


def concatenate_sines_and_cosines(step: Callable[..., Tensor], *arguments: float) -> Tensor:
    table = step(*arguments)
    return torch.cat([table[:, 0::2], table[:, 1::2]], dim=1)


def use_frequency_per_column(factor: int) -> Callable[..., Tensor]:
    """Return an encoding step in which column j has the exponent `factor * j / width`."""

    def run_variant(steps: Steps, positions: Tensor, width: int, base: float) -> Tensor:
        columns = torch.arange(width, dtype=torch.float64)
        angle = positions[:, None] * base ** (-factor * columns / width)
        return torch.where(columns % 2 == 0, angle.sin(), angle.cos())

    return run_variant


def zero_last_odd_column(step: Callable[..., Tensor], positions: Tensor, width: int, base: float) -> Tensor:
    return step(positions, width, base) * (torch.arange(width) < width - width % 2)


PITFALLS = [
    Pitfall(
        "not-interleaved",
        "All the sines come first, and then all the cosines. Put sines in the even columns, cosines in the odd.",
        [wraps("encode_positions", concatenate_sines_and_cosines, where=has_even_width)],
        deduction=0.2,
        hint="What pattern should the row of position 0 have?",
    ),
    Pitfall(
        "sine-and-cosine-swapped",
        "The even columns hold cosines. They hold the sines, and the odd columns the cosines.",
        [wraps("interleave_columns", lambda step, even, odd: step(odd, even))],
        deduction=0.2,
        hint="What should the very first entry of the table be?",
    ),
    Pitfall(
        "frequency-per-column",
        "Each column has a frequency of its own. A sine and its cosine share one: column `j` uses `i = j // 2`.",
        [
            replaces("encode_positions", use_frequency_per_column(1)),
            replaces("encode_positions", use_frequency_per_column(2)),
        ],
        hint="The squares of a pair should sum to 1. Do those of your columns 0 and 1?",
    ),
    Pitfall(
        "wrong-exponent",
        "The exponent of the base is wrong. For pair `i` it is `2 * i / width`, with true division, and `arange(0, "
        "width, 2)` is already `2 * i`.",
        [
            wraps("compute_exponents", lambda step, width: step(width) * 2),
            wraps("compute_exponents", lambda step, width: step(width) / 2),
            wraps("compute_exponents", lambda step, width: step(width).floor()),
        ],
        hint="With a width of 4 and a base of 100, the frequencies are 1 and 0.1. Print yours.",
    ),
    Pitfall(
        "inverted-frequencies",
        "The frequencies grow along the row. They should shrink from 1: divide by the power of the base, or negate "
        "its exponent, but not both.",
        [wraps("compute_frequencies", lambda step, width, base: step(width, 1 / base))],
        hint="Should the last pair have a higher frequency than the first, or a lower one?",
    ),
    Pitfall(
        "base-ignored",
        "The base is always 10000, whatever the argument says.",
        [wraps("compute_frequencies", lambda step, width, base: step(width, 10000.0))],
        deduction=0.1,
        hint="Does your output change with `base`?",
    ),
    Pitfall(
        "wrong-start",
        "The first row is not for the position `start`. The positions are `start`, `start + 1` and so on.",
        [
            wraps("sinusoidal_positions", lambda step, length, width, base, start: step(length, width, base, 0)),
            wraps("encode_positions", lambda step, positions, width, base: step(positions + 1, width, base)),
        ],
        deduction=0.15,
        hint="Column 0 is the sine of the position. What is in your first row, with `start` at 0 and at 2?",
    ),
    Pitfall(
        "odd-width-rounded",
        "An odd width is rounded to an even one. Fill exactly `width` columns, the last with a sine, and use `width` "
        "itself in the exponent.",
        [
            wraps("encode_positions", lambda step, positions, width, base: step(positions, width + width % 2, base)),
            wraps("compute_exponents", lambda step, width: step(width + width % 2)),
            wraps("compute_exponents", lambda step, width: step(width) * width / (width - width % 2)),
            wraps(
                "encode_positions",
                lambda step, positions, width, base: step(positions, width, base)[:, : width - width % 2],
            ),
            wraps("encode_positions", zero_last_odd_column),
        ],
        deduction=0.1,
        hint="Even widths work. Follow the statement's formula by hand for a width of 3.",
    ),
]
