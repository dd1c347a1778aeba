"""Pitfalls of the causal-mask problem."""

from judge.problem.api import Pitfall, replaces, wraps

from ..attention_pitfalls import build_full_mask, shift_mask_diagonal

PITFALLS = [
    Pitfall(
        "mask-from-top-left",
        "The mask treats the queries as the first tokens. They are the last, so with L queries and S keys, query `i` "
        "attends to the keys up to `i + S - L`.",
        [
            replaces(
                "build_causal_mask",
                lambda steps, query_count, key_count: build_full_mask(query_count, key_count).tril(),
            )
        ],
        hint="With one query and five keys, how many keys should it attend to?",
    ),
    Pitfall(
        "mask-off-by-one",
        "The edge of the mask is off by one. A token attends to itself, and not the one after it.",
        [shift_mask_diagonal(1), shift_mask_diagonal(-1)],
        hint="Print your mask for three tokens. What is on its diagonal, and just above it?",
    ),
    Pitfall(
        "wrong-triangle",
        "The mask excludes earlier tokens and includes later ones. A query attends to the keys up to its own "
        "position: the lower triangle.",
        [
            replaces(
                "build_causal_mask",
                lambda steps, query_count, key_count: build_full_mask(query_count, key_count).triu(
                    key_count - query_count
                ),
            ),
            wraps(
                "build_causal_mask", lambda step, query_count, key_count: ~step(query_count, key_count), overflows=True
            ),
        ],
        deduction=0.4,
        hint="In a whole sequence, the first output should be exactly the first value. Is it?",
    ),
    Pitfall(
        "zero-scores-hidden",
        "Every score of 0 is masked, even one that the query may attend to. Decide what to mask from the positions, "
        "not from the scores.",
        [wraps("apply_mask", lambda step, scores, mask: step(scores, mask & (scores != 0)), overflows=True)],
        deduction=0.2,
        hint="What should a query of zeros get?",
    ),
]
