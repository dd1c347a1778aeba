"""Pitfalls of the parameter-count problem."""

from judge.problem.api import Pitfall, replaces, wraps

PITFALLS = [
    Pitfall(
        "missing-biases",
        "Only the weights are counted. Add one bias for each neuron.",
        [replaces("count_layer_parameters", lambda steps, in_features, out_features: in_features * out_features)],
        hint="How many parameters does one neuron with one input have?",
    ),
    Pitfall(
        "bias-per-input",
        "A bias is counted for each input of a layer. Biases belong to its neurons.",
        [
            replaces(
                "count_layer_parameters",
                lambda steps, in_features, out_features: in_features * out_features + in_features,
            )
        ],
        hint="How many biases does one neuron with ten inputs have?",
    ),
    Pitfall(
        "bias-per-layer",
        "One bias is counted for a whole layer. Each neuron has its own.",
        [replaces("count_layer_parameters", lambda steps, in_features, out_features: in_features * out_features + 1)],
        hint="What is the shape of a layer's bias?",
    ),
    Pitfall(
        "last-layer-skipped",
        "The last layer is not counted. Every pair of consecutive widths is a layer.",
        [wraps("parameter_count", lambda step, widths: step(widths[:-1]))],
        hint="Change the last width. Does your count change?",
    ),
    Pitfall(
        "first-layer-skipped",
        "The first layer is not counted. The inputs have no parameters, but the layer that reads them does.",
        [wraps("parameter_count", lambda step, widths: step(widths[1:]))],
        hint="Change the first width. Does your count change?",
    ),
    Pitfall(
        "inputs-given-biases",
        "The inputs are counted as if they had biases. Only neurons do, so leave the first width out of that sum.",
        [wraps("parameter_count", lambda step, widths: step(widths) + widths[0])],
        hint="How many biases does a network with the widths [10, 1] have?",
    ),
    Pitfall(
        "last-biases-missing",
        "The last layer's biases are not counted. Its neurons have one each, like all the others.",
        [wraps("parameter_count", lambda step, widths: step(widths) - widths[-1])],
        hint="How many parameters does a network with the widths [1, 1] have?",
    ),
]
