"""Pitfalls of the dropout problem."""

from collections.abc import Callable
from typing import Any

from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, replaces, wraps

from ..autograd_pitfalls import build_cut_graph_pitfall, detach_output


def is_partial_rate(x: Tensor, p: float) -> bool:
    """Return whether 0 < p < 1. Many solutions handle 0 and 1 in a separate branch."""
    return 0 < p < 1


def replace_evaluation(output: Callable[[Tensor, Tensor, float], Tensor]) -> Variant:
    """Return a variant that returns `output(x, mask, p)` in evaluation mode."""

    def run_variant(step: Callable[..., Tensor], x: Tensor, mask: Tensor, p: float, training: bool) -> Tensor:
        return step(x, mask, p, training) if training else output(x, mask, p)

    return wraps("dropout", run_variant, lambda x, mask, p, training: p < 1)


def add_epsilon_to_divisor(epsilon: float) -> Variant:
    return replaces("scale_kept_values", lambda steps, x, p: x / (1 - p + epsilon), lambda x, p: p > 0)


def scale_by_mask_mean(steps: Steps, x: Tensor, mask: Tensor, p: float, training: bool) -> Any:
    return steps.apply_mask(x, mask) / mask.double().mean() if training else x


PITFALLS = [
    Pitfall(
        "missing-scale",
        "The values that are kept are not scaled up. Divide them by `1 - p`.",
        [replaces("scale_kept_values", lambda steps, x, p: x)],
        hint="Drop half of a tensor of ones. Its mean should still be 1.",
    ),
    Pitfall(
        "wrong-scale",
        "The values that are kept are scaled by the wrong factor. `p` is the probability of being dropped, so divide "
        "by `1 - p`.",
        [
            replaces("scale_kept_values", lambda steps, x, p: x / p, is_partial_rate),
            replaces("scale_kept_values", lambda steps, x, p: x * (1 - p)),
            replaces("scale_kept_values", lambda steps, x, p: x * (1 + p)),
        ],
        hint="With p = 0.1, by how much should a kept value grow?",
    ),
    Pitfall(
        "scale-from-mask",
        "The scale comes from the fraction that this mask happens to keep. Divide by `1 - p`.",
        [replaces("dropout", scale_by_mask_mean)],
        deduction=0.2,
        hint="Should one value's output depend on whether its neighbors were dropped?",
    ),
    Pitfall(
        "inverted-mask",
        "The mask is inverted. True means that the value is kept.",
        [wraps("dropout", lambda step, x, mask, p, mode: step(x, ~mask, p, mode), lambda x, _, p, mode: 0 < p < 1)],
        hint="Which positions of the worked example come out as 0?",
    ),
    Pitfall(
        "drops-in-evaluation",
        "Values are dropped in evaluation too. With `training=False`, return `x` as it is.",
        [replace_evaluation(lambda x, mask, p: x * mask / (1 - p)), replace_evaluation(lambda x, mask, p: x * mask)],
        hint="Should a prediction be random?",
    ),
    Pitfall(
        "scales-in-evaluation",
        "The values are scaled in evaluation. All the scaling is done in training; with `training=False`, return `x` "
        "as it is.",
        [replace_evaluation(lambda x, mask, p: x * (1 - p)), replace_evaluation(lambda x, mask, p: x / (1 - p))],
        deduction=0.2,
        hint="In evaluation, should `p` matter?",
    ),
    Pitfall(
        "divides-by-zero",
        "With p = 1 there is a division by 0, which gives NaN. Return zeros for that case, before you divide.",
        [replaces("scale_kept_values", lambda steps, x, p: x / (1 - p), overflows=True)],
        deduction=0.1,
        hint="Try the largest `p` that is allowed.",
    ),
    Pitfall(
        "epsilon-in-scale",
        "A small number is added to `1 - p`, so every kept value is too small. Give p = 1 a branch of its own instead.",
        [add_epsilon_to_divisor(1e-6), add_epsilon_to_divisor(1e-8), add_epsilon_to_divisor(1e-9)],
        deduction=0.1,
        hint="With p = 0.999999, a kept value should grow a million times. Does it?",
    ),
    build_cut_graph_pitfall(detach_output("apply_mask"), detach_output("dropout")),
]
