"""Pitfalls of the collapse-affine problem."""

from itertools import pairwise

from torch import Tensor

from judge.problem.api import Pitfall, Steps, replaces, wraps


def fold_previous_bias_only(steps: Steps, layers: list[dict]) -> tuple[Tensor, Tensor]:
    """Fold in each layer using the previous layer's own bias, instead of the combined bias so far."""
    weight, bias = layers[0]["weight"], layers[0]["bias"]
    for previous_layer, layer in pairwise(layers):
        weight, bias = steps.fold_weight(weight, layer), steps.fold_bias(previous_layer["bias"], layer)
    return weight, bias


PITFALLS = [
    Pitfall(
        "product-reversed",
        "The matrices are multiplied in the wrong order. The later layer's goes on the left.",
        [replaces("fold_weight", lambda steps, weight, layer: weight @ layer["weight"])],
        deduction=0.4,
        hint="Which matrix multiplies the input first, and from which side?",
    ),
    Pitfall(
        "biases-added",
        "The biases are only summed. An earlier bias passes through each later layer's weights first.",
        [
            replaces(
                "fold_bias",
                lambda steps, bias, layer: bias + layer["bias"],
                where=lambda bias, layer: bias.shape == layer["bias"].shape,
            )
        ],
        deduction=0.4,
        hint="What does the network give for a row of zeros?",
    ),
    Pitfall(
        "last-bias-only",
        "Only the last layer's bias is kept. The earlier ones reach the output too, through the later weights.",
        [replaces("fold_bias", lambda steps, bias, layer: layer["bias"])],
        deduction=0.4,
        hint="Change the first layer's bias. Does your result change?",
    ),
    Pitfall(
        "transposed-result",
        "The combined weight is (inputs, neurons). Return it with one neuron per row.",
        [wraps("collapse_affine", lambda step, layers: (step(layers)[0].T, step(layers)[1]))],
        deduction=0.2,
        hint="A list of one layer should come back as it was. Does it?",
    ),
    Pitfall(
        "later-biases-dropped",
        "The first bias is carried through, but the later layers' own biases are never added.",
        [replaces("fold_bias", lambda steps, bias, layer: layer["weight"] @ bias)],
        deduction=0.4,
        hint="Change the last layer's bias. Does your result change?",
    ),
    Pitfall(
        "neighbouring-bias-only",
        "Each layer acts on the bias of the layer before it, not on the bias so far. Carry the combined bias along.",
        [replaces("collapse_affine", fold_previous_bias_only)],
        hint="With three layers, change the first one's bias. Does your result change?",
    ),
    Pitfall(
        "two-layers-only",
        "Only two layers are folded. Go through the whole list, folding each into the result so far.",
        [
            wraps("collapse_affine", lambda step, layers: step(layers[:2])),
            wraps("collapse_affine", lambda step, layers: step(layers[-2:])),
        ],
        deduction=0.4,
        hint="With three layers, does each of them reach your result?",
    ),
    Pitfall(
        "layers-reversed",
        "The layers are folded from last to first, as if the last ran first. The list is in execution order.",
        [wraps("collapse_affine", lambda step, layers: step(layers[::-1]))],
        deduction=0.4,
        hint="Which layer's bias reaches the output untouched?",
    ),
]
