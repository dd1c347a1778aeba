"""Pitfalls of the dense-backward problem."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from judge.problem.api import Pitfall, Variant, replaces, wraps

SATURATING_ACTIVATIONS = {"sigmoid": torch.sigmoid, "tanh": torch.tanh}


def transform_gradients(transform: Callable[..., tuple]) -> Variant:
    return wraps("dense_backward", lambda step, *arguments: transform(*step(*arguments)))


def omit_derivative(index: int) -> Variant:
    """Return a variant that computes gradient number `index` without the activation's derivative."""

    def run_variant(step: Callable[..., tuple], *arguments: Any) -> tuple[Tensor, ...]:
        gradients = [*step(*arguments)]
        gradients[index] = step(*arguments[:4], "identity", arguments[5])[index]
        return tuple(gradients)

    return wraps("dense_backward", run_variant)


def differentiate_at_output(*names: str) -> Variant:
    """Return a variant that evaluates the derivative of the activations in `names` at the output."""

    def run_variant(step: Callable[..., Tensor], scores: Tensor, outputs: Tensor, name: str) -> Tensor:
        return step(scores, SATURATING_ACTIVATIONS[name](outputs) if name in names else outputs, name)

    return wraps("compute_derivative", run_variant)


PITFALLS = [
    Pitfall(
        "slope-at-output",
        "The derivative is taken at the output, so the activation is applied twice. Take it at the score.",
        [
            differentiate_at_output("sigmoid", "tanh"),
            differentiate_at_output("sigmoid"),
            differentiate_at_output("tanh"),
        ],
        hint="At a score of 0, the sigmoid's derivative is 0.25. What do you get?",
    ),
    Pitfall(
        "scores-for-outputs",
        "The scores are put into `A (1 - A)` and `1 - A ** 2`. Those formulas take the outputs.",
        [wraps("compute_derivative", lambda step, scores, outputs, name: step(scores, scores, name))],
        hint="Can a sigmoid's derivative be negative? Can yours?",
    ),
    Pitfall(
        "missing-slope",
        "The gradient goes through the activation unchanged. Multiply it by the derivative.",
        [replaces("compute_derivative", lambda steps, scores, outputs, name: torch.ones_like(scores))],
        deduction=0.5,
        hint="What gradient should a ReLU unit get from a row for which it is inactive?",
    ),
    Pitfall(
        "slope-one-at-zero",
        "ReLU's derivative at a score of exactly 0 is taken as 1. It is 0: compare with `>`.",
        [
            wraps(
                "compute_derivative",
                lambda step, scores, out, name: scores >= 0 if name == "relu" else step(scores, out, name),
            )
        ],
        deduction=0.1,
        hint="What does ReLU pass back at a score of exactly 0?",
    ),
    Pitfall(
        "bias-gradient-averaged",
        "The bias's gradient is averaged over the rows. Sum it.",
        [replaces("compute_bias_gradient", lambda steps, grad_scores: grad_scores.mean(0))],
        deduction=0.2,
        hint="Repeat every row. What should happen to the bias's gradient?",
    ),
    Pitfall(
        "bias-gradient-wrong-axis",
        "The bias's gradient is summed over the neurons. Sum over the rows, dimension 0.",
        [wraps("compute_bias_gradient", lambda step, grad_scores: step(grad_scores.T))],
        hint="How many entries should the bias's gradient have?",
    ),
    Pitfall(
        "weight-gradient-averaged",
        "The weight's gradient is divided by the number of rows. Leave it as the sum that the product gives.",
        [wraps("compute_weight_gradient", lambda step, grad_scores, inputs: step(grad_scores, inputs) / len(inputs))],
        deduction=0.2,
        hint="Repeat every row. What should happen to the weight's gradient?",
    ),
    Pitfall(
        "weight-gradient-transposed",
        "The weight's gradient is transposed. Like the weight, it has one neuron per row.",
        [wraps("compute_weight_gradient", lambda step, grad_scores, inputs: step(grad_scores, inputs).T)],
        hint="Compare the shapes of the weight and of its gradient.",
    ),
    Pitfall(
        "slope-not-shared",
        "One of the three gradients is made from `grad_outputs` itself. Multiply by the derivative first, and make "
        "all three from that.",
        [omit_derivative(index) for index in range(3)],
        hint="If every ReLU unit is inactive, all three gradients should be zero. Are they?",
    ),
    Pitfall(
        "input-gradient-averaged",
        "The inputs' gradient is divided by the number of rows. Average nothing.",
        [transform_gradients(lambda inputs, *rest: (inputs / len(inputs), *rest))],
        deduction=0.2,
        hint="Repeat every row. Should the first row's gradient change?",
    ),
    Pitfall(
        "input-gradient-transposed-weight",
        "The gradient goes back through `weight.T`. The forward pass uses the transpose, so the backward pass does "
        "not.",
        [
            wraps(
                "dense_backward",
                lambda step, x, z, a, weight, *rest: step(x, z, a, weight.T, *rest),
                where=lambda x, z, *_: x.shape == z.shape,
            )
        ],
        hint="Try a layer with 2 inputs and 3 neurons. Do the shapes in your product fit?",
    ),
    Pitfall(
        "bias-gradient-keeps-axis",
        "The bias's gradient has the shape (1, m). Like the bias it is (m,), so sum without `keepdim`.",
        [transform_gradients(lambda inputs, weight, bias: (inputs, weight, bias[None]))],
        deduction=0.1,
        hint="Compare the shapes of the bias and of its gradient.",
    ),
]
