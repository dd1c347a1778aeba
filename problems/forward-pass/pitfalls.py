"""Pitfalls of the forward-pass problem."""

from collections.abc import Callable

from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, replaces, wraps


def overwrite_scores(*names: str) -> Variant:
    """Return a variant that caches the outputs as the scores for the activations in `names`."""

    def run_variant(step: Callable[..., tuple], x: Tensor, layer: dict) -> tuple:
        inputs, scores, outputs = step(x, layer)
        return inputs, outputs if layer["activation"] in names else scores, outputs

    return wraps("run_layer", run_variant)


def feed_scores_forward(steps: Steps, x: Tensor, layers: list[dict]) -> list[tuple]:
    """Pass each layer's scores, instead of its outputs, to the next layer."""
    cache = []
    for layer in layers:
        cache.append(steps.run_layer(x, layer))
        x = cache[-1][1]
    return cache


def transform_layers(transform: Callable[[list[dict]], list[dict]]) -> Variant:
    return wraps("forward_pass", lambda step, x, layers: step(x, transform(layers)))


def add_bias_after_activation(steps: Steps, x: Tensor, layer: dict) -> tuple:
    sums = steps.apply_weight(x, layer["weight"])
    return x, sums, steps.apply_activation(sums, layer["activation"]) + layer["bias"]


def cache_scores_without_bias(step: Callable[..., tuple], x: Tensor, layer: dict) -> tuple:
    inputs, scores, outputs = step(x, layer)
    return inputs, scores - layer["bias"], outputs


PITFALLS = [
    Pitfall(
        "scores-overwritten",
        "The cached scores have been through the activation. Apply it to a new tensor, not in place.",
        [overwrite_scores("relu"), overwrite_scores("relu", "sigmoid", "tanh")],
        hint="Can the scores that you keep for a ReLU layer be negative? Should they be able to?",
    ),
    Pitfall(
        "scores-passed-on",
        "Each layer reads the scores of the one before. It should read the outputs.",
        [replaces("forward_pass", feed_scores_forward)],
        deduction=0.4,
        hint="Compare the second layer's inputs with the first layer's three tensors.",
    ),
    Pitfall(
        "every-layer-reads-x",
        "Every layer reads `x`. Only the first does; each later one reads the outputs of the one before.",
        [replaces("forward_pass", lambda steps, x, layers: [steps.run_layer(x, layer) for layer in layers])],
        deduction=0.5,
        hint="Change the first layer's weights. Does the last output change?",
    ),
    Pitfall(
        "outputs-kept-as-inputs",
        "A layer's outputs are recorded as its inputs. Record what it read before you replace it.",
        [wraps("forward_pass", lambda step, x, layers: [(out, scores, out) for _, scores, out in step(x, layers)])],
        hint="What should the very first tensor of your result be?",
    ),
    Pitfall(
        "x-kept-as-inputs",
        "`x` is recorded as every layer's inputs. Record what that layer read.",
        [wraps("forward_pass", lambda step, x, layers: [(x, *rest) for _, *rest in step(x, layers)])],
        hint="Compare the second layer's inputs with the first layer's outputs.",
    ),
    Pitfall(
        "scores-without-bias",
        "The cached scores do not include the bias. It is part of the score, and is added before the activation.",
        [wraps("run_layer", cache_scores_without_bias), replaces("run_layer", add_bias_after_activation)],
        hint="What should the scores be for a row of zeros?",
    ),
    Pitfall(
        "scores-and-outputs-swapped",
        "The outputs come before the scores. Each tuple is `(inputs, scores, outputs)`.",
        [wraps("forward_pass", lambda step, x, layers: [(a, c, b) for a, b, c in step(x, layers)])],
        deduction=0.2,
        hint="Which of a ReLU layer's three tensors can never be negative?",
    ),
    Pitfall(
        "last-activation-skipped",
        "The last layer's activation is not applied. Every layer uses the one that it names.",
        [transform_layers(lambda layers: [*layers[:-1], layers[-1] | {"activation": "identity"}])],
        hint="Can a network that ends in a sigmoid return more than 1? Can yours?",
    ),
    Pitfall(
        "first-activation-for-all",
        "Every layer gets the first layer's activation. Read each layer's own.",
        [transform_layers(lambda layers: [layer | {"activation": layers[0]["activation"]} for layer in layers])],
        deduction=0.4,
        hint="Change the second layer's activation. Does the result change?",
    ),
    Pitfall(
        "only-last-layer-kept",
        "Only the last layer's tensors are returned. Record a tuple in every iteration of the loop.",
        [wraps("forward_pass", lambda step, x, layers: step(x, layers)[-1:])],
        deduction=0.4,
        hint="How long is your list for three layers?",
    ),
]
