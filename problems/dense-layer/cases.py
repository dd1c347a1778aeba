"""Case groups of the dense-layer problem."""

from judge.problem.api import Case, Draw, call, group

from ..dense_cases import ACTIVATIONS, draw_dense_arguments, saturate_scores
from ..sizes import OVER_128, choose_sizes


@group(cases=12)
def identity(draw: Draw) -> Case:
    """No activation, named or by default"""
    return call(**draw_dense_arguments(draw), **draw.choice({}, {"activation": "identity"}))


@group(cases=12)
def relu(draw: Draw) -> Case:
    """ReLU"""
    arguments = draw_dense_arguments(draw)
    if draw.choice(False, False, False, True):
        arguments["x"][0], arguments["bias"][0] = 0, 0
    return call(**arguments, activation="relu")


@group(cases=12)
def sigmoid(draw: Draw) -> Case:
    """Sigmoid"""
    return call(**draw_dense_arguments(draw), activation="sigmoid")


@group(cases=12)
def tanh(draw: Draw) -> Case:
    """Tanh"""
    return call(**draw_dense_arguments(draw), activation="tanh")


@group(cases=11)
def sizes(draw: Draw) -> Case:
    """Batch sizes and feature counts of 1, and large ones"""
    shape = choose_sizes(
        draw, (1, 1, 1), (3, 2, 1), (2, 1, 3), (1, 3, 2), (OVER_128, 2, 3), (2, 3, OVER_128), (2, OVER_128, 3)
    )
    arguments, activation = draw_dense_arguments(draw, shape), draw.choice(*ACTIVATIONS)
    # ReLU could turn every wrong score of a long sum into the expected 0.
    return call(**arguments, activation="identity" if shape[1] in OVER_128 else activation)


@group(cases=12)
def large_scores(draw: Draw) -> Case:
    """Large scores"""
    arguments = draw_dense_arguments(draw)
    activation, is_saturated = draw.choice(
        *((name, saturated) for saturated in (False, True, True) for name in ACTIVATIONS)
    )
    if is_saturated:
        saturate_scores(draw, arguments["bias"])
    else:
        arguments["x"] *= 10
    return call(**arguments, activation=activation)
