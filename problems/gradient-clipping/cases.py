"""Case groups of the gradient-clipping problem."""

import math

import torch

from judge.problem.api import Case, Draw, call, group

from ..sizes import OVER_32, OVER_64, OVER_128, OVER_256, choose_sizes


def draw_gradients(draw: Draw, scale: float = 1) -> list[torch.Tensor]:
    """Draw gradients whose largest magnitude is 3 to 4 times `scale`, and usually belongs to a negative value."""
    shapes = draw.choice([(2,), (1,)], [(2, 3), (2,)], [(3,), (2, 1, 2), ()], [(3, 2)], [(2, 2), (2, 2), (1, 2, 1, 2)])
    grads = [draw.tensor(*shape) for shape in shapes]
    extreme_value = draw.number(3, 4) * draw.choice(-1, -1, 1)
    grads[draw.choice(0, -1, len(grads) // 2)].view(-1)[draw.choice(0, -1)] = extreme_value
    return [grad * scale for grad in grads]


@group(cases=9)
def above_max_norm(draw: Draw) -> Case:
    """Gradients over the limit"""
    return call(grads=draw_gradients(draw), max_norm=draw.choice(1.0, 2.5, 0.1))


@group(cases=8)
def below_max_norm(draw: Draw) -> Case:
    """Gradients under the limit, zeros among them"""
    return call(grads=draw_gradients(draw, draw.choice(1, 0.1, 0.01, 0)), max_norm=draw.choice(10.0, 50.0))


@group(cases=4)
def total_above_max_norm(draw: Draw) -> Case:
    """Gradients that are over the limit only together"""
    grads = [draw.tensor(2, low=0.55, high=0.7) * sign for sign in draw.choice((1, -1), (-1, 1, 1))]
    return call(grads=grads, max_norm=1.0)


@group(cases=20)
def other_norms(draw: Draw) -> Case:
    """Other norms, infinity among them"""
    norm_type = draw.choice(1.0, math.inf, 3.0, math.inf, 1.5, math.inf, 10.0, 1.0, math.inf, math.inf)
    return call(grads=draw_gradients(draw), max_norm=draw.choice(1.0, 2.0, 30.0), norm_type=norm_type)


@group(cases=10)
def negative_maximum(draw: Draw) -> Case:
    """The largest magnitude belongs to a negative value"""
    grads = [draw.tensor(draw.size(1, 3), low=0.5, high=2), draw.tensor(2, low=-4, high=-3)]
    return call(grads=grads[:: draw.choice(1, -1)], max_norm=1.0, norm_type=draw.choice(math.inf, 1.0))


@group(cases=6)
def near_max_norm(draw: Draw) -> Case:
    """A norm that is under the limit by less than 1e-6"""
    grads = draw_gradients(draw, draw.choice(1, 1e-3, 1e-7))
    norm = torch.cat([grad.flatten() for grad in grads]).norm().item()
    return call(grads=grads, max_norm=norm + draw.number(2e-7, 6e-7))


@group(cases=7)
def other_shapes(draw: Draw) -> Case:
    """Many gradients and large ones, with one of zeros and two that are equal"""
    tensor_count, shape, norm_type = choose_sizes(
        draw,
        (2, (2,), math.inf),
        (OVER_32, (2,), 2.0),
        (1, (OVER_256,), 2.5),
        (1, (OVER_128, 2), 2.0),
        (1, (2, OVER_128), 2.0),
        (1, (OVER_64, 1, 2), 2.5),
        (1, (OVER_64, 1, 1, 2), 2.0),
    )
    grads = [*draw_gradients(draw), *(draw.tensor(*shape) for _ in range(tensor_count))]
    grads.append(grads[0].clone())
    grads.insert(draw.choice(0, 2), torch.zeros(2).double())
    return call(grads=grads, max_norm=2.0, norm_type=norm_type)


@group(cases=8)
def extreme_values(draw: Draw) -> Case:
    """Huge, tiny and zero gradients, and huge and tiny limits"""
    scale, max_norm, norm_type = draw.choice(
        (1e6, 1.0, 2.0),
        (1e-3, 1e-3, 2.0),
        (2e8, 0.01, 2.0),
        (2e8, 1e10, math.inf),
        (1e-8, 1e-7, 2.0),
        (1e-4, 1e-4, 10.0),
        (0, 1.0, math.inf),
        (0, 1.0, 3.0),
    )
    return call(grads=draw_gradients(draw, scale), max_norm=max_norm, norm_type=norm_type)
