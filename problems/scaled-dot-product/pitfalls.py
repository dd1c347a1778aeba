"""Pitfalls of the scaled-dot-product problem."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, replaces, wraps

from ..autograd_pitfalls import build_cut_graph_pitfall, detach_output


def replace_scale(transform: Callable[[Tensor, Tensor, float | None], float | None]) -> Variant:
    """Return a variant that uses `transform(k, v, scale)` as the scale."""
    return wraps("scaled_dot_product", lambda step, q, k, v, mask, scale: step(q, k, v, mask, transform(k, v, scale)))


def mask_after_softmax(steps: Steps, scores: Tensor, mask: Any) -> Tensor:
    return steps.apply_softmax(scores) if mask is None else steps.apply_softmax(scores) * mask


def mask_with_finite_value(get_fill: Callable[[Tensor], Tensor | float]) -> Variant:
    """Return a variant that gives masked keys the score `get_fill(scores)`.

    No case has scores between 1,000 and 1e33 in magnitude, so all the usual fill values behave alike.
    """

    def run_variant(step: Callable[..., Tensor], scores: Tensor, mask: Tensor) -> Tensor:
        masked_scores = step(scores, mask)
        return torch.where(masked_scores.isneginf(), get_fill(scores), masked_scores)

    return wraps("apply_mask", run_variant)


def mask_and_renormalize(step: Callable[..., Tensor], scores: Tensor, mask: Any) -> Tensor:
    """Take the softmax over all the keys, zero the masked weights, and divide by the remaining sum."""
    if mask is None:
        return step(scores, None)
    masked_weights = step(scores, None) * mask
    return masked_weights / masked_weights.sum(-1, keepdim=True)


def shift_scores_by(get_shift: Callable[[Tensor], Tensor | float]) -> Variant:
    """Return a variant whose softmax subtracts `get_shift(scores)` instead of each row's maximum."""

    def run_variant(steps: Steps, scores: Tensor) -> Tensor:
        terms = (scores - get_shift(scores)).exp()
        return terms / terms.sum(-1, keepdim=True)

    return replaces("apply_softmax", run_variant, overflows=True)


def is_clamp_unambiguous(scores: Tensor, mask: Any) -> bool:
    """Return whether every limit from 20 to 700 clamps the same scores."""
    return not ((scores.abs() > 20) & (scores.abs() < 700)).any()


def add_epsilon_to_sum(epsilon: float) -> Variant:
    """Return a variant that adds `epsilon` to the softmax's denominator."""

    def run_variant(step: Callable[..., Tensor], scores: Tensor) -> Tensor:
        probabilities = step(scores)
        return probabilities / (
            1 + epsilon * probabilities.amax(-1, keepdim=True)
        )  # the largest probability is 1 / sum

    return wraps("apply_softmax", run_variant)


