"""Pitfalls of the pass-purpose problem."""

from collections.abc import Callable

from torch import Tensor

from judge.problem.api import Pitfall, Variant, defaults, wraps


def fix_purpose(step: str, purpose: str) -> Variant:
    """Return a variant in which `step` always runs with `purpose`."""
    return wraps(step, lambda step, x, layer, _: step(x, layer, purpose), where=lambda x, *_: len(x) > 1)


def override_dropout(get_overrides: Callable[[dict], dict]) -> Variant:
    return wraps("apply_dropout", lambda step, x, layer, purpose: step(x, layer | get_overrides(layer), purpose))


def scale_when_predicting(
    get_training_overrides: Callable[[dict], dict], get_prediction_scale: Callable[[float], float]
) -> Variant:
    """Return a variant that multiplies by `get_prediction_scale(rate)` when predicting."""

    def run_variant(step: Callable[..., Tensor], x: Tensor, layer: dict, purpose: str) -> Tensor:
        return (
            step(x, layer | get_training_overrides(layer), purpose)
            if purpose == "training"
            else x * get_prediction_scale(layer["rate"])
        )

    return wraps("apply_dropout", run_variant)


def override_batch_norm(**values: float) -> Variant:
    return wraps("normalize_columns", lambda step, x, layer, purpose: step(x, layer | values, purpose))


PITFALLS = [
    Pitfall(
        "defaults-to-training",
        'With no purpose given, the pass trains. The default must be `"predicting"`.',
        [defaults("run_network", purpose="training")],
        deduction=0.2,
        hint="Call your function without a purpose. Is anything dropped?",
    ),
    Pitfall(
        "purpose-not-handed-on",
        "Dropout, BN or both predict even in a training pass. Pass `purpose` to every layer.",
        [fix_purpose(step, "predicting") for step in ("run_network", "apply_dropout", "normalize_columns")],
        deduction=0.4,
        hint="Try each kind of layer alone, under both purposes. Which outputs should differ?",
    ),
    Pitfall(
        "always-training",
        "Dropout, BN or both train even in a predicting pass. Each must look at `purpose`.",
        [fix_purpose(step, "training") for step in ("run_network", "apply_dropout", "normalize_columns")],
        deduction=0.4,
        hint="Should a prediction depend on the mask, or on the other rows?",
    ),
    Pitfall(
        "unscaled-dropout",
        "The values that dropout keeps are not scaled up. Divide them by `1 - rate`.",
        [override_dropout(lambda layer: {"rate": 0})],
        deduction=0.2,
        hint="Change the rate, with the same mask. Does the output change?",
    ),
    Pitfall(
        "inverted-mask",
        "Values are dropped where the mask is true. True means keep.",
        [override_dropout(lambda layer: {"mask": ~layer["mask"]})],
        deduction=0.2,
        hint="What should a mask that is all true do?",
    ),
    Pitfall(
        "unbiased-variance",
        "The batch's variance divides by one less than the number of rows. Pass `correction=0`.",
        [wraps("compute_column_statistics", lambda step, x: (step(x)[0], x.var(0)), lambda x: len(x) > 1)],
        deduction=0.15,
        hint="What does `Tensor.var` divide by?",
    ),
    Pitfall(
        "wrong-dropout-scale",
        "The kept values are divided by the rate, or multiplied by `1 - rate`. Divide them by `1 - rate`.",
        [
            wraps(
                "apply_dropout",
                lambda step, x, layer, purpose: step(x, layer | {"rate": 1 - layer["rate"]}, purpose),
                where=lambda x, layer, _: layer["rate"] > 0,
            ),
            override_dropout(lambda layer: {"rate": 1 - 1 / (1 - layer["rate"])}),
        ],
        deduction=0.2,
        hint="At a rate of 0.1, should the kept values grow a little, grow a lot, or shrink?",
    ),
    Pitfall(
        "scaled-when-predicting",
        "Dropout scales its input in a predicting pass. All the scaling belongs to training; in predicting, change "
        "nothing.",
        [
            scale_when_predicting(lambda layer: {"rate": 0}, lambda rate: 1 - rate),
            scale_when_predicting(lambda layer: {}, lambda rate: 1 - rate),
            scale_when_predicting(lambda layer: {}, lambda rate: 1 / (1 - rate)),
        ],
        deduction=0.2,
        hint="Should a prediction depend on the rate?",
    ),
    Pitfall(
        "mask-skipped-at-rate-zero",
        "Dropout is skipped when the rate is 0. The mask still decides which values are kept.",
        [wraps("apply_dropout", lambda step, x, layer, purpose: step(x, layer, purpose) if layer["rate"] else x)],
        deduction=0.1,
        hint="In training, what becomes of a value where the mask is false?",
    ),
    Pitfall(
        "missing-affine",
        "Gamma, beta or both are omitted. After standardizing, multiply by gamma and add beta.",
        [override_batch_norm(gamma=1), override_batch_norm(beta=0), override_batch_norm(gamma=1, beta=0)],
        hint="BN has four vectors. Does each of them reach the output?",
    ),
    Pitfall(
        "wrong-axes",
        "In training, the statistics are taken along each row, or over the whole tensor. Reduce over the batch, "
        "dimension 0.",
        [
            wraps("compute_column_statistics", lambda step, x: [statistic[:, None] for statistic in step(x.T)]),
            wraps("compute_column_statistics", lambda step, x: step(x.flatten())),
        ],
        deduction=0.4,
        hint="Print the shape of your mean. How many numbers should it hold?",
    ),
]
