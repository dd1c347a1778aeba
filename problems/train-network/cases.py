"""Case groups of the train-network problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..dense_cases import ACTIVATIONS, draw_dense_layers, saturate_scores
from ..sizes import OVER_16, OVER_64, OVER_256, choose_sizes, draw_size


def draw_training_arguments(
    draw: Draw, widths: tuple[int, ...], epochs: int, *activations: str, batch_size: int = 0
) -> dict[str, Any]:
    """Draw the arguments of one call. Small weights keep scores moderate, and rounding errors from growing."""
    layers, batch_size = draw_dense_layers(draw, (*widths, 1), *activations), batch_size or draw.choice(4, 2, 5, 1)
    layers[-1]["activation"] = "identity"
    for layer in layers:
        layer["weight"] /= 2
        layer["bias"] /= 2
    x, y = draw.tensor(batch_size, widths[0], low=-1, high=1), draw.mask(batch_size).double()
    return {"x": x, "y": y, "layers": layers, "learning_rate": draw.choice(0.5, 0.1, 0.25), "epochs": epochs}


@group(cases=8)
def one_layer(draw: Draw) -> Case:
    """One layer, for zero or more epochs"""
    return call(**draw_training_arguments(draw, (draw.size(1, 3),), draw.choice(1, 0, 2, 8), "identity"))


@group(cases=8)
def hidden_relu(draw: Draw) -> Case:
    """A hidden ReLU layer"""
    return call(**draw_training_arguments(draw, draw.choice((2, 3), (3, 3)), draw.size(1, 3), "relu"))


@group(cases=10)
def hidden_sigmoid_or_tanh(draw: Draw) -> Case:
    """A hidden sigmoid or tanh layer"""
    return call(**draw_training_arguments(draw, (2, 2), 1, draw.choice("sigmoid", "tanh")))


@group(cases=8)
def zero_scores(draw: Draw) -> Case:
    """ReLU scores of exactly zero"""
    arguments = draw_training_arguments(draw, (2, 3), 1, "relu")
    arguments["x"][0], arguments["layers"][0]["bias"][0] = 0, 0
    return call(**arguments)


@group(cases=10)
def deep_networks(draw: Draw) -> Case:
    """Two hidden layers, and other activations"""
    return call(
        **draw_training_arguments(
            draw, draw.choice((2, 2, 2), (3, 4, 2)), draw.size(1, 3), "tanh", "sigmoid", "relu", "identity"
        )
    )


@group(cases=8)
def confident_mistakes(draw: Draw) -> Case:
    """Confidently wrong scores"""
    arguments = draw_training_arguments(draw, (2,), 1, "identity")
    [layer] = arguments["layers"]
    layer["weight"] /= 2
    # For a large positive score, `1 - p` loses precision in a correct solution, so that score stops at 10.
    score, label = draw.choice((-23, 1), (-23, 1), (-23, 1), (10, 0))
    layer["bias"][0], arguments["y"][0] = score, label
    return call(**arguments)


@group(cases=4)
def saturated(draw: Draw) -> Case:
    """Large hidden scores"""
    arguments = draw_training_arguments(draw, (2, 3), 1, *ACTIVATIONS)
    hidden_layer, output_layer = arguments["layers"]
    saturate_scores(draw, hidden_layer["bias"])
    output_layer["weight"] /= 1000
    return call(**arguments | {"learning_rate": 1e-5})


@group(cases=10)
def edge_cases(draw: Draw) -> Case:
    """Many rows, features, layers or epochs, large inputs, and large, tiny or zero learning rates"""
    batch_size, widths, epochs, rate, scale = choose_sizes(
        draw,
        (2, (1, 1), 2, 0.5, 1),
        (2, (2, 2), 0, 0.5, 1),
        (2, (2, 2), 2, 0.0, 1),
        (3, (2, 2), 1, 5.0, 1),
        (3, (2,), 2, 1e-6, 1000),
        (OVER_256, (1,), 2, 0.5, 1),
        (2, (OVER_64, 2), 1, 0.5, 1),
        (2, (2, OVER_64), 1, 0.5, 1),
        (3, (2,) * draw_size(draw, OVER_16), 1, 0.25, 1),
        (2, (1,), 100, 0.1, 1),
    )
    arguments = draw_training_arguments(draw, widths, epochs, "tanh", batch_size=batch_size)
    arguments["x"] *= scale
    arguments["layers"][0]["weight"] /= scale
    return call(**arguments | {"learning_rate": rate})


@group(cases=2)
def tiny_loss(draw: Draw) -> Case:
    """A loss that is already tiny"""
    arguments = draw_training_arguments(draw, (2,), 3, "identity")
    arguments["layers"][0]["bias"][0] = -12
    arguments["y"].zero_()
    return call(**arguments)
