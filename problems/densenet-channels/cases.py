"""Case groups of the densenet-channels problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group


def draw_architecture(draw: Draw, blocks: int) -> dict[str, Any]:
    return {
        "stem_channels": draw.integer(16, 96),
        "growth_rate": draw.integer(2, 48),
        "block_layers": [draw.integer(1, 24) for _ in range(blocks)],
    }


@group(cases=6)
def one_block(draw: Draw) -> Case:
    """One block, and so no transition"""
    return call(**draw_architecture(draw, 1), compression=draw.choice(0.5, 1.0, 0.75))


@group(cases=16)
def halving(draw: Draw) -> Case:
    """Halving, of even and odd counts"""
    arguments = draw_architecture(draw, draw.size(2, 4))
    first_block_channels = arguments["stem_channels"] + arguments["growth_rate"] * arguments["block_layers"][0]
    arguments["stem_channels"] += (
        draw.size(0, 3) - first_block_channels
    ) % 4  # so that `round` rounds a tie both up and down
    return call(**arguments, compression=0.5)


@group(cases=20)
def other_compressions(draw: Draw) -> Case:
    """Other compressions, and none"""
    return call(**draw_architecture(draw, draw.size(2, 5)), compression=draw.choice(1.0, 0.25, 0.75, 0.625, 0.8125))


@group()
def equal_blocks(draw: Draw) -> Case:
    """Blocks of equal depth"""
    arguments = draw_architecture(draw, 1)
    arguments["block_layers"] *= draw.size(2, 4)
    return call(**arguments, compression=draw.choice(0.5, 0.75))


@group(cases=12)
def many_blocks(draw: Draw) -> Case:
    """Many blocks, over which rounding adds up"""
    return call(**draw_architecture(draw, draw.size(8, 10)), compression=draw.choice(0.8125, 0.9375))


@group(cases=9)
def edge_cases(draw: Draw) -> Case:
    """Counts that fall to 0, and very large ones"""
    if draw.choice(False, False, True):
        stem, rate, blocks = draw.integer(900, 1000), draw.integer(900, 1000), [100, draw.integer(70, 99), 100]
        return call(stem_channels=stem, growth_rate=rate, block_layers=blocks, compression=0.9375)
    blocks = [draw.integer(1, 4) for _ in range(draw.size(2, 3))]
    return call(
        stem_channels=draw.size(1, 3), growth_rate=1, block_layers=blocks, compression=draw.choice(0.0625, 0.125)
    )
