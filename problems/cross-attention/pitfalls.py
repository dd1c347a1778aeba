"""Pitfalls of the cross-attention problem."""

from typing import Any

import torch
from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, replaces, wraps


def project_from(*sources: str) -> Variant:
    """Return a variant that projects q, k and v from `sources`, each "x" or "context"."""

    def run_variant(steps: Steps, x: Tensor, context: Tensor, weights: Any) -> list[Tensor]:
        tensors = {"x": x, "context": context}
        return [
            steps.apply_projection(tensors[source], weights, name) for source, name in zip(sources, "qkv", strict=True)
        ]

    return replaces("project_qkv", run_variant, where=lambda x, context, weights: x.shape == context.shape)


def apply_causal_mask(attend: Any, q: Tensor, k: Tensor, v: Tensor, heads: int, mask: Tensor | None) -> Tensor:
    causal_mask = torch.ones(1, q.shape[1], k.shape[1], dtype=torch.bool).tril()
    return attend(q, k, v, heads, causal_mask if mask is None else causal_mask & mask)


def zero_padding_tokens(
    layer: Any, x: Tensor, context: Tensor, weights: Any, heads: int, mask: Tensor | None
) -> Tensor:
    return layer(x, context if mask is None else context * mask[..., None], weights, heads, None)


def assume_trailing_padding(step: Any, mask: Tensor) -> Tensor:
    return step(torch.arange(mask.shape[1]) < mask.sum(1, keepdim=True))


PITFALLS = [
    Pitfall(
        "wrong-source",
        "A projection reads the wrong sequence. The queries come from `x`; the keys and the values both come from "
        "`context`.",
        [
            project_from("x", "x", "x"),
            project_from("context", "x", "x"),
            project_from("x", "context", "x"),
            project_from("context", "context", "x"),
        ],
        deduction=0.5,
        hint="Try a context that is longer than `x`. Which of q, k and v must be equally long?",
    ),
    Pitfall(
        "context-masked-causally",
        "A causal mask excludes part of the context. Every query may attend to all of its real tokens.",
        [wraps("attend_per_head", apply_causal_mask)],
        hint="Change the last token of the context. Does the first output change?",
    ),
    Pitfall(
        "mask-along-queries",
        "The mask's batch dimension is broadcast against the queries. Give the mask the shape (N, 1, 1, S).",
        [replaces("broadcast_over_queries", lambda steps, mask: mask[None], where=lambda mask: len(mask) > 1)],
        deduction=0.2,
        hint="Write the shape of the mask under that of the scores, with the trailing dimensions aligned.",
    ),
    Pitfall(
        "padding-zeroed",
        "Padding is set to zero instead of masked, so it still gets attention weight. Set its scores to negative "
        "infinity.",
        [wraps("cross_attention", zero_padding_tokens)],
        hint="Add one more token of padding to the context. Should the output change?",
    ),
    Pitfall(
        "padding-assumed-last",
        "The mask is used only to count the real tokens, as if all padding came last. It may lie anywhere: mask each "
        "position where the mask is false.",
        [wraps("broadcast_over_queries", assume_trailing_padding)],
        deduction=0.2,
        hint="Try a mask that starts with False.",
    ),
]
