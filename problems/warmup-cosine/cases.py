"""Case groups of the warmup-cosine problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group


def draw_schedule(draw: Draw, warmup: int | None = None) -> dict[str, Any]:
    """Draw every argument but `step`. `min_lr` is sometimes omitted."""
    warmup = draw.integer(3, draw.choice(10, 2000)) if warmup is None else warmup
    max_lr = draw.number(0.5, 1) * draw.choice(1, 0.1, 0.01, 8, 1e-6)
    min_lr_option = draw.choice({}, {"min_lr": max_lr / 4}, {"min_lr": max_lr / 10}, {"min_lr": max_lr * 0.95})
    return {
        "max_lr": max_lr,
        "warmup_steps": warmup,
        "total_steps": 2 * warmup + draw.integer(10, 100),
        **min_lr_option,
    }


def draw_decay_step(draw: Draw, arguments: dict[str, Any]) -> int:
    """Draw a step early or late in the decay. At the midpoint, a linear decay equals the cosine."""
    start, end = arguments["warmup_steps"], arguments["total_steps"]
    distance = draw.integer((end - start) // 10, (end - start) * 2 // 5)
    return draw.choice(start + distance, end - distance)


@group(cases=12)
def warm_up(draw: Draw) -> Case:
    """The warm-up"""
    arguments = draw_schedule(draw)
    return call(step=draw.integer(1, arguments["warmup_steps"] - 1), **arguments)


@group(cases=12)
def decay(draw: Draw) -> Case:
    """The decay"""
    arguments = draw_schedule(draw)
    return call(step=draw_decay_step(draw, arguments), **arguments)


@group(cases=14)
def phase_boundaries(draw: Draw) -> Case:
    """The first step, the peak and the last step"""
    arguments = draw_schedule(draw)
    warmup_end, end = arguments["warmup_steps"], arguments["total_steps"]
    return call(step=draw.choice(0, warmup_end - 1, warmup_end, warmup_end + 1, end - 1, end, end + 1), **arguments)


@group(cases=9)
def after_total_steps(draw: Draw) -> Case:
    """After the last step"""
    arguments = draw_schedule(draw)
    length = arguments["total_steps"] - arguments["warmup_steps"]
    extra_steps = draw.integer(length // 4, length) + draw.choice(0, 10 * length, 10**7 * length)
    return call(step=arguments["total_steps"] + extra_steps, **arguments)


@group(cases=6)
def no_warm_up(draw: Draw) -> Case:
    """No warm-up"""
    arguments = draw_schedule(draw, warmup=0)
    return call(step=draw.choice(0, draw_decay_step(draw, arguments)), **arguments)


@group(cases=20)
def extreme_lengths(draw: Draw) -> Case:
    """Phases of a few steps, a warm-up longer than the decay, and very long runs"""
    step, warmup, total = draw.choice(
        (0, 0, 1),
        (1, 0, 1),
        (7, 0, 4),
        (0, 1, 2),
        (1, 1, 2),
        (2, 1, 5),
        (1, 2, 3),
        (1, 3, 6),
        (2, 3, 5),
        (3, 4, 9),
        (1, 4, 6),
        (4, 3, 6),
        (5, 3, 6),
        (3, 2, 4),
        (3, 0, 4),
        (9, 9, 10),
        (80, 90, 100),
        (93, 90, 100),
        (3, 200_000, 3_000_000),
        (2_990_000, 200_000, 3_000_000),
    )
    max_lr = draw.number(0.5, 1)
    return call(step=step, max_lr=max_lr, warmup_steps=warmup, total_steps=total, min_lr=max_lr / 8)
