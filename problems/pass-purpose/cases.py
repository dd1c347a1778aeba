"""Case groups of the pass-purpose problem."""

from typing import Any

from judge.problem.api import Case, Draw, call, group

from ..dense_cases import ACTIVATIONS, draw_dense_parameters, saturate_scores
from ..sizes import OVER_16, OVER_64, OVER_128, choose_sizes, draw_size

PURPOSES = "predicting", "training"
NETWORKS = (
    ("dense", "batch_norm", "dropout"),
    ("dropout", "batch_norm", "dense", "dropout", "dense"),
    ("batch_norm", "dropout", "dropout", "dense", "batch_norm"),
)


def draw_network(draw: Draw, batch_size: int, *kinds: str, width: int = 0, out_features: int = 0) -> dict[str, Any]:
    """Draw `x` and one layer for each of `kinds`. With no kinds, use one of NETWORKS."""
    width = width or draw.size(2, 3)
    x, layers = draw.tensor(batch_size, width), []
    for kind in kinds or draw.choice(*NETWORKS):
        if kind == "dense":
            layer_width = out_features or draw.size(2, 4)
            layer, width = (
                {**draw_dense_parameters(draw, width, layer_width), "activation": draw.choice(*ACTIVATIONS)},
                layer_width,
            )
        elif kind == "dropout":
            layer = {"rate": draw.choice(0.5, 0.25, 0.1), "mask": draw.mask(batch_size, width, share=0.7)}
        else:
            layer = {name: draw.tensor(width, low=0.25, high=2) for name in ("gamma", "beta", "mean", "var")}
            for name in "gamma", "beta", "mean":
                layer[name][0] *= draw.choice(1, -1)
            layer["eps"] = draw.choice(0.1, 1e-3)
        layers.append({"kind": kind, **layer})
    return {"x": x, "layers": layers}


@group(cases=9)
def default(draw: Draw) -> Case:
    """No purpose given"""
    return call(**draw_network(draw, draw.size(3, 5)))


@group(cases=8)
def predicting(draw: Draw) -> Case:
    """Predicting, with small and large batches, feature counts and depths"""
    deep_kinds = (*["dropout"] * draw_size(draw, OVER_16), "dense")
    batch_size, width, out_features, kinds = choose_sizes(
        draw,
        (3, 2, 3, ()),
        (1, 3, 2, ()),
        (4, 2, 4, ()),
        (2, 3, 3, ()),
        (2, 2, 3, deep_kinds),
        (OVER_128, 2, 3, ("batch_norm", "dense")),
        (4, OVER_64, 4, ("batch_norm", "dense")),
        (2, 2, OVER_64, ("dense", "batch_norm")),
    )
    return call(**draw_network(draw, batch_size, *kinds, width=width, out_features=out_features), purpose="predicting")


@group(cases=14, weight=2)
def training(draw: Draw) -> Case:
    """Training"""
    return call(**draw_network(draw, draw.size(3, 5)), purpose="training")


@group(cases=10)
def rates(draw: Draw) -> Case:
    """Dropout in training, at a rate of 0 or nearly 1, and with masks of one value"""
    batch_size, width = choose_sizes(draw, (3, 1), (3, 2), (5, 2), (OVER_128, 1), (3, OVER_64))
    arguments = draw_network(draw, batch_size, "dropout", width=width)
    [layer] = arguments["layers"]
    layer["rate"], fill = draw.choice(*[(0.0, None)] * 6, (0.9, None), (0.9999, None), (0.5, True), (0.5, False))
    layer["mask"][0], layer["mask"][1] = False, True
    if fill is not None:
        layer["mask"].fill_(fill)
    return call(**arguments, purpose="training")


@group(cases=8)
def epsilons(draw: Draw) -> Case:
    """BN with tiny variances, zero gammas, and tiny or large eps"""
    batch_size, width = choose_sizes(draw, (3, 1), (3, 2), (5, 2), (OVER_128, 2))
    arguments = draw_network(draw, batch_size, "batch_norm", width=width)
    [layer] = arguments["layers"]
    layer["eps"], purpose = draw.choice(*((eps, mode) for eps in (1e-5, 1e-8, 1e-12, 10.0) for mode in PURPOSES))
    arguments["x"] *= layer["eps"] ** 0.5
    layer["var"] *= layer["eps"] * draw.choice(0, 1)
    layer["gamma"][1:] = 0
    return call(**arguments, purpose=purpose)


@group(cases=8)
def large_scores(draw: Draw) -> Case:
    """Large scores"""
    arguments = draw_network(draw, 3, "dense")
    saturate_scores(draw, arguments["layers"][0]["bias"])
    return call(**arguments, purpose=draw.choice(*PURPOSES))
