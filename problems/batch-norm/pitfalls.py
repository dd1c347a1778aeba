"""Pitfalls of the batch-norm problem."""

from collections.abc import Callable
from typing import Any

from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, replaces, wraps

from ..autograd_pitfalls import build_cut_graph_pitfall, detach_output
from ..normalization_pitfalls import CANCELLATION_EXPLANATION


def update_statistics_in_graph(steps: Steps, x: Tensor, mean: Tensor, var: Tensor, momentum: float) -> None:
    for running, batch_value in zip((mean, var), steps.compute_unbiased_statistics(x), strict=True):
        steps.update_moving_average(running, batch_value, momentum)


def always_use_running_statistics(step: Callable[..., Any], x: Tensor, mean: Tensor, var: Tensor, *rest: Any) -> Any:
    step(x, mean, var, *rest)
    return mean, var


def always_use_batch_statistics(
    steps: Steps, x: Tensor, mean: Tensor, var: Tensor, momentum: float, training: bool
) -> Any:
    if training:
        steps.update_running_statistics(x, mean, var, momentum)
    return steps.compute_batch_statistics(x)


def always_update_statistics(
    steps: Steps, x: Tensor, mean: Tensor, var: Tensor, momentum: float, training: bool
) -> Any:
    steps.update_running_statistics(x, mean, var, momentum)
    return steps.compute_batch_statistics(x) if training else (mean, var)


def transform_tracked_variance(transform: Callable[[Tensor], Tensor]) -> Variant:
    """Return a variant that applies `transform` to the batch variance before it updates the running variance."""

    def run_variant(step: Callable[..., Any], x: Tensor) -> tuple[Tensor, Tensor]:
        mean, var = step(x)
        return mean, transform(var)

    return wraps("compute_unbiased_statistics", run_variant)


def compute_variance_by_difference(x: Tensor) -> Tensor:
    return x.square().mean(0) - x.mean(0) ** 2


def select_statistics_by_difference(
    steps: Steps, x: Tensor, mean: Tensor, var: Tensor, momentum: float, training: bool
) -> Any:
    """Use the variance by difference both to normalize and to update the running variance."""
    if not training:
        return mean, var
    batch_var = compute_variance_by_difference(x)
    steps.update_moving_average(mean, x.detach().mean(0), momentum)
    steps.update_moving_average(var, batch_var.detach() * len(x) / (len(x) - 1), momentum)
    return x.mean(0), batch_var


def has_several_rows(x: Tensor, *_: Any) -> bool:
    """Return whether `x` has more than one row, which the unbiased variance needs."""
    return len(x) > 1


