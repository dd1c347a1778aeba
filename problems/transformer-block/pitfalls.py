"""Pitfalls of the transformer-block problem."""

from collections.abc import Callable
from typing import Any

import torch.nn.functional as F
from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, replaces, wraps

from ..autograd_pitfalls import build_cut_graph_pitfall, detach_output

Layer = Callable[[Tensor], Tensor]
Sublayer = Callable[[Tensor, Tensor, Layer, Layer], Tensor]


def rewire_sublayers(first: Sublayer, second: Sublayer | None = None) -> Variant:
    """Return a variant whose sublayers are `first` and `second`, or `first` twice.

    A sublayer is a function of the block's input, the current tokens, its norm and its layer.
    """

    def run_variant(steps: Steps, x: Tensor, weights: Any, heads: int, causal: bool, eps: float) -> Tensor:
        def norm(name: str) -> Layer:
            return lambda tokens: steps.apply_norm(tokens, weights, name, eps)

        h = first(x, x, norm("norm1"), lambda tokens: steps.apply_self_attention(tokens, weights, heads, causal))
        return (second or first)(x, h, norm("norm2"), lambda tokens: steps.apply_feed_forward(tokens, weights))

    return replaces("transformer_block", run_variant)


def apply_pre_norm(x: Tensor, h: Tensor, norm: Layer, layer: Layer) -> Tensor:
    return h + layer(norm(h))


def apply_without_residual(x: Tensor, h: Tensor, norm: Layer, layer: Layer) -> Tensor:
    return layer(norm(h))


def use_default_epsilon(norm_name: str) -> Variant:
    return wraps(
        "apply_norm", lambda step, x, weights, name, eps: step(x, weights, name, 1e-5 if name == norm_name else eps)
    )


PITFALLS = [
    Pitfall(
        "post-norm",
        "The norms come after the additions, as in the first transformer. Here each sublayer normalizes its own "
        "input, and the sum is left as it is.",
        [rewire_sublayers(lambda x, h, norm, layer: norm(h + layer(h)))],
        deduction=0.4,
        hint="If both sublayers gave zeros, what should the block return?",
    ),
    Pitfall(
        "residual-after-norm",
        "Each sublayer adds its result to the normalized tokens. Add it to the tokens from before the norm.",
        [rewire_sublayers(lambda x, h, norm, layer: norm(h) + layer(norm(h)))],
        hint="Make the input 100 times larger. Does your output grow?",
    ),
    Pitfall(
        "missing-residual",
        "A sublayer replaces the tokens instead of adding to them. Both sublayers have a residual connection.",
        [
            rewire_sublayers(apply_without_residual),
            rewire_sublayers(apply_pre_norm, apply_without_residual),
            rewire_sublayers(apply_without_residual, apply_pre_norm),
        ],
        deduction=0.4,
        hint="Count the plus signs in the statement's two formulas, and in your block.",
    ),
    Pitfall(
        "stale-input",
        "The second sublayer goes back to the block's input. It reads the result of the first sublayer, and adds to "
        "that.",
        [
            rewire_sublayers(apply_pre_norm, lambda x, h, norm, layer: x + layer(norm(h))),
            rewire_sublayers(apply_pre_norm, lambda x, h, norm, layer: h + layer(norm(x))),
        ],
        hint="Where does `x` appear in the statement's second formula?",
    ),
    Pitfall(
        "one-norm-twice",
        "Both sublayers use the first norm's gamma and beta. The second has its own.",
        [wraps("apply_norm", lambda step, x, weights, name, eps: step(x, weights, "norm1", eps))],
        deduction=0.2,
        hint="Change `norm2_gamma`. Does the output change?",
    ),
    Pitfall(
        "epsilon-ignored",
        "A norm always uses an epsilon of 1e-5, whatever `eps` says. Pass the argument on to both norms.",
        [use_default_epsilon("norm1"), use_default_epsilon("norm2")],
        deduction=0.1,
        hint="With a very large `eps`, each norm should return little more than its beta. Do both?",
    ),
    Pitfall(
        "wrong-activation",
        "The feed-forward network uses ReLU, or an approximation of GELU. Use the exact GELU.",
        [
            replaces("gelu", lambda steps, x, form: x.relu()),
            replaces("gelu", lambda steps, x, form: F.gelu(x, approximate="tanh")),
        ],
        deduction=0.2,
        hint="Your activation should turn -1 into -0.158655. Does it?",
    ),
    Pitfall(
        "always-causal",
        "The causal mask is applied even when `causal` is false. By default, every token attends to every other.",
        [wraps("apply_self_attention", lambda step, x, weights, heads, causal: step(x, weights, heads, True))],
        deduction=0.2,
        hint="Does your output change with `causal`?",
    ),
    build_cut_graph_pitfall(detach_output("transformer_block")),
]
