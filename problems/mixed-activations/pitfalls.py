"""Pitfalls of the mixed-activations problem."""

from collections.abc import Callable

from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, replaces, wraps

from ..dense_cases import ACTIVATIONS


def select_columns(get_indices: Callable[[list[str]], list[int]]) -> Variant:
    """Return a variant whose output has the columns that `get_indices(activations)` lists."""
    return wraps("apply_column_activations", lambda step, scores, names: step(scores, names)[:, get_indices(names)])


def sort_columns(sort_key: Callable[[list[str], str], object]) -> Variant:
    """Return a variant that sorts the output columns by `sort_key(activations, activation)`."""
    return select_columns(lambda names: sorted(range(len(names)), key=lambda j: sort_key(names, names[j])))


def add_bias_after_activation(steps: Steps, x: Tensor, weight: Tensor, bias: Tensor, names: list[str]) -> Tensor:
    return steps.add_bias(steps.apply_column_activations(steps.apply_weight(x, weight), names), bias)


def chain_activations(steps: Steps, scores: Tensor, names: list[str]) -> Tensor:
    for name in names:
        scores = steps.apply_activation(scores, name)
    return scores


PITFALLS = [
    Pitfall(
        "first-activation-for-all",
        "Every neuron gets the first activation of the list. Neuron j takes `activations[j]`.",
        [wraps("apply_column_activations", lambda step, scores, names: step(scores, names[:1] * len(names)))],
        deduction=0.5,
        hint="Change the second name in the list. Does the output change?",
    ),
    Pitfall(
        "last-activation-for-all",
        "Every neuron gets the last activation of the list. Each iteration of the loop should fill its own column "
        "only.",
        [wraps("apply_column_activations", lambda step, scores, names: step(scores, names[-1:] * len(names)))],
        deduction=0.5,
        hint="Change the first name in the list. Does the output change?",
    ),
    Pitfall(
        "activation-by-row",
        "The activations are applied to rows of scores. A neuron's scores are a column: `scores[:, j]`.",
        [
            wraps(
                "apply_column_activations",
                lambda step, scores, names: step(scores.T, names).T,
                where=lambda scores, names: len(scores) == len(names),
            )
        ],
        deduction=0.4,
        hint="Two equal rows should give two equal outputs. Do they?",
    ),
    Pitfall(
        "transposed-output",
        "The neurons' outputs are stacked as rows. Stack them as columns, with `dim=1`.",
        [wraps("mixed_activations", lambda step, *arguments: step(*arguments).T)],
        deduction=0.2,
        hint="What shape do you return for one row and three neurons?",
    ),
    Pitfall(
        "bias-after-activation",
        "The bias is added after the activation. It is part of the score, so add it before.",
        [replaces("mixed_activations", add_bias_after_activation)],
        hint="A sigmoid's output lies between 0 and 1. Does yours?",
    ),
    Pitfall(
        "activations-chained",
        "Every activation is applied to all the scores, one after another. Each belongs to one column only.",
        [replaces("apply_column_activations", chain_activations)],
        deduction=0.5,
        hint="Change the second name in the list. Should the first column change?",
    ),
    Pitfall(
        "columns-regrouped",
        "Neurons that share an activation are grouped together in the output. Put each output back in its own "
        "neuron's column.",
        [sort_columns(list.index), sort_columns(lambda names, name: ACTIVATIONS.index(name))],
        hint="Try relu, tanh, relu. Which neuron does your second column belong to?",
    ),
    Pitfall(
        "column-found-by-name",
        "A column is looked up by its activation's name, which always finds the first neuron with that name. Take the "
        "index from `enumerate`.",
        [select_columns(lambda names: [names.index(name) for name in names])],
        hint="Give two different neurons the same activation. Do their outputs differ?",
    ),
    Pitfall(
        "reshape-for-transpose",
        "The neurons' outputs are stacked as rows and then reshaped, which puts the values at the wrong indices. "
        "Stack them as columns, with `dim=1`.",
        [wraps("apply_column_activations", lambda step, scores, names: step(scores, names).T.reshape(scores.shape))],
        hint="With two rows, is the first row of your output made from the first row of `x` alone?",
    ),
]
