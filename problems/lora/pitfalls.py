"""Pitfalls of the lora problem."""

from collections.abc import Callable

from torch import Tensor

from judge.problem.api import Pitfall, Steps, replaces, wraps

from ..autograd_pitfalls import build_cut_graph_pitfall, detach_output


def scale_both_paths(steps: Steps, x: Tensor, weight: Tensor, a: Tensor, b: Tensor, alpha: float) -> Tensor:
    return steps.compute_scale(a, alpha) * (steps.apply_frozen_weight(x, weight) + steps.apply_adapter(x, a, b))


def transpose_update(step: Callable[..., Tensor], weight: Tensor, a: Tensor, b: Tensor, alpha: float) -> Tensor:
    return step(weight.T, a, b, alpha).T


def return_weight_without_copy(
    step: Callable[..., Tensor], weight: Tensor, a: Tensor, b: Tensor, alpha: float
) -> Tensor:
    return step(weight, a, b, alpha) if alpha and b.any() else weight


PITFALLS = [
    Pitfall(
        "missing-scale",
        "The adapter is not scaled. Multiply its path by `alpha / r`.",
        [replaces("compute_scale", lambda steps, a, alpha: 1)],
        hint="With an alpha of 0, what should the adapter add?",
    ),
    Pitfall(
        "wrong-scale",
        "The adapter is scaled by the wrong factor. It is `alpha / r`, with a true division.",
        [
            replaces("compute_scale", lambda steps, a, alpha: alpha),
            replaces("compute_scale", lambda steps, a, alpha: len(a) / alpha),
            replaces("compute_scale", lambda steps, a, alpha: alpha / len(a) ** 0.5),
            replaces("compute_scale", lambda steps, a, alpha: alpha // len(a)),
        ],
        deduction=0.2,
        hint="What is your factor for an alpha of 5 at rank 2?",
    ),
    Pitfall(
        "rank-axis",
        "The rank is read from the wrong dimension. It is the number of rows of `a`.",
        [replaces("compute_scale", lambda steps, a, alpha: alpha / a.shape[1])],
        deduction=0.2,
        hint="Which size do `a` and `b` share?",
    ),
    Pitfall(
        "base-scaled",
        "The frozen path is scaled too. Only the adapter's path is multiplied by `alpha / r`.",
        [replaces("lora_forward", scale_both_paths)],
        hint="With a `b` of zeros, should alpha matter?",
    ),
    Pitfall(
        "missing-base",
        "Only the adapter's correction is returned. Add it to what the frozen weight gives.",
        [
            wraps("apply_frozen_weight", lambda step, x, weight: 0 * step(x, weight)),
            wraps("lora_merge", lambda step, weight, *rest: step(0 * weight, *rest)),
        ],
        deduction=0.4,
        hint="With a `b` of zeros, what should come out?",
    ),
    Pitfall(
        "weight-not-frozen",
        "The base weight gets a gradient, so it would be trained too. Use `weight.detach()`.",
        [replaces("apply_frozen_weight", lambda steps, x, weight: steps.apply_weight(x, weight))],
        deduction=0.25,
        hint="Your values are right. After `backward()`, what is `weight.grad`?",
    ),
    Pitfall(
        "input-frozen",
        "The whole frozen path is detached from the autograd graph, so `x` loses that part of its gradient. Detach "
        "the weight alone.",
        [detach_output("apply_frozen_weight")],
        deduction=0.25,
        hint="With a `b` of zeros, does any gradient reach `x`?",
    ),
    Pitfall(
        "transposed-weight",
        "The base weight is used as if its columns were the neurons. Its rows are, so multiply by `weight.T`.",
        [wraps("apply_frozen_weight", lambda step, x, weight: step(x, weight.T))],
        hint="Try a layer with 3 inputs and 2 outputs. Do the shapes in your product fit?",
    ),
    Pitfall(
        "merge-differs",
        "The merged weight does not do what the two paths did. It is `weight + alpha / r * b @ a`, with the same "
        "scale and no transpose.",
        [
            replaces("lora_merge", lambda steps, weight, a, b, alpha: weight + b @ a),
            replaces("lora_merge", lambda steps, weight, a, b, alpha: weight + alpha * b @ a),
            wraps("lora_merge", transpose_update),
        ],
        deduction=0.25,
        hint="Compare `x @ lora_merge(...).T` with `lora_forward(x, ...)`, at a rank above 1.",
    ),
    Pitfall(
        "zero-adapter-skipped",
        "The adapter is skipped while `b` is zero, so `b` gets no gradient and training never starts. Always compute "
        "both paths.",
        [wraps("apply_adapter", lambda step, x, a, b: step(x, a, b) if b.any() else step(x, a, b).detach())],
        deduction=0.25,
        hint="With a `b` of zeros, what is `b.grad` after `backward()`?",
    ),
    Pitfall(
        "weight-not-copied",
        "When the adapter adds nothing, the merge returns `weight` itself, so a change to one changes the other. "
        "Always return a new tensor.",
        [wraps("lora_merge", return_weight_without_copy)],
        deduction=0.05,
        hint="Merge with an alpha of 0, and change the result in place. What happens to `weight`?",
    ),
    build_cut_graph_pitfall(detach_output("apply_adapter"), detach_output("lora_forward")),
]
