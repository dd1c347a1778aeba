"""Pitfalls of the grouped-query-attention problem."""

from collections.abc import Callable

from torch import Tensor

from judge.problem.api import Pitfall, replaces, wraps


def tile_values(step: Callable[..., Tensor], q: Tensor, k: Tensor, v: Tensor, causal: bool) -> Tensor:
    group_size = q.shape[1] // k.shape[1]
    return step(q, k.repeat_interleave(group_size, 1), v.repeat(1, group_size, 1, 1), causal)


PITFALLS = [
    Pitfall(
        "groups-in-turns",
        "The query heads are assigned to groups round-robin, as by `repeat` or `h % G`. Consecutive heads share a "
        "group: use `repeat_interleave`, for both the keys and the values.",
        [
            replaces("repeat_heads", lambda steps, x, group_size: x.repeat(1, group_size, 1, 1)),
            wraps("grouped_query_attention", tile_values),
        ],
        hint="With four query heads and two groups, which group should head 1 use?",
    ),
    Pitfall(
        "one-group-for-all",
        "Every query head gets the same keys and values: the first group's, or the mean of all. Head `h` uses group "
        "`h // (H // G)`.",
        [
            replaces("repeat_heads", lambda steps, x, group_size: x[:, :1]),
            replaces("repeat_heads", lambda steps, x, group_size: x.mean(1, keepdim=True)),
        ],
        deduction=0.5,
        hint="Change the values of the last group. Which heads' outputs should change?",
    ),
    Pitfall(
        "tokens-repeated",
        "The copies are made along the tokens and then reshaped into heads, so each head attends only to some tokens, "
        "several times over. Put the repeat dimension immediately after the groups.",
        [
            wraps(
                "repeat_heads",
                lambda step, x, group_size: x.repeat_interleave(group_size, 2).view_as(step(x, group_size)),
            )
        ],
        deduction=0.4,
        hint="After copying, is each head of the keys exactly equal to one of the groups?",
    ),
    Pitfall(
        "always-causal",
        "The causal mask is applied even when `causal` is false. By default, every query attends to every key.",
        [wraps("grouped_query_attention", lambda step, q, k, v, causal: step(q, k, v, True))],
        deduction=0.2,
        hint="Does your output change with `causal`?",
    ),
]
