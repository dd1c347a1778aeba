"""Pitfalls of the embedding problem."""

import torch
from torch import Tensor

from judge.problem.api import Pitfall, Steps, replaces, wraps

from ..autograd_pitfalls import build_cut_graph_pitfall, detach_output


def zero_gradient_with_hook(steps: Steps, indices: Tensor, weight: Tensor, padding: int | None) -> Tensor:
    if padding is not None and weight.requires_grad:
        weight.register_hook(lambda grad: grad.index_fill(0, torch.tensor(padding), 0))
    return steps.look_up_rows(indices, weight)


PITFALLS = [
    Pitfall(
        "padding-learns",
        "The padding row gets a gradient like any other. Use a detached copy of it wherever the index is "
        "`padding_idx`.",
        [replaces("detach_padding", lambda steps, rows, is_padding: rows)],
        hint="Your values are right. What is the gradient of the padding row?",
    ),
    Pitfall(
        "padding-zeroed",
        "Padding comes out as zeros. Return the padding row's own values, and stop only its gradient.",
        [replaces("detach_padding", lambda steps, rows, is_padding: rows * ~is_padding[..., None])],
        deduction=0.2,
        hint="Should `padding_idx` change the output's values at all?",
    ),
    Pitfall(
        "padding-zero-missed",
        "A `padding_idx` of 0 is treated as none. Test `padding_idx is not None`, since 0 counts as false.",
        [wraps("embedding", lambda step, indices, weight, padding: step(indices, weight, padding or None))],
        deduction=0.15,
        hint="Your function works for some padding indices. Try the smallest.",
    ),
    Pitfall(
        "padding-by-default",
        "The first or last row gets no gradient even when no `padding_idx` is given. With `None`, every row gets a "
        "gradient.",
        [
            wraps("embedding", lambda step, indices, weight, padding: step(indices, weight, padding or 0)),
            wraps("embedding", lambda step, indices, w, pad: step(indices, w, len(w) - 1 if pad is None else pad)),
        ],
        deduction=0.15,
        hint="Leave `padding_idx` out, and look at the gradient of each row.",
    ),
    Pitfall(
        "lost-axes",
        "The output does not keep the dimensions of `indices`. Its shape is theirs, followed by D.",
        [
            wraps("embedding", lambda step, *arguments: step(*arguments).flatten(0, -2)),
            wraps("embedding", lambda step, *arguments: step(*arguments).squeeze()),
            wraps("embedding", lambda step, *arguments: step(*arguments).squeeze(0)),
            wraps("embedding", lambda step, *arguments: step(*arguments).squeeze(-1)),
        ],
        deduction=0.2,
        hint="What shape do you return for indices of shape (1, 3) and a table of one column?",
    ),
    Pitfall(
        "columns-for-rows",
        "The indices pick columns of the table. A token's vector is a row.",
        [wraps("look_up_rows", lambda step, indices, weight: step(indices, weight.T), lambda _, w: len(w) == len(w.T))],
        deduction=0.4,
        hint="Look up token 0 in a small table. Which numbers come back?",
    ),
    Pitfall(
        "scaled-rows",
        "The rows are multiplied by the square root of D. Some transformers do that afterwards, but it is no part of "
        "the lookup.",
        [wraps("look_up_rows", lambda step, indices, weight: step(indices, weight) * weight.shape[1] ** 0.5)],
        deduction=0.2,
        hint="Is each number of your output also in the table?",
    ),
    build_cut_graph_pitfall(
        detach_output("look_up_rows"), replaces("detach_padding", lambda steps, rows, is_padding: rows.detach())
    ),
    Pitfall(
        "hook-left-behind",
        "A hook on `weight` zeroes the padding row's gradient, and goes on doing so in later calls. Detach the "
        "padding rows of the output instead.",
        [replaces("embedding", zero_gradient_with_hook)],
        deduction=0.15,
        hint="Call it twice on one table, the second time with no padding. Does every row get a gradient?",
    ),
]
