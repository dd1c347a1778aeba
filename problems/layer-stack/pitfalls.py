"""Pitfalls of the layer-stack problem."""

import math

from judge.problem.api import Pitfall, replaces, wraps

PITFALLS = [
    Pitfall(
        "compares-counts",
        "Two shapes are accepted whenever they have the same number of elements. Compare the tuples themselves.",
        [
            replaces(
                "shapes_match",
                lambda steps, output_shape, input_shape: math.prod(output_shape) == math.prod(input_shape),
            )
        ],
        hint="Should (8, 26, 26) match (5408,)?",
    ),
    Pitfall(
        "compares-one-axis",
        "Only the first or the last entry of each shape is compared. Compare the whole tuples.",
        [
            replaces("shapes_match", lambda steps, output_shape, input_shape: output_shape[0] == input_shape[0]),
            replaces("shapes_match", lambda steps, output_shape, input_shape: output_shape[-1] == input_shape[-1]),
        ],
        hint="Should (8, 26, 26) match (8, 13, 26)?",
    ),
    Pitfall(
        "skips-last-seam",
        "The last pair of layers is never checked. A list of n layers has n - 1 consecutive pairs.",
        [wraps("check_connections", lambda step, layers: step(layers[:-1]))],
        hint="How many comparisons does your code make for two layers?",
    ),
    Pitfall(
        "skips-first-seam",
        "The first pair of layers is never checked. Start with layers 0 and 1.",
        [wraps("check_connections", lambda step, layers: step(layers[1:]))],
        hint="Is the first layer's `answers` ever looked at?",
    ),
    Pitfall(
        "seams-unchecked",
        "The constructor accepts incompatible layers. Check every consecutive pair there, and raise `ValueError`.",
        [replaces("check_connections", lambda steps, layers: None)],
        deduction=0.6,
        hint="Build a stack whose layers do not fit. When is the exception raised?",
    ),
    Pitfall(
        "ranks-not-compared",
        "Shapes are compared only as far as the shorter one goes, which is where `zip` stops. Compare the tuples "
        "themselves.",
        [replaces("shapes_match", lambda steps, *shapes: all(a == b for a, b in zip(*shapes, strict=False)))],
        deduction=0.2,
        hint="Should (8,) match (8, 26, 26)?",
    ),
    Pitfall(
        "order-ignored",
        "Shapes are compared without regard to the order of their entries. Compare the tuples themselves.",
        [
            replaces(
                "shapes_match", lambda steps, output_shape, input_shape: sorted(output_shape) == sorted(input_shape)
            ),
            replaces("shapes_match", lambda steps, output_shape, input_shape: set(output_shape) == set(input_shape)),
        ],
        deduction=0.2,
        hint="Should (8, 26, 26) match (26, 26, 8)?",
    ),
    Pitfall(
        "first-seam-only",
        "Only the first pair of layers is checked. Go on to the end of the list.",
        [wraps("check_connections", lambda step, layers: step(layers[:2]))],
        hint="How many comparisons does your code make for four layers?",
    ),
    Pitfall(
        "ends-joined",
        "The last layer is required to feed the first. They are not consecutive; `layers[i - 1]` wraps around when "
        "`i` is 0.",
        [wraps("check_connections", lambda step, layers: step([*layers, layers[0]]))],
        hint="Can you build a stack of one layer with input shape (2,) and output shape (3,)?",
    ),
]
