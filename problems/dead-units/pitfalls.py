"""Pitfalls of the dead-units problem."""

from judge.problem.api import Pitfall, replaces, wraps

PITFALLS = [
    Pitfall(
        "zero-counts-as-on",
        "A score of exactly 0 counts as active. ReLU's output and derivative are both 0 there, so compare with `<=`.",
        [replaces("is_inactive", lambda steps, scores: scores < 0)],
        deduction=0.2,
        hint="Is a unit with zero weights and a zero bias dead?",
    ),
    Pitfall(
        "off-for-any-row",
        "A unit counts as dead if it is inactive for any row. It is dead only if it is inactive for every row.",
        [replaces("reduce_over_rows", lambda steps, inactive: inactive.any(0))],
        deduction=0.4,
        hint="Can a unit still learn if just one row activates it?",
    ),
    Pitfall(
        "reduced-over-units",
        "The result has one entry for each row. Reduce over the rows, dimension 0, to get one for each unit.",
        [wraps("reduce_over_rows", lambda step, inactive: step(inactive.T))],
        hint="How long is your result for 5 rows and 2 units?",
    ),
    Pitfall(
        "live-units",
        "The result marks the live units. It should be true for the dead ones.",
        [wraps("dead_units", lambda step, *arguments: ~step(*arguments))],
        hint="What do you return for a unit with a hugely negative bias?",
    ),
    Pitfall(
        "scores-averaged",
        "A unit is classified by its mean or total score, in which one row can cancel another. Test for each row "
        "whether the unit is inactive.",
        [wraps("is_inactive", lambda step, scores: step(scores.sum(0, keepdim=True)))],
        deduction=0.4,
        hint="Is a unit that scores 1 and -5 dead?",
    ),
]
