"""Pitfalls of the dense-layer problem."""

import itertools

from judge.problem.api import Pitfall, Variant, replaces, wraps

from ..dense_cases import ACTIVATIONS


def substitute_activations(substitutions: dict[str, str]) -> Variant:
    """Return a variant that applies `substitutions[name]` in place of the activation `name`."""
    return wraps("apply_activation", lambda step, scores, name: step(scores, substitutions.get(name, name)))


PITFALLS = [
    Pitfall(
        "transposed-weight",
        "The weight is used as if its columns were the neurons. Its rows are, so multiply by `weight.T`.",
        [wraps("apply_weight", lambda step, x, weight: step(x, weight.T))],
        deduction=0.4,
        hint="Try a layer with 2 inputs and 3 neurons. Do the shapes in your product fit?",
    ),
    Pitfall(
        "reshape-for-transpose",
        "The weight is reshaped instead of transposed. That gives the right shape but assigns the weights to the "
        "wrong neurons. Use `weight.T`.",
        [wraps("apply_weight", lambda step, x, weight: step(x, weight.reshape(weight.shape[::-1]).T))],
        deduction=0.4,
        hint="Print the matrix that you multiply by. Is its first column the first neuron's weights?",
    ),
    Pitfall(
        "missing-bias",
        "The bias is never added. Each score is the weighted sum plus that neuron's bias.",
        [replaces("add_bias", lambda steps, weighted_sums, bias: weighted_sums)],
        hint="What should a neuron score on a row of zeros?",
    ),
    Pitfall(
        "subtracted-bias",
        "The bias is subtracted, like a threshold. Add it.",
        [wraps("add_bias", lambda step, weighted_sums, bias: step(weighted_sums, -bias))],
        deduction=0.2,
        hint="Increase one neuron's bias. Which way does its score move?",
    ),
    Pitfall(
        "bias-per-row",
        "The bias is broadcast along the wrong dimension, with one entry per row. Each belongs to a neuron, which is "
        "a column: add `bias` without reshaping it.",
        [
            wraps(
                "add_bias",
                lambda step, weighted_sums, bias: step(weighted_sums, bias[:, None]),
                where=lambda weighted_sums, bias: len(weighted_sums) == len(bias),
            )
        ],
        hint="Two equal rows should give two equal outputs. Do they?",
    ),
    Pitfall(
        "bias-after-activation",
        "The bias is added after the activation. It is part of the score, so add it before.",
        [
            replaces(
                "dense_layer",
                lambda steps, x, weight, bias, name: steps.add_bias(
                    steps.apply_activation(steps.apply_weight(x, weight), name), bias
                ),
            )
        ],
        hint="A sigmoid's output lies between 0 and 1. Does yours?",
    ),
    Pitfall(
        "missing-activation",
        "The scores are returned without their activation, for some or all of the names. Apply the one that "
        "`activation` names, and return what it gives.",
        [
            replaces("apply_activation", lambda steps, scores, name: scores),
            *(substitute_activations({name: "identity"}) for name in ACTIVATIONS[1:]),
            substitute_activations({"sigmoid": "identity", "tanh": "identity"}),
        ],
        deduction=0.4,
        hint="Call your function with each of the four names. Do you get four different outputs?",
    ),
    Pitfall(
        "wrong-activation",
        "The activation that is applied is not always the one that `activation` names. Check each of the four names "
        "against its function; `identity` applies none.",
        [
            *(substitute_activations(dict.fromkeys(ACTIVATIONS, name)) for name in ACTIVATIONS[1:]),
            *(substitute_activations({a: b}) for a, b in itertools.permutations(ACTIVATIONS, 2) if b != "identity"),
            substitute_activations({"sigmoid": "tanh", "tanh": "sigmoid"}),
        ],
        hint="A score of 0 should give 0.5 under the sigmoid, and 0 under the other three.",
    ),
]
