"""Case groups of the dense-backward problem."""

from torch import Tensor

from judge.problem.api import Case, Draw, call, group

from ..dense_cases import ACTIVATIONS, draw_dense_arguments, saturate_scores
from ..sizes import OVER_16, OVER_32, OVER_128, choose_sizes


def draw_small_case(draw: Draw, activation: str, has_zero_score: bool = False) -> Case:
    """Draw a case with small shapes. With `has_zero_score`, one score is exactly 0."""
    x, weight, bias = draw_dense_arguments(
        draw, draw.choice((2, 2, 2), (1, 2, 3), (4, 3, 2), (3, 1, 3), (3, 4, 1))
    ).values()
    x /= 2
    if has_zero_score:
        x[0], bias[0] = 0, 0
    return build_backward_case(draw, activation, x, weight, bias)


def build_backward_case(draw: Draw, activation: str, x: Tensor, weight: Tensor, bias: Tensor, scale: float = 1) -> Case:
    """Run the forward pass, and draw an upstream gradient multiplied by `scale`."""
    scores = x @ weight.T + bias
    outputs = scores.clone() if activation == "identity" else getattr(scores, activation)()
    gradient = draw.tensor(*scores.shape) * scale
    return call(inputs=x, scores=scores, outputs=outputs, weight=weight, activation=activation, grad_outputs=gradient)


@group()
def identity(draw: Draw) -> Case:
    """No activation"""
    return draw_small_case(draw, "identity")


@group(cases=14)
def relu(draw: Draw) -> Case:
    """ReLU, with scores of exactly zero too"""
    return draw_small_case(draw, "relu", has_zero_score=draw.choice(False, True))


@group()
def sigmoid(draw: Draw) -> Case:
    """Sigmoid"""
    return draw_small_case(draw, "sigmoid")


@group()
def tanh(draw: Draw) -> Case:
    """Tanh"""
    return draw_small_case(draw, "tanh")


@group(cases=12)
def edge_cases(draw: Draw) -> Case:
    """Large and tiny scores, large gradients, and other sizes"""
    activation, kind = draw.choice(*((name, kind) for kind in ("tiny", "saturated", "big") for name in ACTIVATIONS))
    large_shapes = {
        "identity": (2, OVER_128, 3),
        "relu": (OVER_32, 2, OVER_16),
        "sigmoid": (2, 3, OVER_128),
        "tanh": (OVER_128, 2, 3),
    }
    shape = {"tiny": (1, 1, 1), "saturated": (2, 2, 3), "big": large_shapes[activation]}[kind]
    x, weight, bias = draw_dense_arguments(draw, choose_sizes(draw, shape)).values()
    x /= 2
    if kind == "tiny":
        x, bias = x * 1e-14, bias * 1e-13
    elif kind == "saturated":
        saturate_scores(draw, bias)
    return build_backward_case(draw, activation, x, weight, bias, scale=1e5 if kind == "big" else 1)
