"""Pitfalls of the cross-entropy problem."""

from collections.abc import Callable

from torch import Tensor

from judge.problem.api import Pitfall, Steps, Variant, replaces, wraps

from ..autograd_pitfalls import build_cut_graph_pitfall, detach_output


def use_unstable_log_softmax(log_probabilities: Callable[[Tensor], Tensor]) -> Variant:
    """Return a variant that uses `log_probabilities`, which may produce infinities."""

    def run_variant(steps: Steps, logits: Tensor, targets: Tensor, smoothing: float) -> Tensor:
        return -(steps.build_target_distribution(targets, logits.shape[1], smoothing) * log_probabilities(logits)).sum(
            1
        )

    # With no smoothing, an infinity ends as inf or as NaN, depending on whether it is multiplied by 0.
    return replaces(
        "compute_row_losses", run_variant, lambda logits, _, s: s or logits.abs().max() < 100, overflows=True
    )


def add_epsilon_in_log(epsilon: float) -> Variant:
    return replaces("compute_log_probabilities", lambda steps, logits: (logits.softmax(1) + epsilon).log())


def clamp_before_log(minimum: float) -> Variant:
    return replaces("compute_log_probabilities", lambda steps, logits: logits.softmax(1).clamp(min=minimum).log())


def subtract_global_maximum(logits: Tensor) -> Tensor:
    shifted_logits = logits - logits.max()
    return shifted_logits - shifted_logits.exp().sum(1, keepdim=True).log()


def scale_loss(factor: Callable[[int, int], float]) -> Variant:
    """Return a variant that multiplies the loss by `factor(counted_rows, row_count)`."""

    def run_variant(
        step: Callable[..., Tensor], logits: Tensor, targets: Tensor, ignore_index: int, smoothing: float
    ) -> Tensor:
        return step(logits, targets, ignore_index, smoothing) * factor(
            int((targets != ignore_index).sum()), len(targets)
        )

    return wraps("cross_entropy", run_variant)


def add_epsilon_to_count(epsilon: float) -> Variant:
    return scale_loss(lambda counted_rows, row_count: counted_rows / (counted_rows + epsilon))


