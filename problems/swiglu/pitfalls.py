"""Pitfalls of the swiglu problem."""

import torch
import torch.nn.functional as F

from judge.problem.api import Pitfall, Variant, replaces, wraps

from ..autograd_pitfalls import build_cut_graph_pitfall, detach_output


def clamp_gate(limit: float) -> Variant:
    return wraps("silu", lambda step, x: step(x.clamp(-limit, limit)))


PITFALLS = [
    Pitfall(
        "branches-swapped",
        "SiLU is applied to the up projection. Apply it to the gate, and leave the up projection as it is.",
        [wraps("apply_gate", lambda step, gate, up: step(up, gate))],
        hint="Double `up_weight`. The output should exactly double.",
    ),
    Pitfall(
        "sigmoid-gate",
        "The gate goes through a sigmoid alone, as in the original GLU. SiLU is `g * sigmoid(g)`.",
        [replaces("silu", lambda steps, x: torch.sigmoid(x))],
        hint="A gate of 0 should let nothing through. Does yours?",
    ),
    Pitfall(
        "wrong-activation",
        "The gate goes through another activation, or none. Use SiLU: `g * sigmoid(g)`.",
        [
            replaces("silu", lambda steps, x: torch.relu(x)),
            replaces("silu", lambda steps, x: F.gelu(x)),
            replaces("silu", lambda steps, x: x * torch.sigmoid(-x)),
            replaces("silu", lambda steps, x: x * F.silu(x)),
            replaces("silu", lambda steps, x: F.hardswish(x)),
            replaces("silu", lambda steps, x: x),
        ],
        hint="A gate of 1 should become 0.7311. What does yours become?",
    ),
    Pitfall(
        "clamped-gate",
        "The gate is clamped, so a large one is too small. Leave it as it is: `torch.sigmoid` does not overflow.",
        [clamp_gate(10), clamp_gate(20), clamp_gate(50), clamp_gate(100)],
        deduction=0.15,
        hint="A gate of 400 should become 400. What does yours become?",
    ),
    Pitfall(
        "activation-misplaced",
        "SiLU reaches more than the gate. Activate the gate alone, and then multiply by the up projection.",
        [
            replaces("apply_gate", lambda steps, gate, up: steps.silu(gate * up)),
            wraps("apply_gate", lambda step, gate, up: step(gate, F.silu(up))),
            wraps("swiglu", lambda step, *arguments: F.silu(step(*arguments))),
        ],
        hint="Negate `up_weight`. The output should only change its sign.",
    ),
    Pitfall(
        "branches-not-multiplied",
        "The up projection is added to the gate, or omitted. Multiply the two, elementwise.",
        [
            replaces("apply_gate", lambda steps, gate, up: steps.silu(gate) + up),
            replaces("apply_gate", lambda steps, gate, up: steps.silu(gate)),
        ],
        deduction=0.4,
        hint="With an `up_weight` of zeros, what should come out?",
    ),
    Pitfall(
        "extra-residual",
        "The input is added to the output. The residual connection belongs to the block around this layer.",
        [wraps("swiglu", lambda step, x, *weights: x + step(x, *weights))],
        deduction=0.2,
        hint="With a `down_weight` of zeros, what should come out?",
    ),
    build_cut_graph_pitfall(
        detach_output("silu"),
        replaces("silu", lambda steps, x: x * torch.sigmoid(x).detach()),
        detach_output("swiglu"),
        wraps("apply_weight", lambda step, x, weight: step(x, weight.detach())),
    ),
]
