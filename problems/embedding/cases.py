"""Case groups of the embedding problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..sizes import OVER_64, OVER_128, OVER_256, choose_sizes, draw_size


def draw_indices_and_weight(
    draw: Draw, shape: tuple[int, ...] = (), weight_shape: tuple[int, ...] = ()
) -> dict[str, Any]:
    shape = shape or draw.choice((5,), (2, 3), (3, 2, 4), (3, 3))
    num_embeddings, embedding_dim = weight_shape or draw.choice((3, 2), (4, 4), (5, 3), (3, 3))
    return {
        "indices": draw.integers(*shape, low=0, high=num_embeddings - 1),
        "weight": draw.tensor(num_embeddings, embedding_dim),
    }


def draw_repeated_indices(draw: Draw) -> dict[str, Any]:
    """Draw arguments in which the first and last tokens occur twice, and the second at least once."""
    arguments = draw_indices_and_weight(draw)
    flat = arguments["indices"].view(-1)
    flat[0:3:2], flat[1:4:2], flat[4] = 0, len(arguments["weight"]) - 1, 1
    return arguments


def draw_padded_arguments(draw: Draw) -> dict[str, Any]:
    arguments = draw_repeated_indices(draw)
    return {**arguments, "padding_idx": draw.choice(0, len(arguments["weight"]) - 1, 0, 1)}


@group(cases=10)
def sequences(draw: Draw) -> Case:
    """Sequences and batches of them"""
    arguments = draw_indices_and_weight(draw)
    arguments["weight"] *= draw.choice(1, 1, 5e5, 1e-6)
    return call(**arguments)


@group(cases=14)
def other_sizes(draw: Draw) -> Case:
    """Dimensions of size 1, large batches, and long embedding vectors"""
    shape, weight_shape = choose_sizes(
        draw,
        ((1,), (3, 2)),
        ((1, 3), (4, 4)),
        ((2, 1), (3, 2)),
        ((1, 1, 1), (3, 1)),
        ((4,), (3, 1)),
        ((1, 2, 1), (1, 3)),
        ((2, 1), (1, 1)),
        ((OVER_128, 1), (3, 2)),
        ((OVER_64, 1, 2), (3, 2)),
        ((2,), (3, OVER_128)),
    )
    arguments = draw_indices_and_weight(draw, shape, weight_shape)
    if draw.choice(False, True):
        return call(**arguments, padding_idx=int(arguments["indices"].view(-1)[0])).gradients("weight")
    return call(**arguments)


@group(cases=6)
def padding(draw: Draw) -> Case:
    """The values of padding"""
    arguments = draw_padded_arguments(draw)
    arguments["weight"] *= draw.choice(1, 5e5)
    return call(**arguments)


@group(cases=8)
def gradients(draw: Draw) -> Case:
    """Gradients, with repeated tokens"""
    arguments = draw_repeated_indices(draw)
    arguments["weight"][0] *= draw.choice(1, 0)
    return call(**arguments, **draw.choice({}, {"padding_idx": None})).gradients("weight")


@group(cases=12)
def padding_gradients(draw: Draw) -> Case:
    """Gradients, with padding"""
    return call(**draw_padded_arguments(draw)).gradients("weight")


@group(cases=6, weight=0.5)
def padding_edge_cases(draw: Draw) -> Case:
    """Padding that is absent, everywhere, equal to another row, or in a large table"""
    kind = draw.choice("absent", "everywhere", "equal", "zeros", "long", "large")
    length = draw_size(draw, OVER_128) if kind == "long" else 3
    arguments = draw_indices_and_weight(draw, (2, length), (draw_size(draw, OVER_256) if kind == "large" else 4, 2))
    indices, weight = arguments["indices"], arguments["weight"]
    padding = len(weight) - 2
    indices[0, :3] = padding + indices.new_tensor([0, 1, -1])
    if kind == "absent":
        indices[indices == padding] = 0
    elif kind == "everywhere":
        indices[:] = padding
    elif kind in ("equal", "zeros"):
        weight[padding:] = weight[0] * (kind == "equal")
    return call(**arguments, padding_idx=padding).gradients("weight")


@group(cases=6, weight=0.5)
def shared_table(draw: Draw) -> Case:
    """One table, used with padding and then otherwise"""
    arguments = draw_repeated_indices(draw)
    case = call(**arguments, padding_idx=1).gradients("weight")
    case.call("embedding", **arguments, padding_idx=draw.choice(None, 0))
    return case.gradients("weight")
