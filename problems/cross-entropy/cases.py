"""Case groups of the cross-entropy problem."""

from typing import Any

import torch

from judge.problem.api import Case, Draw, call, group

from ..sizes import OVER_128, OVER_256, choose_sizes


def draw_batch(draw: Draw, shape: tuple[int, int] | None = None) -> dict[str, Any]:
    batch_size, class_count = shape or draw.choice((2, 3), (3, 3), (4, 2), (5, 4))
    return {
        "logits": draw.tensor(batch_size, class_count),
        "targets": draw.integers(batch_size, low=0, high=class_count - 1),
    }


def draw_padded_batch(draw: Draw) -> dict[str, Any]:
    """Draw a batch with an ignored row, and a counted row whose class a clamped or wrapped index would select."""
    arguments = draw_batch(draw)
    targets, last_class = arguments["targets"], arguments["logits"].shape[1] - 1
    ignored, counted = draw.choice(
        (-100, 0), (0, 1), (last_class, 0), (-1, last_class), (0, last_class), (255, last_class)
    )
    ignored_rows, counted_index = draw.choice(
        (slice(1), -1), (slice(-1, None), 0), (slice(1, None), 0), (slice(1, -1), 0)
    )
    targets[ignored_rows], targets[~counted_index], targets[counted_index] = ignored, ignored, counted
    return arguments if ignored == -100 else {**arguments, "ignore_index": ignored}


def draw_confident_batch(draw: Draw) -> dict[str, Any]:
    """Draw a batch whose first row is confidently wrong. The last may be confidently right, with a loss of 0."""
    arguments = draw_batch(draw)
    logits, targets = arguments["logits"], arguments["targets"]
    gap = draw.choice(1000, 4990)
    logits[0] += gap
    logits[0, targets[0]] = -gap
    logits[-1, targets[-1]] += draw.choice(0, 100)
    return arguments


def draw_tied_batch(draw: Draw) -> dict[str, Any]:
    """Draw a batch with equal logits, which may look like probabilities or log-probabilities."""
    arguments = draw_batch(draw, (3, 4))
    arguments["logits"][:] = torch.tensor(draw.choice([0, 0, 0, 0], [0.5, 0, 0.5, 0], [-1, -1, -2, -3]))
    return arguments


@group(cases=8)
def ordinary_logits(draw: Draw) -> Case:
    """Ordinary scores"""
    shape = choose_sizes(draw, (2, 3), (1, 4), (3, 3), (5, 2), (1, 1), (3, 1), (OVER_128, 3), (2, OVER_256))
    arguments = draw_batch(draw, shape)
    arguments["targets"][0], arguments["targets"][-1] = 0, shape[1] - 1
    return call(**arguments)


@group(cases=14)
def ignored_rows(draw: Draw) -> Case:
    """Ignored rows"""
    return call(**draw_padded_batch(draw), **draw.choice({}, {"label_smoothing": 0.1}))


@group(cases=8)
def smoothing(draw: Draw) -> Case:
    """Label smoothing"""
    shape, label_smoothing = choose_sizes(
        draw,
        ((2, 3), 0.5),
        ((3, 3), 0.1),
        ((4, 2), 1.0),
        ((1, 4), 0.2),
        ((2, 1), 0.3),
        ((2, 3), 1),
        ((5, 4), 1e-4),
        ((2, OVER_128), 0.9),
    )
    return call(**draw_batch(draw, shape), label_smoothing=label_smoothing)


@group(cases=10)
def large_scores(draw: Draw) -> Case:
    """Very large and very negative scores, and rows that lie far apart"""
    arguments = draw_batch(draw)
    first_offset, other_offset = draw.choice((1000, 1000), (-1000, -1000), (4990, -4990), (0, 800), (-800, 0))
    arguments["logits"][0] += first_offset
    arguments["logits"][1:] += other_offset
    return call(**arguments, label_smoothing=draw.choice(0.1, 0.0, 0.5, 0.2))


@group(cases=9)
def confident_mistakes(draw: Draw) -> Case:
    """Targets whose probability rounds to 0 or 1"""
    return call(**draw_confident_batch(draw), label_smoothing=draw.choice(0.0, 0.1, 0.5))


@group(cases=15)
def gradients(draw: Draw) -> Case:
    """Gradients"""
    arguments = draw.choice(draw_batch, draw_padded_batch, draw_padded_batch, draw_confident_batch, draw_tied_batch)(
        draw
    )
    return call(**arguments, **draw.choice({}, {"label_smoothing": 0.2})).gradients("logits")
