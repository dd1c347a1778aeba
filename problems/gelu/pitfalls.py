"""Pitfalls of the gelu problem."""

import math

import torch

from judge.problem.api import Pitfall, Variant, replaces, wraps

from ..autograd_pitfalls import build_cut_graph_pitfall, detach_output

TANH_SCALE = math.sqrt(2 / math.pi)


def scale_erf_argument(factor: float) -> Variant:
    return wraps("compute_normal_cdf", lambda step, x: step(x * factor * math.sqrt(2)))


def change_tanh_constants(scale: float = TANH_SCALE, cubic: float = 0.044715, power: int = 3) -> Variant:
    return replaces("compute_tanh_argument", lambda steps, x: scale * (x + cubic * x**power))


PITFALLS = [
    Pitfall(
        "approximate-gelu",
        "An approximation of GELU is used where the exact form is asked for. The exact one uses `torch.erf`.",
        [
            replaces("compute_normal_cdf", lambda steps, x: steps.compute_tanh_cdf(x)),
            replaces("compute_normal_cdf", lambda steps, x: torch.sigmoid(1.702 * x)),
            replaces("gelu", lambda steps, x, approximate: x * torch.sigmoid(1.702 * x)),
        ],
        deduction=0.2,
        hint="The exact GELU of 1 is 0.841345. What is yours?",
    ),
    Pitfall(
        "approximate-ignored",
        'The exact form is used even when `approximate` is "tanh". Choose the form by the argument.',
        [wraps("gelu", lambda step, x, approximate: step(x, "none"))],
        hint="Call your function both ways. Do the outputs differ in the fourth decimal place?",
    ),
    Pitfall(
        "forms-swapped",
        'The two forms are swapped. "none" asks for erf, and "tanh" for the approximation.',
        [wraps("gelu", lambda step, x, approximate: step(x, "none" if approximate == "tanh" else "tanh"))],
        deduction=0.2,
        hint="The exact GELU of 1 is 0.841345. Which of your forms gives that?",
    ),
    Pitfall(
        "erf-scale",
        "The error function gets the wrong argument. It takes `x / sqrt(2)`, with the root unrounded.",
        [
            scale_erf_argument(1),
            scale_erf_argument(0.5),
            scale_erf_argument(math.sqrt(2)),
            scale_erf_argument(1 / 1.4142),
            scale_erf_argument(1 / 1.41421356),
        ],
        hint="A standard normal variable falls below 1 with probability 0.8413. Is that your GELU of 1?",
    ),
    Pitfall(
        "tanh-constants",
        "The argument of tanh is mistyped or rounded. It is `sqrt(2 / pi) * (x + 0.044715 * x**3)`.",
        [
            change_tanh_constants(scale=2 / math.pi),
            change_tanh_constants(scale=1 / TANH_SCALE),
            change_tanh_constants(scale=0.7979),
            change_tanh_constants(scale=0.797885),
            change_tanh_constants(scale=0.79788456),
            change_tanh_constants(scale=math.sqrt(2 / 3.14159)),
            change_tanh_constants(scale=1),
            change_tanh_constants(cubic=0),
            change_tanh_constants(cubic=0.44715),
            change_tanh_constants(cubic=0.0447),
            change_tanh_constants(power=2),
            replaces("compute_tanh_argument", lambda steps, x: TANH_SCALE * x + 0.044715 * x**3),
        ],
        deduction=0.2,
        hint="Only the tanh form is wrong. Check its digits, its power and its parentheses.",
    ),
    Pitfall(
        "missing-half",
        "The factor of one half is omitted, so the output is twice the correct value.",
        [wraps("gelu", lambda step, x, approximate: 2 * step(x, approximate))],
        hint="A large positive value should come out unchanged. Does it?",
    ),
    Pitfall(
        "share-returned",
        "The factor between 0 and 1 is returned by itself. Multiply it by `x`.",
        [
            replaces(
                "gelu",
                lambda steps, x, form: steps.compute_tanh_cdf(x) if form == "tanh" else steps.compute_normal_cdf(x),
            )
        ],
        deduction=0.4,
        hint="What should the GELU of 0 be? And of 10?",
    ),
    build_cut_graph_pitfall(detach_output("gelu"), detach_output("compute_normal_cdf")),
]
