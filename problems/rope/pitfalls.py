"""Pitfalls of the rope problem."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, replaces, wraps


def transform_interleaved(transform: Callable[[bool], bool]) -> Variant:
    return wraps("rope", lambda step, x, positions, base, interleaved: step(x, positions, base, transform(interleaved)))


def rotate_in_place(step: Callable[..., Any], a: Tensor, b: Tensor, angle: Tensor) -> tuple[Tensor, Tensor]:
    rotated_a = step(a, b, angle)[0]
    return rotated_a, step(rotated_a, b, angle)[1]


def fix_angle_layout(as_interleaved: bool) -> Variant:
    """Return a variant that always lays out the angles as interleaved pairs, or always as two halves."""

    def run_variant(steps: Steps, x: Tensor, positions: Tensor | None, base: float, interleaved: bool) -> Tensor:
        angle = steps.compute_angles(torch.arange(x.shape[-2]) if positions is None else positions, x.shape[-1], base)
        first, second = steps.split_pairs(
            angle.repeat_interleave(2, 1) if as_interleaved else angle.repeat(1, 2), interleaved
        )
        a, b = steps.split_pairs(x, interleaved)
        return steps.merge_pairs(steps.rotate_pairs(a, b, first)[0], steps.rotate_pairs(a, b, second)[1], interleaved)

    return replaces("rope", run_variant)


def count_from_first_position(step: Callable[..., Tensor], x: Tensor, positions: Tensor | None, *rest: Any) -> Tensor:
    return step(x, None if positions is None else positions[0] + torch.arange(len(positions)), *rest)


PITFALLS = [
    Pitfall(
        "wrong-pairs",
        "The wrong features are paired. With `interleaved`, a pair is two neighbors; without, it is one feature from "
        "each half.",
        [
            transform_interleaved(lambda _: True),
            transform_interleaved(lambda _: False),
            transform_interleaved(lambda interleaved: not interleaved),
        ],
        hint="Rotate (1, 0, 0, 0) with each value of `interleaved`. Where should the sine appear?",
    ),
    Pitfall(
        "not-put-back",
        "The rotated values are not written at their original indices. Neighbors must be interleaved again, and "
        "halves concatenated.",
        [
            wraps("merge_pairs", lambda step, a, b, interleaved: step(a, b, False)),
            wraps("merge_pairs", lambda step, a, b, interleaved: step(a, b, True)),
        ],
        hint="At position 0, the output should be exactly the input. Is it?",
    ),
    Pitfall(
        "wrong-signs",
        "The minus sign is misplaced or missing. The pair becomes `(a * cos - b * sin, a * sin + b * cos)`.",
        [
            wraps("rotate_pairs", lambda step, a, b, angle: step(a, b, -angle)),
            wraps("rotate_pairs", lambda step, a, b, angle: (step(a, b, -angle)[0], step(a, b, angle)[1])),
        ],
        hint="Where should a counterclockwise rotation by 90 degrees take (1, 0)? And (0, 1)?",
    ),
    Pitfall(
        "pair-overwritten",
        "The second value of each pair is computed from the first one's new value. A slice is a view: compute both "
        "before you write either.",
        [wraps("rotate_pairs", rotate_in_place)],
        hint="A rotation preserves a vector's norm. Does yours?",
    ),
    Pitfall(
        "angles-misaligned",
        "The two features of a pair get different angles. Lay the angles out like the pairs: `repeat_interleave` for "
        "neighbors, `cat` for halves.",
        [fix_angle_layout(as_interleaved=True), fix_angle_layout(as_interleaved=False)],
        hint="Print the angle that each feature gets. Which of them should be equal?",
    ),
    Pitfall(
        "wrong-positions",
        "The tokens are rotated by the wrong positions. Use each entry of `positions` when it is given, and count "
        "from 0 when it is not.",
        [
            wraps("rope", lambda step, x, positions, *rest: step(x, None, *rest)),
            wraps("rope", count_from_first_position),
            wraps("rope", lambda step, x, p, *rest: step(x, torch.arange(x.shape[-2]) + 1 if p is None else p, *rest)),
        ],
        deduction=0.2,
        hint="Which tokens should stay as they are by default? And with the positions (3, 0)?",
    ),
]
