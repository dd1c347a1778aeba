"""A stack of layers whose constructor checks that consecutive layers have matching shapes."""

from itertools import pairwise


def shapes_match(output_shape: tuple[int, ...], input_shape: tuple[int, ...]) -> bool:
    return output_shape == input_shape


def check_connections(layers: list[dict]) -> None:
    """Raise ValueError unless each layer's output shape is the next layer's input shape."""
    for previous_layer, next_layer in pairwise(layers):
        output_shape, input_shape = previous_layer["answers"], next_layer["reads"]
        if not shapes_match(output_shape, input_shape):
            raise ValueError(f"{output_shape} does not match the input shape {input_shape}")


class LayerStack:
    """A stack with the attributes `reads` and `answers`. Incompatible layers raise ValueError."""

    def __init__(self, layers: list[dict]) -> None:
        if not layers:
            raise ValueError("layers must not be empty")
        check_connections(layers)
        self.reads, self.answers = layers[0]["reads"], layers[-1]["answers"]
