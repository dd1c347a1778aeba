"""Pitfalls of the train-network problem."""

from collections.abc import Callable

import torch
from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, replaces, wraps


def propagate_through_updated_weights(
    steps: Steps, layer: dict, layer_cache: tuple, gradient: Tensor, rate: float
) -> tuple:
    _, grad_weight, grad_bias = steps.dense_backward(*layer_cache, layer["weight"], layer["activation"], gradient)
    updated_layer = {**layer, "weight": layer["weight"] - rate * grad_weight, "bias": layer["bias"] - rate * grad_bias}
    return updated_layer, steps.dense_backward(*layer_cache, updated_layer["weight"], layer["activation"], gradient)[0]


def skip_bias_update(step: Callable[..., tuple], layer: dict, *arguments: object) -> tuple:
    updated_layer, grad_inputs = step(layer, *arguments)
    return {**updated_layer, "bias": layer["bias"]}, grad_inputs


def train_without_zeroing_gradients(
    step: Callable[..., list], x: Tensor, y: Tensor, layers: list[dict], rate: float, epochs: int
) -> list:
    """Train with accumulating gradients, so that each update also repeats the previous one."""
    previous_layers = layers
    for _ in range(epochs):
        stepped = zip(step(x, y, layers, rate, 1), layers, previous_layers, strict=True)
        previous_layers, layers = (
            layers,
            [
                updated_layer | {key: updated_layer[key] + current[key] - previous[key] for key in ("weight", "bias")}
                for updated_layer, current, previous in stepped
            ],
        )
    return layers


def transform_epoch_count(transform: Callable[[int], int]) -> Variant:
    return wraps("train_network", lambda step, *arguments: step(*arguments[:-1], transform(arguments[-1])))


def replace_loss_gradient(formula: Callable[[Tensor, Tensor], Tensor]) -> Variant:
    """Return a variant whose gradient per row is `formula(probability, label)`."""
    return replaces(
        "compute_loss_gradient", lambda steps, scores, y: formula(torch.sigmoid(scores), y[:, None]) / len(y)
    )


def add_epsilon_to_probability(eps: float) -> Variant:
    return replace_loss_gradient(lambda p, y: ((1 - y) / (1 - p + eps) - y / (p + eps)) * p * (1 - p))


def use_half_derivative_at_zero(
    step: Callable[..., Tensor], scores: Tensor, outputs: Tensor, activation: str
) -> Tensor:
    return (scores.sign() + 1) / 2 if activation == "relu" else step(scores, outputs, activation)


PITFALLS = [
    Pitfall(
        "summed-loss",
        "The loss is summed over the rows, so each step is too large. Divide its gradient by the number of rows.",
        [wraps("compute_loss_gradient", lambda step, scores, y: step(scores, y) * len(y))],
        deduction=0.2,
        hint="Repeat every row. Should the trained layers change?",
    ),
    Pitfall(
        "updated-weights-propagated",
        "The gradient is backpropagated through weights that have already been updated. Backpropagate before you "
        "update.",
        [replaces("update_layer", propagate_through_updated_weights)],
        hint="After one epoch your last layer is right. Which weights did the gradient go through to reach the others?",
    ),
    Pitfall(
        "missing-sigmoid",
        "The label is subtracted from the raw score. Subtract it from the probability, `sigmoid(score)`.",
        [replaces("compute_loss_gradient", lambda steps, scores, y: (scores - y[:, None]) / len(y))],
        deduction=0.4,
        hint="What is the gradient at a score of 0 for a label of 1?",
    ),
    Pitfall(
        "gradient-ascent",
        "Each step increases the loss. Subtract the gradient, which is `p - y` at the score.",
        [wraps("compute_loss_gradient", lambda step, scores, y: -step(scores, y))],
        hint="Print the loss after each epoch. Which way does it go?",
    ),
    Pitfall(
        "biases-not-trained",
        "The biases never change. They take a step just as the weights do.",
        [wraps("update_layer", skip_bias_update)],
        hint="Compare the biases that you return with those that you were given.",
    ),
    Pitfall(
        "gradients-accumulate",
        "Each epoch's gradients are added to those of the epochs before. `backward` adds to `.grad`, so clear it "
        "after every step.",
        [wraps("train_network", train_without_zeroing_gradients)],
        hint="One epoch is right and two are not. What is left over from the first?",
    ),
    Pitfall(
        "labels-broadcast",
        "Scores of shape (rows, 1) are broadcast against labels of shape (rows,), so every score is compared with "
        "every label. Give them one shape first.",
        [replace_loss_gradient(lambda p, y: p - y.mean())],
        hint="Print the shape of your loss before you take its mean.",
    ),
    Pitfall(
        "sigmoid-twice",
        "The sigmoid is applied twice. `binary_cross_entropy_with_logits` applies it itself, so give it the raw "
        "scores.",
        [replace_loss_gradient(lambda p, y: (torch.sigmoid(p) - y) * p * (1 - p))],
        hint="Does your loss function expect scores or probabilities?",
    ),
    Pitfall(
        "extra-sigmoid-slope",
        "The gradient at the score is multiplied by the sigmoid's derivative, as it is for a squared error. For the "
        "cross-entropy, `p - y` already includes it.",
        [
            replace_loss_gradient(lambda p, y: (p - y) * p * (1 - p)),
            replace_loss_gradient(lambda p, y: 2 * (p - y) * p * (1 - p)),
        ],
        hint="What is the gradient at a score of 0 for a label of 1?",
    ),
    Pitfall(
        "averaged-twice",
        "The gradient is divided by the number of rows twice. Once it is `(p - y) / R`, only sum over the rows.",
        [wraps("compute_loss_gradient", lambda step, scores, y: step(scores, y) / len(y))],
        deduction=0.2,
        hint="Repeat every row. Should the trained layers change?",
    ),
    Pitfall(
        "probability-guarded",
        "The probability is clamped, or has a small number added, so a confident mistake loses its gradient. Use `p - "
        "y`, or a loss that takes the scores.",
        [
            replace_loss_gradient(lambda p, y: (p - y) * (p > 1e-7)),
            *(add_epsilon_to_probability(eps) for eps in (1e-7, 1e-8, 1e-9, 1e-12)),
        ],
        deduction=0.1,
        hint="What is the gradient at a score of -20 for a label of 1?",
    ),
    Pitfall(
        "wrong-epoch-count",
        "The number of steps is not `epochs`. Take exactly one step in each epoch, and none when there are 0.",
        [
            transform_epoch_count(lambda epochs: min(epochs, 1)),
            transform_epoch_count(lambda epochs: max(epochs - 1, 0)),
            transform_epoch_count(lambda epochs: epochs + 1),
        ],
        hint="Count your updates for 0, 1 and 2 epochs.",
    ),
    Pitfall(
        "slope-half-at-zero",
        "ReLU's derivative at a score of exactly 0 is 0.5, as autograd makes it for `torch.maximum`. It is 0, as for "
        "`torch.relu`.",
        [wraps("compute_derivative", use_half_derivative_at_zero)],
        deduction=0.1,
        hint="What does your ReLU pass back at a score of exactly 0?",
    ),
]