PITFALLS = [
    Pitfall(
        "unbiased-variance",
        "The batch is normalized with the unbiased variance, as `var` gives by default. Normalize with "
        "`correction=0`; only the running variance takes the unbiased one.",
        [replaces("compute_batch_statistics", lambda steps, x: (x.mean(0), x.var(0)), has_several_rows)],
        deduction=0.2,
        hint="There are two variances in this layer. Which of them divides the batch?",
    ),
    Pitfall(
        "biased-running-variance",
        "The running variance is updated with the variance that divides by N. It takes the unbiased one: multiply by "
        "`N / (N - 1)`.",
        [replaces("compute_unbiased_statistics", lambda steps, x: (x.mean(0), x.var(0, correction=0)))],
        deduction=0.15,
        hint="Your training output is right. Compare your running variance with the worked example's.",
    ),
    Pitfall(
        "running-deviation",
        "The running variance is updated with the standard deviation. It takes the variance, with no root.",
        [transform_tracked_variance(Tensor.sqrt)],
        deduction=0.2,
        hint="Your training output is right. Compare your running variance with the worked example's.",
    ),
    Pitfall(
        "variance-by-difference",
        CANCELLATION_EXPLANATION,
        [
            replaces("select_statistics", select_statistics_by_difference),
            replaces("compute_batch_statistics", lambda steps, x: (x.mean(0), compute_variance_by_difference(x))),
        ],
        deduction=0.1,
        hint="Add a million to the input. How many digits of the training output stay the same?",
    ),
    Pitfall(
        "missing-decay",
        "The batch's term is added to the whole of the old value. Multiply the old value by `1 - momentum` first.",
        [
            replaces(
                "update_moving_average",
                lambda steps, running, batch_value, momentum: running.add_(momentum * batch_value),
            )
        ],
        deduction=0.2,
        hint="With a momentum of 1, should anything be left of the old value?",
    ),
    Pitfall(
        "momentum-reversed",
        "Momentum weights the old value. In PyTorch's batch normalization it weights the new one: `(1 - momentum) * "
        "running + momentum * new`.",
        [
            wraps(
                "update_moving_average",
                lambda step, running, batch_value, momentum: step(running, batch_value, 1 - momentum),
            )
        ],
        deduction=0.2,
        hint="With a momentum of 0, should the running statistics move?",
    ),
    Pitfall(
        "momentum-ignored",
        "The momentum is always 0.1, whatever the argument says. Use the argument.",
        [wraps("update_moving_average", lambda step, running, batch_value, momentum: step(running, batch_value, 0.1))],
        deduction=0.1,
        hint="With a momentum of 1, what should the running mean become?",
    ),
    Pitfall(
        "momentum-zero-missed",
        "A momentum of 0 is replaced by the default, since 0 counts as false. Use the argument as it is.",
        [
            wraps(
                "update_moving_average",
                lambda step, running, batch_value, momentum: step(running, batch_value, momentum or 0.1),
            )
        ],
        deduction=0.1,
        hint="With a momentum of 0, should the running statistics move?",
    ),
    Pitfall(
        "statistics-not-updated",
        "The caller's running mean, variance or both never change. Assigning to the name makes a new tensor; update "
        "them in place, with `copy_`.",
        [
            replaces("update_running_statistics", lambda steps, *arguments: None),
            wraps(
                "update_running_statistics", lambda step, x, mean, var, momentum: step(x, mean, var.clone(), momentum)
            ),
        ],
        hint="Print both after the call, from outside your function.",
    ),
    Pitfall(
        "statistics-in-graph",
        "The running statistics become part of the autograd graph, which would then grow with every batch. Update "
        "them under `torch.no_grad()`.",
        [replaces("update_running_statistics", update_statistics_in_graph)],
        deduction=0.15,
        hint="Pass an `x` that requires a gradient, then look at `running_mean.grad_fn`.",
    ),
    Pitfall(
        "batch-statistics",
        "The batch's own mean and variance are used in evaluation too. With `training=False`, use the running ones.",
        [
            replaces("select_statistics", always_use_batch_statistics),
            wraps("select_statistics", lambda step, *arguments: step(*arguments[:-1], True), has_several_rows),
        ],
        deduction=0.4,
        hint="In evaluation, should one row's output depend on the other rows?",
    ),
    Pitfall(
        "running-statistics-in-training",
        "The running statistics normalize the batch in training too. In training, use the batch's own.",
        [wraps("select_statistics", always_use_running_statistics)],
        deduction=0.4,
        hint="In training, each column of the output should have beta as its mean. Does it?",
    ),
    Pitfall(
        "updates-in-evaluation",
        "The running statistics are updated in evaluation too. Update them only when `training` is true.",
        [replaces("select_statistics", always_update_statistics, has_several_rows)],
        hint="Evaluate the same batch twice. Do you get the same output?",
    ),
    build_cut_graph_pitfall(
        wraps("compute_batch_statistics", lambda step, x: step(x.detach())),
        wraps("compute_batch_statistics", lambda step, x: (step(x.detach())[0], step(x)[1])),
        wraps("compute_batch_statistics", lambda step, x: (step(x)[0], step(x.detach())[1])),
        detach_output("apply_affine"),
    ),
]
