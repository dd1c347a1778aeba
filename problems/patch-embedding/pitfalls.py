"""Pitfalls of the patch-embedding problem."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, replaces, wraps


def permute_patches(*dims: int) -> Variant:
    """Return a variant that flattens (N, rows, columns, C, P, P) with its dimensions in the order `dims`."""

    def run_variant(step: Callable[..., Tensor], x: Tensor, size: int) -> Tensor:
        patches = step(x, size)
        return patches.permute(dims).reshape(patches.shape)

    return wraps("extract_patches", run_variant)


def reshape_transposed_tokens(step: Callable[..., Tensor], *arguments: Tensor) -> Tensor:
    tokens = step(*arguments)
    return tokens.mT.reshape(tokens.shape)


def add_positions_before_class_token(rows: slice) -> Variant:
    """Return a variant that adds `positions[rows]` before it prepends the class token."""

    def run_variant(
        steps: Steps, x: Tensor, weight: Tensor, bias: Tensor, token: Tensor, positions: Tensor, size: int
    ) -> Tensor:
        return steps.prepend_class_token(
            steps.add_positions(steps.project_patches(steps.extract_patches(x, size), weight, bias), positions[rows]),
            token,
        )

    return replaces("patch_embedding", run_variant)


def add_bias_to_class_token(
    step: Callable[..., Tensor], x: Tensor, weight: Tensor, bias: Tensor, token: Tensor, *rest: Any
) -> Tensor:
    return step(x, weight, bias, token + bias, *rest)


PITFALLS = [
    Pitfall(
        "reshape-for-permute",
        "A reshape is applied to dimensions that are in the wrong order, so a token mixes values of different "
        "patches. Permute first, so that the dimensions that choose a patch come immediately after the batch.",
        [
            permute_patches(0, 3, 1, 4, 2, 5),
            permute_patches(0, 3, 1, 2, 4, 5),
            wraps("project_patches", reshape_transposed_tokens),
        ],
        deduction=0.5,
        hint="Change one patch of the image, in every channel. How many tokens change?",
    ),
    Pitfall(
        "channels-last",
        "Each patch is flattened pixel by pixel, with the channels last. The weight expects (channel, row, column).",
        [permute_patches(0, 1, 2, 4, 5, 3)],
        deduction=0.2,
        hint="Images with one channel work. What is the second value of a flattened patch when there are three?",
    ),
    Pitfall(
        "patches-by-column",
        "The patches are numbered down the columns. Number them along the rows.",
        [permute_patches(0, 2, 1, 3, 4, 5)],
        deduction=0.2,
        hint="Is your second patch to the right of the first, or below it?",
    ),
    Pitfall(
        "missing-bias",
        "The projection's bias is never added. Add it to the token of every patch.",
        [wraps("project_patches", lambda step, patches, weight, bias: step(patches, weight, 0 * bias))],
        deduction=0.2,
        hint="What should a patch of zeros become?",
    ),
    Pitfall(
        "bias-on-class-token",
        "The bias is added to the class token too. It is part of the projection, which only patches go through.",
        [wraps("patch_embedding", add_bias_to_class_token)],
        deduction=0.15,
        hint="Which two arguments should token 0 depend on?",
    ),
    Pitfall(
        "class-token-last",
        "The class token comes after the patches. It is token 0.",
        [wraps("prepend_class_token", lambda step, tokens, token: torch.roll(step(tokens, token), -1, 1))],
        deduction=0.2,
        hint="Which of your tokens stays the same when the image changes?",
    ),
    Pitfall(
        "missing-positions",
        "The positions are never added. Add them to the whole sequence, as the last step.",
        [replaces("add_positions", lambda steps, tokens, positions: tokens)],
        hint="Should two equal patches give two equal tokens?",
    ),
    Pitfall(
        "positions-before-class-token",
        "The positions are added before the class token is there, so it gets none. Put it in front first.",
        [add_positions_before_class_token(slice(1, None)), add_positions_before_class_token(slice(-1))],
        deduction=0.2,
        hint="`positions` has one row more than there are patches. Where does it go?",
    ),
    Pitfall(
        "grid-swapped",
        "The numbers of patches down and across are swapped in a reshape, which is correct only for square images. "
        "The height comes first: (N, C, H / P, P, W / P, P).",
        [wraps("extract_patches", lambda step, x, size: step(x.reshape(x.mT.shape), size))],
        deduction=0.2,
        hint="Square images work. Print the first patch of one that is wider than it is high.",
    ),
]