PITFALLS = [
    Pitfall(
        "unstable-exponential",
        "The exponential is taken of raw scores, so it overflows or underflows when they are large. Use "
        "`torch.logsumexp`, or subtract each row's largest score first.",
        [
            use_unstable_log_softmax(lambda logits: logits - logits.exp().sum(1, keepdim=True).log()),
            use_unstable_log_softmax(lambda logits: (logits.exp() / logits.exp().sum(1, keepdim=True)).log()),
        ],
        hint="Add 1000 to every score. The loss should not change.",
    ),
    Pitfall(
        "log-of-softmax",
        "The probabilities are computed first and their logarithm second, so a tiny one is lost. An epsilon or a "
        "clamp only caps the loss. Compute `logits - logsumexp(logits)` directly.",
        [
            use_unstable_log_softmax(lambda logits: logits.softmax(1).log()),
            *map(add_epsilon_in_log, (1e-7, 1e-8, 1e-9, 1e-10, 1e-12, 1e-15)),
            *map(clamp_before_log, (1e-8, 1e-9, 1e-12)),
        ],
        deduction=0.2,
        hint="What is your loss when the target's score is 2000 below the other?",
    ),
    Pitfall(
        "global-maximum",
        "One maximum is subtracted from all the scores, so the exponentials of a row far below it underflow. Subtract "
        "each row's own.",
        [use_unstable_log_softmax(subtract_global_maximum)],
        deduction=0.2,
        hint="Try one row of scores near 0 together with another near 1000.",
    ),
    Pitfall(
        "missing-logarithm",
        "The loss is taken from the raw scores or their probabilities. It needs the log-probabilities, `logits - "
        "logsumexp(logits)`.",
        [
            replaces("compute_log_probabilities", lambda steps, logits: logits),
            wraps("compute_log_probabilities", lambda step, logits: step(logits).exp()),
        ],
        deduction=0.4,
        hint="Two equal scores should cost 0.6931. What do they cost in your code?",
    ),
    Pitfall(
        "double-softmax",
        "Softmax is applied twice. `log_softmax` and `logsumexp` take the raw scores.",
        [wraps("compute_log_probabilities", lambda step, logits: step(logits.softmax(1)))],
        deduction=0.4,
        hint="Can your loss get close to 0 when the model is certain and right?",
    ),
    Pitfall(
        "softmax-axis",
        "The scores are normalized over the batch dimension. Normalize each row, across its classes.",
        [wraps("compute_log_probabilities", lambda step, logits: step(logits.T).T, lambda logits: len(logits) > 1)],
        deduction=0.4,
        hint="Should one row's loss depend on the other rows?",
    ),
    Pitfall(
        "missing-minus",
        "The log-probability itself is returned. The loss is its negative.",
        [scale_loss(lambda counted_rows, row_count: -1)],
        hint="Can a loss be negative?",
    ),
    Pitfall(
        "summed-loss",
        "The rows' losses are summed. Return their mean.",
        [scale_loss(lambda counted_rows, row_count: counted_rows)],
        hint="Repeat every row. Should the loss change?",
    ),
    Pitfall(
        "ignored-rows-counted",
        "Ignored rows add no loss, but they are still counted in the mean. Divide by the number of rows that are kept.",
        [scale_loss(lambda counted_rows, row_count: counted_rows / row_count)],
        deduction=0.2,
        hint="Append an ignored row. Should the loss change?",
    ),
    Pitfall(
        "epsilon-in-count",
        "A small number is added to the count of rows, so the mean is too low. Remove it: the count is at least 1.",
        [add_epsilon_to_count(1e-6), add_epsilon_to_count(1e-8), add_epsilon_to_count(1e-9)],
        deduction=0.1,
        hint="Print the loss of one row of two equal scores to twelve digits. Is it log 2?",
    ),
    Pitfall(
        "ignore-index-fixed",
        "A row is not ignored when `ignore_index` is one of the classes. Compare the targets with the argument.",
        [wraps("cross_entropy", lambda step, logits, targets, ignore_index, s: step(logits, targets, -100, s))],
        deduction=0.2,
        hint="Try `ignore_index=0`.",
    ),
    Pitfall(
        "ignore-zero-missed",
        "An `ignore_index` of 0 is treated as none, since 0 counts as false. Always compare the targets with it.",
        [
            wraps(
                "cross_entropy",
                lambda step, logits, targets, ignore_index, s: step(logits, targets, ignore_index or -100, s),
            )
        ],
        deduction=0.15,
        hint="Try `ignore_index=0`.",
    ),
    Pitfall(
        "smoothing-ignored",
        "`label_smoothing` has no effect. Mix the target's loss with the mean loss of all the classes.",
        [replaces("smooth_labels", lambda steps, one_hot, s: one_hot)],
        hint="With a smoothing of 1, should the target matter?",
    ),
    Pitfall(
        "smoothing-shares",
        "The smoothed target probabilities are wrong. Every class gets `s / C`, and the target gets `1 - s` on top of "
        "that.",
        [
            replaces(
                "smooth_labels",
                lambda steps, one_hot, s: (1 - s) * one_hot + s * (1 - one_hot) / (one_hot.shape[1] - 1),
            ),
            replaces(
                "smooth_labels", lambda steps, one_hot, s: (1 - s) * one_hot + s * (1 - one_hot) / one_hot.shape[1]
            ),
            replaces("smooth_labels", lambda steps, one_hot, s: (1 - s) * one_hot + s),
            replaces("smooth_labels", lambda steps, one_hot, s: one_hot + s / one_hot.shape[1]),
        ],
        deduction=0.2,
        hint="With two classes and a smoothing of 0.2, the target probabilities are 0.9 and 0.1. What are yours?",
    ),
    build_cut_graph_pitfall(detach_output("cross_entropy")),
]
