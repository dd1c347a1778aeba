"""The parameter count of a dense network: one weight per connection, and one bias per neuron."""

from itertools import pairwise


def count_layer_parameters(in_features: int, out_features: int) -> int:
    return out_features * in_features + out_features


def parameter_count(widths: list[int]) -> int:
    """Return the number of weights and biases in a dense network. The first width is that of the input."""
    return sum(count_layer_parameters(in_features, out_features) for in_features, out_features in pairwise(widths))
