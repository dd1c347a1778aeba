"""Pitfalls of the dense-layer-class problem."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, replaces, wraps


def skip_check(step: str) -> Variant:
    return replaces(step, lambda steps, *arguments: None, overflows=True)


def defer_validation(steps: Steps, layer: Any, neurons: list[dict]) -> None:
    """Initialize `layer` so that its neurons are validated in the forward methods, not in the constructor."""
    layer.reads, layer.answers = (len(neurons[0]["weights"]),), (len(neurons),)

    def forward(name: str) -> Callable[[Tensor], Tensor]:
        def run_method(x: Tensor) -> Tensor:
            built = object.__new__(steps.DenseLayer)
            steps.DenseLayer.__init__.__wrapped__(built, neurons)
            return getattr(built, name)(x)

        return run_method

    layer.forward, layer.forward_by_neuron = forward("forward"), forward("forward_by_neuron")


def raise_on_overflow(step: Callable[..., Tensor], layer: Any, x: Tensor) -> Tensor:
    """Run the forward method, and raise ValueError if an output is not finite."""
    outputs = step(layer, x)
    if not outputs.isfinite().all():
        raise ValueError
    return outputs


def skip_input_check(step: Callable[..., Tensor], layer: Any, x: Tensor) -> Tensor:
    layer.check = lambda x: None
    return step(layer, x)


def check_modified_parameters(get_overrides: Callable[[dict], dict]) -> Variant:
    """Return a variant that validates each neuron with `get_overrides(neuron)` merged into it."""
    return wraps(
        "check_parameters",
        lambda step, neurons: step([neuron | get_overrides(neuron) for neuron in neurons]),
        overflows=True,
    )


def check_softmax_only(step: Callable[..., None], neurons: list[dict]) -> None:
    step([neuron for neuron in neurons if neuron["activation"] == "softmax"])


def ignore_values(is_missed: Callable[[Tensor], Tensor]) -> list[Variant]:
    """Return variants whose input check, parameter check, or both, miss the values that `is_missed` selects."""

    def zero_missed_values(values: Tensor) -> Tensor:
        return values.masked_fill(is_missed(values), 0)

    def zero_missed_parameters(neuron: dict) -> dict:
        return {
            "weights": zero_missed_values(neuron["weights"]),
            "bias": zero_missed_values(neuron["weights"].new_tensor(neuron["bias"])).item(),
        }

    def initialize_layer(step: Callable[..., None], layer: Any, neurons: list[dict]) -> None:
        step(layer, [neuron | zero_missed_parameters(neuron) for neuron in neurons])
        layer.neurons, layer.weight = neurons, torch.stack([neuron["weights"] for neuron in neurons])
        layer.bias = layer.weight.new_tensor([neuron["bias"] for neuron in neurons])
        check = layer.check
        layer.check = lambda x: check(zero_missed_values(x))

    return [
        wraps("check_finite", lambda step, x: step(zero_missed_values(x)), overflows=True),
        check_modified_parameters(zero_missed_parameters),
        wraps("DenseLayer.__init__", initialize_layer, overflows=True),
    ]


PITFALLS = [
    Pitfall(
        "refuses-late",
        "Invalid neurons raise only when a forward method is called. Check them in the constructor.",
        [replaces("DenseLayer.__init__", defer_validation, where=lambda layer, neurons: len(neurons) > 0)],
        hint="What is the earliest moment at which a layer can know that its neurons are invalid?",
    ),
    Pitfall(
        "parameters-unchecked",
        "A weight or a bias that is NaN or infinite is accepted. Reject it in the constructor.",
        [
            skip_check("check_parameters"),
            check_modified_parameters(lambda neuron: {"bias": 0.0}),
            check_modified_parameters(lambda neuron: {"weights": []}),
        ],
        deduction=0.2,
        hint="Can a layer be built with a bias of NaN?",
    ),
    Pitfall(
        "activations-unchecked",
        "Softmax, or an unknown activation, is accepted. Reject all but the four names in the constructor.",
        [skip_check("check_activations"), wraps("check_activations", check_softmax_only)],
        deduction=0.2,
        hint="Can a layer be built with a neuron whose activation is softmax? Or gelu?",
    ),
    Pitfall(
        "empty-block-accepted",
        "A batch with no rows is accepted. Reject it in both forward methods.",
        [skip_check("check_has_rows")],
        deduction=0.1,
        hint="What happens to an input of shape (0, n)?",
    ),
    Pitfall(
        "inputs-unchecked",
        "An input that holds NaN or an infinity is accepted. Reject it in both forward methods.",
        [skip_check("check_finite")],
        deduction=0.2,
        hint="What happens to a row that holds NaN?",
    ),
    Pitfall(
        "loop-unchecked",
        "`forward_by_neuron` does not check its input. It must reject all that `forward` rejects.",
        [wraps("DenseLayer.forward_by_neuron", skip_input_check)],
        deduction=0.2,
        hint="Give the same invalid input to both forward methods.",
    ),
    Pitfall(
        "overflow-refused",
        "An output that overflows is rejected. Return it: checking it is the next layer's job.",
        [wraps("DenseLayer.forward", raise_on_overflow)],
        deduction=0.1,
        hint="Which tensors does the statement ask you to check?",
    ),
    Pitfall(
        "infinity-accepted",
        "NaN is rejected, but an infinity gets through. `torch.isfinite` and `math.isfinite` rule out both.",
        ignore_values(torch.isinf),
        deduction=0.1,
        hint="Is an infinity NaN?",
    ),
    Pitfall(
        "nan-accepted",
        "An infinity is rejected, but NaN gets through. `torch.isfinite` and `math.isfinite` rule out both.",
        ignore_values(torch.isnan),
        deduction=0.1,
        hint="Is NaN an infinity?",
    ),
]
