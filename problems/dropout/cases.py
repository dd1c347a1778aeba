"""Case groups of the dropout problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..sizes import OVER_64, OVER_128, choose_sizes


def draw_input_and_mask(draw: Draw, p: float = 0.5, shape: tuple[int, ...] = ()) -> dict[str, Any]:
    """Draw `x` and `mask`. Unless `p` is 0 or 1, at least one value is kept and one is dropped."""
    shape = shape or draw.choice((5,), (2, 3), (3, 2, 4), (3, 3))
    mask = draw.mask(*shape, share=1 - p)
    mask.view(-1)[-1], mask.view(-1)[0] = False, True
    if p in (0, 1):
        mask.fill_(not p)
    return {"x": draw.tensor(*shape), "mask": mask}


@group(cases=10)
def defaults(draw: Draw) -> Case:
    """Training with p = 0.5, by default"""
    shape = choose_sizes(
        draw, (5,), (2, 3), (3, 2, 4), (1,), (1, 3), (3, 1), (2, 1, 2), (2, OVER_128), (OVER_128, 2), (OVER_64, 1, 2)
    )
    return call(**draw_input_and_mask(draw, shape=shape))


@group(cases=10)
def other_rates(draw: Draw) -> Case:
    """Other values of p, some very near 0 and 1"""
    p = draw.choice(0.25, 0.1, 0.9, 1 / 3, 0.7, 0.999, 1 - 1e-6, 1 - 1e-10, 1e-3, 1e-10)
    return call(**draw_input_and_mask(draw, p), p=p)


@group(cases=8)
def zero_and_one(draw: Draw) -> Case:
    """p = 0 and p = 1"""
    p = draw.choice(0.0, 1.0, 0, 1)
    return call(**draw_input_and_mask(draw, p), p=p)


@group(cases=8)
def edge_cases(draw: Draw) -> Case:
    """Tiny and huge values, and masks that happen to keep all or nothing"""
    p = draw.choice(0.5, 0.2)
    arguments = draw_input_and_mask(draw, p)
    factor, mask_value = draw.choice((1, True), (1, False), (1e-7, None), (5e11, None))
    arguments["x"] *= factor
    if mask_value is not None:
        arguments["mask"].fill_(mask_value)
    return call(**arguments, p=p)


@group(cases=12)
def both_modes(draw: Draw) -> Case:
    """Evaluation and training in turn"""
    p = draw.choice(0.5, 0.2, 0.75, 0.3, 1.0, 0.0)
    arguments = draw_input_and_mask(draw, p)
    case = call(**arguments, p=p, training=False)
    case.call("dropout", **arguments, p=p, training=True)
    case.call("dropout", **arguments, p=p, training=False)
    return case


@group(cases=14)
def gradients(draw: Draw) -> Case:
    """Gradients"""
    p, training = draw.choice(
        (0.5, True), (0.3, True), (0.8, True), (0.3, False), (0.0, True), (1.0, True), (1.0, False)
    )
    arguments = draw_input_and_mask(draw, p)
    arguments["x"].view(-1)[0] *= draw.choice(1, 0)
    return call(**arguments, p=p, training=training).gradients("x")
