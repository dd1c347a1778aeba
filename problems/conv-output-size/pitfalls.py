"""Pitfalls of the conv-output-size problem."""

import math

from judge.problem.api import Pitfall, replaces, wraps

PITFALLS = [
    Pitfall(
        "rounds-up",
        "The division is rounded up, or to the nearest. A window that extends past the input gives no output, so "
        "round down.",
        [
            replaces("count_strides", lambda steps, distance, stride: math.ceil(distance / stride)),
            replaces("count_strides", lambda steps, distance, stride: round(distance / stride)),
            replaces("count_strides", lambda steps, distance, stride: round(distance / stride + 1) - 1),
            replaces("count_strides", lambda steps, distance, stride: int(distance / stride + 0.5)),
        ],
        hint="Slide a window of 2 along 7 positions, 2 at a time. What becomes of the last position?",
    ),
    Pitfall(
        "not-rounded",
        "The result is a fraction where the stride does not divide evenly. Round down, with `//`.",
        [replaces("count_strides", lambda steps, distance, stride: distance / stride)],
        deduction=0.2,
        hint="Can there be half an output?",
    ),
    Pitfall(
        "padding-counted-once",
        "The padding is added once. It goes on both ends, so add `2 * padding`.",
        [replaces("compute_padded_size", lambda steps, size, padding: size + padding)],
        hint="How long is an input of 5 after padding by 1?",
    ),
    Pitfall(
        "padding-ignored",
        "The padding is omitted. The window travels along `size + 2 * padding` positions.",
        [replaces("compute_padded_size", lambda steps, size, padding: size)],
        deduction=0.4,
        hint="A 3x3 kernel with a padding of 1 should keep the size. Does yours?",
    ),
    Pitfall(
        "missing-first-stop",
        "The strides are counted, but not the first window. Add 1.",
        [wraps("conv_output_size", lambda step, *arguments: step(*arguments) - 1)],
        hint="How many outputs are there when the kernel is exactly as long as the input?",
    ),
    Pitfall(
        "one-added-before-dividing",
        "The 1 is added before the division by the stride. Divide and round down first, then add it.",
        [wraps("count_strides", lambda step, distance, stride: step(distance + 1, stride) - 1)],
        hint="You are right at stride 1. At stride 2, what do you get for a kernel as long as the input?",
    ),
    Pitfall(
        "stride-ignored",
        "The stride is omitted. Divide the distance that the window can travel by it.",
        [replaces("count_strides", lambda steps, distance, stride: distance)],
        deduction=0.4,
        hint="What should doubling the stride do to the output?",
    ),
    Pitfall(
        "padding-subtracted",
        "The padding is subtracted. It makes the input longer, so add `2 * padding`.",
        [wraps("compute_padded_size", lambda step, size, padding: step(size, -padding))],
        hint="Should padding give more outputs, or fewer?",
    ),
]
