"""Pitfalls of the rms-norm problem."""

import torch

from judge.problem.api import Pitfall, replaces, wraps

from ..autograd_pitfalls import build_cut_graph_pitfall, detach_output


def subtract_mean(x: torch.Tensor) -> torch.Tensor:
    return x - x.mean(-1, keepdim=True)


PITFALLS = [
    Pitfall(
        "mean-subtracted",
        "The row's mean is subtracted, by hand or inside `var` or `std`. RMSNorm squares the values as they are.",
        [
            wraps("divide_by_rms", lambda step, x, eps: step(subtract_mean(x), eps)),
            wraps("compute_mean_square", lambda step, x: step(subtract_mean(x))),
            wraps("compute_mean_square", lambda step, x: step(subtract_mean(x)) * (x.shape[-1] / (x.shape[-1] - 1))),
        ],
        deduction=0.4,
        hint="A row of fives should come out as almost exactly gamma. Does it?",
    ),
    Pitfall(
        "summed-squares",
        "The squares are summed, as in a vector's norm. Take their mean.",
        [wraps("compute_mean_square", lambda step, x: step(x) * x.shape[-1])],
        hint="Should a row of ones come out differently when it is longer?",
    ),
    Pitfall(
        "squared-mean",
        "The mean is taken first and squared second. Square each value, then take the mean.",
        [replaces("compute_mean_square", lambda steps, x: x.mean(-1, keepdim=True).square())],
        deduction=0.4,
        hint="What do you divide the row (1, -1) by?",
    ),
    Pitfall(
        "mean-of-sizes",
        "The row is divided by its mean absolute value. Square the values, take their mean, and then the root.",
        [replaces("compute_mean_square", lambda steps, x: x.abs().mean(-1, keepdim=True).square())],
        hint="The root mean square of 1 and 7 is 5. What do you divide that row by?",
    ),
    Pitfall(
        "normalised-axis",
        "The mean square is not taken along the last dimension alone. Each row of features has its own.",
        [
            replaces("compute_mean_square", lambda steps, x: x.square().mean(0, keepdim=True)),
            replaces("compute_mean_square", lambda steps, x: x.square().mean(1, keepdim=True)),
            replaces("compute_mean_square", lambda steps, x: x.square().mean()),
            wraps("divide_by_rms", lambda step, x, eps: step(x.flatten(1), eps).reshape(x.shape)),
        ],
        deduction=0.4,
        hint="In an input with three dimensions, change one row. Do the outputs of the other rows stay as they were?",
    ),
    Pitfall(
        "missing-keepdim",
        "The mean square loses its dimension, so it is broadcast against the wrong one. Pass `keepdim=True`.",
        [wraps("compute_mean_square", lambda step, x: step(x).squeeze(-1))],
        hint="Print the shape of what you divide by. Broadcasting aligns trailing dimensions.",
    ),
    Pitfall(
        "wrong-gamma",
        "The output is not scaled by gamma itself. Multiply the normalized row by `gamma`, not by 1 or `1 + gamma`.",
        [
            wraps("rms_norm", lambda step, x, gamma, eps: step(x, torch.ones_like(gamma), eps)),
            wraps("rms_norm", lambda step, x, gamma, eps: step(x, 1 + gamma, eps)),
        ],
        hint="With a gamma of 0, what should be left?",
    ),
    Pitfall(
        "gamma-first",
        "Gamma is applied before the mean square is computed. Normalize first, and scale last.",
        [wraps("rms_norm", lambda step, x, gamma, eps: step(x * gamma, torch.ones_like(gamma), eps))],
        hint="Double gamma. Does your output double?",
    ),
    build_cut_graph_pitfall(detach_output("compute_mean_square"), detach_output("rms_norm")),
]
