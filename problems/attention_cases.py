"""Case generators shared by the attention problems."""

from typing import Any

import torch
from torch import Tensor

from judge.problem.api import Draw

# Scores of this magnitude exceed every usual finite mask value, such as -1e9, but still fit in float32.
HUGE_SCORE = 5e34


def draw_qkv(
    draw: Draw, batch_shape: tuple[int, ...], query_count: int, key_count: int, widths: tuple[int, int] | None = None
) -> dict[str, Any]:
    """Draw queries, keys and values. By default the width is above 1, since at 1 every scale factor is the same."""
    width, value_width = widths or draw.choice((2, 2), (2, 3), (3, 2), (4, 4), (4, 1))
    return {
        "q": draw.tensor(*batch_shape, query_count, width),
        "k": draw.tensor(*batch_shape, key_count, width),
        "v": draw.tensor(*batch_shape, key_count, value_width),
    }


def draw_attention_mask(draw: Draw, *shape: int) -> Tensor:
    """Draw a mask in which each row has a true entry, and also a false one if it has two entries."""
    unmasked_index = draw.integers(*shape[:-1], 1, low=0, high=shape[-1] - 1)
    return (
        draw.mask(*shape, share=0.6)
        .scatter(-1, (unmasked_index + 1) % shape[-1], False)
        .scatter(-1, unmasked_index, True)
    )


def draw_mask_excluding_last_key(draw: Draw, *shape: int) -> Tensor:
    return torch.cat([draw_attention_mask(draw, *shape[:-1], shape[-1] - 1), torch.zeros(*shape[:-1], 1).bool()], -1)


def choose_key_levels(draw: Draw, key_count: int) -> Tensor:
    """Return one value per key, usually negative and increasing, so that the last keys score highest."""
    return torch.linspace(*draw.choice((-2, -1), (-2, -0.5), (-1, -2), (1, 2)), key_count, dtype=torch.float64)


def make_scores_huge(draw: Draw, arguments: dict[str, Any]) -> dict[str, Any]:
    """Make the scores so large that one key takes all of a query's weight, and rounding cannot matter."""
    q, k = arguments["q"], arguments["k"]
    q[..., 0] = HUGE_SCORE * draw.tensor(*q.shape[:-1], low=0.5, high=1)
    k[..., 0] = choose_key_levels(draw, k.shape[-2])
    return arguments


def make_scores_large(draw: Draw, arguments: dict[str, Any]) -> dict[str, Any]:
    """Make the scores large but exact in float32, with several keys sharing the weight. The width must be 4."""
    q, k = ((arguments[name] * 4).round() / 4 for name in "qk")
    q[..., 0], k[..., 0] = draw.choice(40, -40), 40
    k[..., 0, 0] -= 0.75  # a gap of about 15, so that some weights are tiny but still count
    return arguments | {"q": q, "k": k, "v": arguments["v"] * draw.choice(1, 1e6)}


def add_zeros_and_ties(arguments: dict[str, Any]) -> dict[str, Any]:
    """Round to integers, which tie, and zero one query, key and value. Zeros must not be treated as masked."""
    q, k, v = (arguments[name].round() for name in "qkv")
    q[..., -1, :] = k[..., 0, :] = v[..., 1, :] = 0
    return arguments | {"q": q, "k": k, "v": v}


def draw_projection(draw: Draw, name: str, in_features: int, out_features: int) -> dict[str, Tensor]:
    """Draw one projection. Its weights are small, so that no key takes all of a query's attention."""
    bound = 0.75 if in_features <= 16 else 0.25
    return {
        f"{name}_weight": draw.tensor(out_features, in_features, low=-bound, high=bound),
        f"{name}_bias": draw.tensor(out_features, low=-1, high=1),
    }


def draw_attention_weights(draw: Draw, width: int, context_width: int) -> dict[str, Tensor]:
    """Draw the query, key, value and output projections."""
    in_features = {"q": width, "k": context_width, "v": context_width, "out": width}
    return {
        key: value
        for name in in_features
        for key, value in draw_projection(draw, name, in_features[name], width).items()
    }


def make_first_head_scores_huge(draw: Draw, weights: dict[str, Tensor], key_source: Tensor) -> None:
    """Make the first head's scores a huge multiple of the first feature of `key_source`, in place."""
    key_source[..., 0] = choose_key_levels(draw, key_source.shape[1])
    weights["k_weight"][0] = torch.eye(key_source.shape[2])[0]
    weights["k_bias"][0], weights["q_bias"][0] = 0, HUGE_SCORE
