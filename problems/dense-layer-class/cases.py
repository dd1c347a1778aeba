"""Case groups of the dense-layer-class problem."""

import math
from itertools import product
from typing import Any

from torch import Tensor

from judge.problem.api import Case, Draw, group

from ..dense_cases import ACTIVATIONS
from ..sizes import OVER_16, OVER_64, OVER_128, choose_sizes

NOT_FINITE = math.nan, math.inf, -math.inf
FORWARD_METHODS = "forward", "forward_by_neuron"


def draw_neurons(draw: Draw, in_features: int, neuron_count: int) -> list[dict[str, Any]]:
    return [
        {"weights": draw.tensor(in_features), "bias": draw.number(), "activation": draw.choice(*ACTIVATIONS)}
        for _ in range(neuron_count)
    ]


def build_layer_case(neurons: list[dict[str, Any]], *calls: tuple[str, Tensor]) -> Case:
    """Construct a layer and make `calls`. The shape is read in between, to show which of the two steps raised."""
    case = Case()
    layer = case.call("DenseLayer", neurons=neurons)
    layer.read("reads")
    layer.read("answers")
    for method, x in calls:
        layer.call(method, x=x)
    return case


@group(cases=9, weight=3)
def both_methods(draw: Draw) -> Case:
    """The shape attributes, and both forward methods"""
    batch_size, in_features, neuron_count = choose_sizes(
        draw,
        (2, 2, 3),
        (1, 1, 1),
        (3, 3, 3),
        (1, 4, 2),
        (2, 1, 3),
        (3, 2, 4),
        (OVER_128, 2, 2),
        (2, OVER_64, 2),
        (1, 2, OVER_16),
    )
    return build_layer_case(
        draw_neurons(draw, in_features, neuron_count),
        *((method, draw.tensor(batch_size, in_features)) for method in FORWARD_METHODS),
    )


@group(cases=4)
def two_layers(draw: Draw) -> Case:
    """Two layers at once, with large scores"""
    case, activation = Case(), draw.choice(*ACTIVATIONS)
    saturated_neurons = [
        neuron | {"bias": draw.number(400, 450) * sign, "activation": activation}
        for neuron, sign in zip(draw_neurons(draw, 2, 2), (1, -1), strict=True)
    ]
    layers = [case.call("DenseLayer", neurons=neurons) for neurons in (saturated_neurons, draw_neurons(draw, 2, 3))]
    for layer in layers:
        layer.read("answers")
        for method in *FORWARD_METHODS, "forward":
            layer.call(method, x=draw.tensor(2, 2))
    return case


@group(cases=8)
def overflow(draw: Draw) -> Case:
    """Huge numbers are accepted, and an output that overflows is returned"""
    # Two numbers near 1e308 are finite, though their sum is not.
    overflowing = [(1e200, 1e200, "identity"), (-1e200, 1e200, "identity"), (1e200, 1e200, "relu")]
    weight, value, activation = draw.choice(*overflowing * 2, (1e308, 1e-300, "identity"), (1e-300, 1e308, "relu"))
    neuron = {"weights": draw.tensor(2, low=1, high=1.5) * weight, "bias": 1.0, "activation": activation}
    x = draw.tensor(2, 2, low=1, high=1.5)
    x[0] *= value
    x[1] *= min(value, 1)
    return build_layer_case([neuron], *((method, x) for method in FORWARD_METHODS))


@group(cases=14, weight=0.5, refusal=True)
def invalid_neurons(draw: Draw) -> Case:
    """No neurons, mixed widths and unknown activations are rejected when the layer is built"""
    neurons = draw_neurons(draw, 2, 3)
    index, key, value = draw.choice(
        (0, "activation", "softmax"),
        (0, "", None),
        (0, "weights", draw.tensor(3)),
        (1, "weights", draw.tensor(1)),
        (1, "weights", draw.tensor(3)),
        (2, "weights", draw.tensor(1)),
        (2, "weights", draw.tensor(3)),
        (1, "activation", "softmax"),
        (2, "activation", "softmax"),
        (0, "activation", "gelu"),
        (1, "activation", "ReLU"),
        (1, "activation", "swish"),
        (2, "activation", "unknown"),
        (2, "activation", ""),
    )
    neurons[index][key] = value
    return build_layer_case(neurons if key else [], ("forward", draw.tensor(1, 2)))


@group(cases=18, weight=0.5, refusal=True)
def invalid_parameters(draw: Draw) -> Case:
    """NaN and infinite parameters are rejected when the layer is built"""
    neurons = draw_neurons(draw, 2, 3)
    index, key, value = draw.choice(*product(range(3), ("weights", "bias"), NOT_FINITE))
    if key == "bias":
        neurons[index]["bias"] = value
    else:
        neurons[index]["weights"][index % 2] = value
    return build_layer_case(neurons, ("forward", draw.tensor(1, 2)))


@group(cases=22, weight=0.5, refusal=True)
def invalid_shapes(draw: Draw) -> Case:
    """Inputs of the wrong shape, or with no rows, are rejected by both forward methods"""
    shapes = (2, (2,)), (1, (1,)), (1, ()), (2, (2, 3)), (2, (2, 1)), (1, (2, 2)), (2, (2, 1, 2)), (2, (1, 2, 2))
    (in_features, shape), method = draw.choice(
        *product((*shapes, (1, (0, 1)), (2, (0, 2)), (3, (0, 3))), FORWARD_METHODS)
    )
    return build_layer_case(draw_neurons(draw, in_features, 2), (method, draw.tensor(*shape)))


@group(cases=18, weight=0.5, refusal=True)
def invalid_inputs(draw: Draw) -> Case:
    """NaN and infinite inputs are rejected by both forward methods"""
    positions = (3, 0), (3, 1), (OVER_128, -1)
    (batch_size, row), value, method = choose_sizes(draw, *product(positions, NOT_FINITE, FORWARD_METHODS))
    x = draw.tensor(batch_size, 2)
    x[row, row % 2] = value
    return build_layer_case(draw_neurons(draw, 2, 2), (method, x))
