"""A dense layer that validates its neurons in the constructor, and its input in each forward method."""

import math

import torch
from dense_layer import add_bias, apply_activation
from mixed_activations import mixed_activations
from torch import Tensor


def check_widths(neurons: list[dict]) -> None:
    if len({len(neuron["weights"]) for neuron in neurons}) != 1:
        raise ValueError("a layer needs one or more neurons, all of one width")


def check_parameters(neurons: list[dict]) -> None:
    if not all(math.isfinite(value) for neuron in neurons for value in (*neuron["weights"], neuron["bias"])):
        raise ValueError("weights and biases must be finite")


def check_activations(neurons: list[dict]) -> None:
    if any(neuron["activation"] not in ("identity", "relu", "sigmoid", "tanh") for neuron in neurons):
        raise ValueError("the activations are identity, relu, sigmoid and tanh")


def check_shape(x: Tensor, input_shape: tuple[int, ...]) -> None:
    if x.shape[1:] != input_shape:
        raise ValueError(f"expected rows of shape {input_shape}")


def check_has_rows(x: Tensor) -> None:
    if len(x) == 0:
        raise ValueError("there are no rows")


def check_finite(x: Tensor) -> None:
    if not x.isfinite().all():
        raise ValueError("inputs must be finite")


class DenseLayer:
    """A dense layer with the attributes `reads` and `answers`. Invalid neurons and inputs raise ValueError."""

    def __init__(self, neurons: list[dict]) -> None:
        check_widths(neurons)
        check_parameters(neurons)
        check_activations(neurons)
        self.neurons = neurons
        self.weight = torch.stack([neuron["weights"] for neuron in neurons])
        self.bias = self.weight.new_tensor([neuron["bias"] for neuron in neurons])
        out_features, in_features = self.weight.shape
        self.reads, self.answers = (in_features,), (out_features,)

    def check(self, x: Tensor) -> None:
        check_shape(x, self.reads)
        check_has_rows(x)
        check_finite(x)

    def forward(self, x: Tensor) -> Tensor:
        """Return the outputs, by one matrix product."""
        self.check(x)
        return mixed_activations(x, self.weight, self.bias, [neuron["activation"] for neuron in self.neurons])

    def forward_by_neuron(self, x: Tensor) -> Tensor:
        """Return the outputs, one neuron at a time."""
        self.check(x)
        columns = [
            apply_activation(add_bias(x @ neuron["weights"], neuron["bias"]), neuron["activation"])
            for neuron in self.neurons
        ]
        return torch.stack(columns, dim=1)
