"""Pitfalls of the multi-head-attention problem."""

from collections.abc import Callable
from typing import Any

from torch import Tensor

from judge.problem.api import Pitfall, Variant, replaces, wraps

from ..autograd_pitfalls import build_cut_graph_pitfall, detach_output

Attend = Callable[..., Tensor]


def scale_by_model_width(step: Attend, q: Tensor, k: Tensor, v: Tensor, heads: int, mask: Any) -> Tensor:
    return step(q * heads**-0.5, k, v, heads, mask)


def reshape_without_transpose(step: Attend, q: Tensor, k: Tensor, v: Tensor, heads: int, mask: Any) -> Tensor:
    q, k, v = (x.reshape(len(x), heads, x.shape[1], -1).transpose(1, 2).flatten(2) for x in (q, k, v))
    return step(q, k, v, heads, mask).unflatten(2, (heads, -1)).transpose(1, 2).reshape(q.shape)


def split_features_round_robin(step: Attend, q: Tensor, k: Tensor, v: Tensor, heads: int, mask: Any) -> Tensor:
    q, k, v = (x.unflatten(2, (-1, heads)).mT.flatten(2) for x in (q, k, v))
    return step(q, k, v, heads, mask).unflatten(2, (heads, -1)).mT.flatten(2)


def replace_projection(project: Callable[[Tensor, Tensor, Tensor], Tensor]) -> Variant:
    return replaces(
        "apply_projection",
        lambda steps, x, weights, name: project(x, weights[f"{name}_weight"], weights[f"{name}_bias"]),
    )


PITFALLS = [
    Pitfall(
        "scale-from-all-heads",
        "The scores are divided by the square root of the whole width. Use the width of one head.",
        [wraps("attend_per_head", scale_by_model_width)],
        deduction=0.2,
        hint="One head works. How many products are summed in one score when there are two?",
    ),
    Pitfall(
        "reshape-for-transpose",
        "The heads are split or merged by a reshape alone, which mixes up tokens. Split to (N, L, H, d) and then "
        "transpose; transpose back before you merge.",
        [
            replaces("split_heads", lambda steps, x, heads: x.reshape(len(x), heads, x.shape[1], -1)),
            replaces("merge_heads", lambda steps, x: x.reshape(len(x), x.shape[2], -1)),
            wraps("attend_per_head", reshape_without_transpose),
        ],
        deduction=0.4,
        hint="Split `torch.arange(8).view(1, 2, 4)` into two heads, and merge it again. Which values does each head "
        "get?",
    ),
    Pitfall(
        "features-in-turns",
        "The features are assigned to the heads round-robin. Each head takes a contiguous slice: the last dimension "
        "splits as (H, d), not (d, H).",
        [wraps("attend_per_head", split_features_round_robin)],
        deduction=0.2,
        hint="With four features and two heads, which head should get feature 1?",
    ),
    Pitfall(
        "heads-ignored",
        "All the features attend as one head. Split them, so that each head has a softmax of its own.",
        [wraps("attend_per_head", lambda step, q, k, v, heads, mask: step(q, k, v, 1, mask))],
        deduction=0.5,
        hint="Does your output change with `num_heads`?",
    ),
    Pitfall(
        "mask-along-heads",
        "The mask's batch dimension is broadcast against the heads. Give it a dimension of length 1 after the batch.",
        [replaces("broadcast_over_heads", lambda steps, mask: mask, where=lambda mask: len(mask) > 1)],
        deduction=0.2,
        hint="Write the shape of the mask under that of the scores, with the trailing dimensions aligned.",
    ),
    Pitfall(
        "first-mask-for-all",
        "Every sequence gets the first one's mask. Each has its own.",
        [wraps("broadcast_over_heads", lambda step, mask: step(mask[:1]))],
        deduction=0.2,
        hint="Change the mask of the second sequence. Does its output change?",
    ),
    Pitfall(
        "missing-output-projection",
        "The merged heads are returned as they are. Project them with `out_weight` and `out_bias`.",
        [replaces("project_output", lambda steps, merged, weights: merged)],
        hint="Attention has four projections. How many do you use?",
    ),
    Pitfall(
        "transposed-weight",
        "The projections multiply by the weight as it is. Its rows are the outputs, so multiply by `weight.T`.",
        [replace_projection(lambda x, weight, bias: x @ weight + bias)],
        hint="A square weight has the right shape with or without a transpose. Which does `nn.Linear` use?",
    ),
    Pitfall(
        "missing-bias",
        "A projection omits its bias. Each of the four is `x @ weight.T + bias`.",
        [
            replace_projection(lambda x, weight, bias: x @ weight.T),
            replaces("project_output", lambda steps, merged, weights: merged @ weights["out_weight"].T),
        ],
        deduction=0.2,
        hint="Add 1 to `out_bias`. What should happen to the output?",
    ),
    build_cut_graph_pitfall(detach_output("project_output")),
]