PITFALLS = [
    Pitfall(
        "missing-scale",
        "The scores are not scaled. Divide them by the square root of a query's width, before the softmax.",
        [replaces("compute_default_scale", lambda steps, width: 1.0)],
        hint="Your weights are sharper than they should be. What happens to the scores before the softmax?",
    ),
    Pitfall(
        "wrong-scale",
        "The scores are scaled by the wrong number. Divide by the square root of the width that one dot product runs "
        "over.",
        [
            replaces("compute_default_scale", lambda steps, width: 1 / width),
            replaces("compute_default_scale", lambda steps, width: width**0.5),
            replace_scale(lambda k, v, scale: scale or k.shape[-2] ** -0.5),
        ],
        deduction=0.2,
        hint="For queries of width 4, the scores should be halved. Are yours?",
    ),
    Pitfall(
        "scale-from-values",
        "The scale comes from the width of the values. Use that of the queries and keys, which may differ.",
        [replace_scale(lambda k, v, scale: scale or v.shape[-1] ** -0.5)],
        deduction=0.15,
        hint="Add a column to the values. Should the other columns of the output change?",
    ),
    Pitfall(
        "scale-misused",
        "A given `scale` is ignored, divided by, or used on top of the default. Multiply the scores by it alone.",
        [
            replace_scale(lambda k, v, scale: None),
            replace_scale(lambda k, v, scale: scale and 1 / scale),
            replace_scale(lambda k, v, scale: scale and scale * k.shape[-1] ** -0.5),
        ],
        deduction=0.15,
        hint="For a width of 4, `scale=0.5` should change nothing, and `scale=1` should. Is that so?",
    ),
    Pitfall(
        "softmax-axis",
        "The softmax runs along the wrong dimension. Each query's weights sum to 1 over the keys: the last dimension.",
        [
            wraps("apply_softmax", lambda step, scores: step(scores.mT).mT),
            wraps("apply_softmax", lambda step, scores: step(scores.movedim(1, -1)).movedim(-1, 1)),
        ],
        deduction=0.4,
        hint="If every value is 1, every output should be 1. Is it?",
    ),
    Pitfall(
        "unstable-softmax",
        "The exponentials overflow, or all underflow, when scores are large. Subtract each row's largest score first, "
        "or use `torch.softmax`.",
        [shift_scores_by(lambda scores: 0), shift_scores_by(torch.max)],
        deduction=0.2,
        hint="What are exp(1000) and exp(-1000) in float64? Try one row of scores near each.",
    ),
    Pitfall(
        "clamped-scores",
        "The scores are clamped, so large ones that differ get the same weight. Subtract each row's largest score "
        "instead, or use `torch.softmax`.",
        [
            wraps(
                "compute_attention_weights",
                lambda step, s, mask: step(s.clamp(-50, 50), mask),
                where=is_clamp_unambiguous,
            )
        ],
        deduction=0.2,
        hint="How should the scores 1000 and 2000 share the weight?",
    ),
    Pitfall(
        "epsilon-in-sum",
        "A small number is added to the softmax's sum, so the weights sum to less than 1. Remove it: once the largest "
        "score is subtracted, the sum is at least 1.",
        [add_epsilon_to_sum(1e-9), add_epsilon_to_sum(1e-8), add_epsilon_to_sum(1e-6)],
        deduction=0.1,
        hint="Print the sum of one query's weights to twelve digits.",
    ),
    Pitfall(
        "mask-ignored",
        "The mask has no effect. Set the masked scores to negative infinity, and keep the result: `masked_fill` "
        "returns a new tensor.",
        [replaces("apply_mask", lambda steps, scores, mask: scores)],
        hint="Change a value that a query may not attend to. Does that query's output change?",
    ),
    Pitfall(
        "inverted-mask",
        "The mask is inverted. `True` means that the key may be attended to, so fill where `~mask` holds.",
        [wraps("apply_mask", lambda step, scores, mask: step(scores, ~mask))],
        hint="What should a mask that is `True` everywhere do?",
    ),
    Pitfall(
        "hidden-keys-leak",
        "Masked keys still get weight, because their scores are set to 0 or lowered by just 1. Use negative infinity.",
        [
            replaces("apply_mask", lambda steps, scores, mask: torch.where(mask, scores, 0)),
            replaces("apply_mask", lambda steps, scores, mask: scores + mask),
        ],
        hint="Print the weights. Are those of masked keys exactly 0?",
    ),
    Pitfall(
        "finite-mask",
        "A large number such as -1e9 replaces negative infinity, so a masked key gets the weight when the scores are "
        "larger still. Use `-math.inf`.",
        [mask_with_finite_value(lambda scores: -1e9), mask_with_finite_value(lambda scores: scores - 1e9)],
        deduction=0.1,
        hint="A query may attend only to a key that scores -1e20. Which key gets its weight?",
    ),
    Pitfall(
        "hidden-peak",
        "The largest score is found before masking, so a masked key with a high score turns every other weight into 0 "
        "/ 0. Mask the keys first, and then take the softmax.",
        [wraps("compute_attention_weights", mask_and_renormalize, overflows=True)],
        deduction=0.15,
        hint="Give a masked key a score of 1000. Should the output change?",
    ),
    Pitfall(
        "mask-after-softmax",
        "The mask is applied after the softmax, so the weights that remain sum to less than 1. Mask the scores.",
        [replaces("compute_attention_weights", mask_after_softmax)],
        hint="Sum one query's weights when a key is masked.",
    ),
    build_cut_graph_pitfall(detach_output("scaled_dot_product"), detach_output("apply_softmax")),
]
