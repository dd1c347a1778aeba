"""Pitfalls of the sliding-window-attention problem."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, replaces, wraps


def transform_window(transform: Callable[[int], int]) -> Variant:
    return wraps("is_in_window", lambda step, distance, window: step(distance, transform(window)))


def is_in_same_block(steps: Steps, distance: Tensor, window: int) -> Tensor:
    block = torch.arange(len(distance)) // window
    return block[:, None] == block


def attend_with_zero_padding(
    step: Callable[..., Tensor], q: Tensor, k: Tensor, v: Tensor, window: int, causal: bool
) -> Tensor:
    padded = (F.pad(x, (0, 0, window - 1, window - 1)) for x in (q, k, v))
    return step(*padded, window, causal).narrow(-2, window - 1, q.shape[-2])


PITFALLS = [
    Pitfall(
        "window-off-by-one",
        "The window is one token too wide or too narrow. It counts the token itself: the distance must be less than "
        "`window`.",
        [
            transform_window(lambda window: window + 1),
            transform_window(lambda window: window - 1),
            wraps("is_in_window", lambda step, distance, window: step(distance, window) | (distance == window)),
        ],
        deduction=0.2,
        hint="With a window of 1, the output should be exactly the values. Is it?",
    ),
    Pitfall(
        "window-halved",
        "The window is halved, as if it were the width of the whole band. It reaches `window - 1` positions in each "
        "direction that it covers.",
        [
            transform_window(lambda window: window // 2 + 1),
            wraps(
                "build_window_mask", lambda step, length, w, causal: step(length, w if causal else w // 2 + 1, causal)
            ),
        ],
        deduction=0.2,
        hint="Print row 5 of your mask for a window of 3, and compare it with the statement's table.",
    ),
    Pitfall(
        "window-ignored",
        "Tokens outside the window are attended to as well. Mask every key that is `window` or more positions away, "
        "on either side.",
        [
            replaces("is_in_window", lambda steps, distance, window: distance == distance),
            replaces("is_in_window", lambda steps, distance, window: distance < window),
        ],
        deduction=0.4,
        hint="In a long sequence, change the value at one end. Should the output at the other end change?",
    ),
    Pitfall(
        "causal-ignored",
        "The mask is the same whatever `causal` says. Mask later tokens when it is true, and only then.",
        [
            wraps("build_window_mask", lambda step, length, window, causal: step(length, window, True)),
            wraps("build_window_mask", lambda step, length, window, causal: step(length, window, False)),
        ],
        hint="Does your output change with `causal`?",
    ),
    Pitfall(
        "looks-ahead",
        "The causal window holds the tokens after the query. It should hold those before: the row's position minus "
        "the column's must be 0 or more.",
        [wraps("compute_distances", lambda step, length: -step(length))],
        deduction=0.4,
        hint="In a causal window, the first output should be exactly the first value. Is it?",
    ),
    Pitfall(
        "fixed-blocks",
        "The sequence is split into blocks that cannot attend to each other. The window slides: each token has its "
        "own.",
        [replaces("is_in_window", is_in_same_block)],
        deduction=0.4,
        hint="With a window of 2, does token 2 attend to token 1?",
    ),
    Pitfall(
        "padding-attended",
        "The ends are padded with zeros, and that padding gets attention weight. Mask it, or truncate the window "
        "there.",
        [wraps("sliding_window_attention", attend_with_zero_padding)],
        deduction=0.2,
        hint="If every value is 1, every output should be 1. Look at the first.",
    ),
]
