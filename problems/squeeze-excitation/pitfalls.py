"""Pitfalls of the squeeze-excitation problem."""

import torch

from judge.problem.api import Pitfall, replaces, wraps

PITFALLS = [
    Pitfall(
        "wrong-squeeze",
        "Each channel is squeezed to its sum or its maximum. Take its mean over height and width.",
        [
            replaces("pool_channels", lambda steps, x: x.sum((2, 3))),
            replaces("pool_channels", lambda steps, x: x.amax((2, 3))),
        ],
        hint="The first channel of the worked example should squeeze to 2. What do you get?",
    ),
    Pitfall(
        "batch-squeezed",
        "The mean is taken over the batch too, so all images share their gates. Each image has its own.",
        [wraps("pool_channels", lambda step, x: step(x).mean(0, keepdim=True))],
        hint="Should one image's output depend on the others in its batch?",
    ),
    Pitfall(
        "missing-relu",
        "There is no ReLU between the two dense layers. Apply it to the reduced row.",
        [
            replaces(
                "reduce_features",
                lambda steps, means, weight, bias: steps.add_bias(steps.apply_weight(means, weight), bias),
            )
        ],
        hint="Two dense layers with nothing between them are just one. What separates yours?",
    ),
    Pitfall(
        "missing-sigmoid",
        "The channels are scaled by the raw scores, or by their ReLU. Put the scores through a sigmoid.",
        [
            replaces("compute_gates", lambda steps, scores: scores),
            replaces("compute_gates", lambda steps, scores: scores.relu()),
        ],
        deduction=0.4,
        hint="Can an output ever be larger than its input?",
    ),
    Pitfall(
        "softmax-gates",
        "The gates come from a softmax, so they sum to 1 over the channels. Use a sigmoid of each score.",
        [replaces("compute_gates", lambda steps, scores: scores.softmax(1))],
        hint="Could all of your gates be near 1 at once?",
    ),
    Pitfall(
        "relu-before-sigmoid",
        "A second ReLU comes before the sigmoid, so no gate falls below one half. Only the first layer has a ReLU.",
        [wraps("compute_gates", lambda step, scores: step(torch.relu(scores)))],
        deduction=0.2,
        hint="Can your block scale a channel to almost 0?",
    ),
    Pitfall(
        "gates-not-multiplied",
        "The gates are added to the input, or returned by themselves. Multiply the input by them.",
        [
            replaces("scale_channels", lambda steps, x, gates: x + gates[:, :, None, None]),
            replaces("scale_channels", lambda steps, x, gates: gates[:, :, None, None]),
        ],
        deduction=0.4,
        hint="Where the input is 0, what should the output be?",
    ),
    Pitfall(
        "gates-misaligned",
        "The (N, C) gates are broadcast along height and width. Give them the shape (N, C, 1, 1).",
        [replaces("scale_channels", lambda steps, x, gates: x * gates)],
        hint="Divide your output by the input. Is the ratio the same all over one channel?",
    ),
    Pitfall(
        "extra-residual",
        "The input is added to the scaled maps. Return the scaled maps alone.",
        [wraps("scale_channels", lambda step, x, gates: x + step(x, gates))],
        deduction=0.2,
        hint="With every gate near 0, what should come out?",
    ),
    Pitfall(
        "sigmoid-overflow",
        "The sigmoid is `exp(s) / (1 + exp(s))`, which is NaN once `exp` overflows. Use `torch.sigmoid`.",
        [replaces("compute_gates", lambda steps, scores: scores.exp() / (1 + scores.exp()), overflows=True)],
        deduction=0.15,
        hint="What is your gate for a score of 900?",
    ),
]
