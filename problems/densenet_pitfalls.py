"""Pitfalls and variants shared by the DenseNet problems."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, replaces, wraps

# Each problem attaches its own variants to these pitfalls.
WRONG_ORDER = Pitfall(
    "wrong-order",
    "The steps run in the wrong order. Normalize first, then apply ReLU, and convolve last.",
    variants=[],
    deduction=0.5,
    hint="Which of the three steps gives the layer's output, and which sees the raw input?",
)
MISSING_EPSILON = Pitfall(
    "missing-epsilon",
    "Epsilon is omitted, so a channel with a tiny variance gives huge values. Divide by `sqrt(var + eps)`.",
    variants=[],
    deduction=0.2,
    hint="What would you divide by if a channel's variance were 0?",
)
EXTRA_BIAS = Pitfall(
    "extra-bias",
    "Each output channel is shifted by a constant, so the convolution has a bias. It should have none: `nn.Conv2d` "
    "adds a random one unless you pass `bias=False`, and beta belongs to BN alone.",
    variants=[],
    deduction=0.2,
    hint="With a kernel of zeros the output should be all zeros. Is yours?",
)
EPSILON_IGNORED = Pitfall(
    "epsilon-ignored",
    "Epsilon is always 1e-5, whatever the `eps` argument says. Pass the argument on to where you normalize.",
    variants=[],
    deduction=0.1,
    hint="Call your function twice with different values of `eps`. Does the output change?",
)
MISSING_RELU = Pitfall(
    "missing-relu",
    "There is no ReLU, so negative values reach the convolution. Apply it immediately after BN.",
    variants=[],
    deduction=0.4,
    hint="Should the convolution ever see a negative number?",
)


def attach_variants(pitfall: Pitfall, *variants: Variant) -> Pitfall:
    """Return a copy of `pitfall` with these `variants`."""
    return replace(pitfall, variants=variants)


def preserves_channel_count(x: Tensor, *arguments: Any) -> bool:
    """Return whether the convolution has as many output channels as `x` has channels.

    Otherwise, a (C,) vector applied after the convolution raises, or broadcasts by accident.
    """
    return bool(arguments[4].shape[0] == x.shape[1])


def fix_epsilon(step: str, eps: float) -> Variant:
    """Return a variant in which `step`, whose last argument is epsilon, always gets `eps`."""
    return wraps(step, lambda step, *arguments: step(*arguments[:-1], eps))


def run_stage(
    steps: Steps, order: Sequence[str], convolve: Callable[..., Tensor], x: Tensor, *arguments: Any
) -> Tensor:
    """Apply the operations in `order`. `arguments` are the four BN vectors, the weight and epsilon."""
    *bn, weight, eps = arguments
    operations = {
        "bn": lambda x: steps.normalize(x, *bn, eps),
        "relu": steps.apply_relu,
        "conv": lambda x: convolve(x, weight),
    }
    for name in order:
        x = operations[name](x)
    return x


def reorder_1x1_stage(*order: str, where: Callable[..., bool] | None = None) -> Variant:
    """Return a variant whose 1x1 stage runs only the operations in `order`."""
    return replaces(
        "reduce_channels", lambda steps, *arguments: run_stage(steps, order, steps.mix_channels, *arguments), where
    )
