"""Case groups of the mixed-activations problem."""

from judge.problem.api import Case, Draw, call, group

from ..dense_cases import ACTIVATIONS, draw_dense_arguments, saturate_scores
from ..sizes import OVER_32, OVER_128, choose_sizes


def draw_mixed_case(draw: Draw, shape: tuple[int, int, int] | None = None, step: int = 1, scale: float = 1) -> Case:
    """Draw a case in which each neuron's activation is `step` entries after the previous one's in ACTIVATIONS."""
    arguments, first_index = draw_dense_arguments(draw, shape), draw.size(0, 3)
    arguments["x"] *= scale
    return call(
        **arguments, activations=[ACTIVATIONS[(first_index + step * j) % 4] for j in range(len(arguments["bias"]))]
    )


@group(cases=18)
def different_activations(draw: Draw) -> Case:
    """A different activation for each neuron"""
    return draw_mixed_case(draw, step=draw.choice(1, 3))


@group(cases=8)
def repeated_activations(draw: Draw) -> Case:
    """Activations that repeat"""
    return draw_mixed_case(draw, (2, 3, 5), step=draw.choice(0, 2))


@group(cases=6)
def varied_sizes(draw: Draw) -> Case:
    """Batch sizes and feature counts of 1, and large ones"""
    return draw_mixed_case(
        draw, choose_sizes(draw, (3, 2, 1), (2, 1, 3), (1, 3, 2), (OVER_128, 2, 3), (2, OVER_128, 3), (2, 3, OVER_32))
    )


@group(cases=6)
def irregular_activations(draw: Draw) -> Case:
    """Many neurons, with activations in no pattern"""
    names = [ACTIVATIONS[j] for j in draw.choice((1, 0, 0, 1), (3, 1, 1, 0, 2, 3, 0, 1, 2), (2, 2, 3, 1, 0, 3, 2))]
    return call(**draw_dense_arguments(draw, (draw.choice(2, 10), 3, len(names))), activations=names)


@group(cases=12)
def large_scores(draw: Draw) -> Case:
    """Large scores"""
    name, is_saturated = draw.choice(*((name, saturated) for saturated in (False, True, True) for name in ACTIVATIONS))
    if not is_saturated:
        return draw_mixed_case(draw, scale=10)
    arguments = draw_dense_arguments(draw, (2, 2, 3))
    saturate_scores(draw, arguments["bias"])
    return call(**arguments, activations=[name, name, draw.choice(*ACTIVATIONS)])
