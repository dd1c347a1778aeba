"""Pitfalls of the kv-cache problem."""

from collections.abc import Callable
from typing import Any

from torch import Tensor

from judge.problem.api import Pitfall, Steps, replaces, wraps

from ..attention_pitfalls import shift_mask_diagonal


def cache_new_tokens_only(step: Callable[..., Tensor], cache: Any, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    out = step(cache, q, k, v)
    cache.keys, cache.values = k, v
    return out


def attend_to_new_tokens_only(steps: Steps, cache: Any, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    cache.keys, cache.values = steps.append_tokens(cache.keys, k), steps.append_tokens(cache.values, v)
    return steps.causal_attention(q, k, v)


def align_chunk_mask_top_left(step: Callable[..., Tensor], query_count: int, key_count: int) -> Tensor:
    return step(query_count, key_count).tril() if query_count > 1 else step(query_count, key_count)


def count_calls_as_length(steps: Steps, cache: Any, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    """Attend correctly, but make `length` the number of calls since the last reset."""
    cache.calls = 1 if cache.keys is None else cache.calls + 1
    cache.keys, cache.values = steps.append_tokens(cache.keys, k), steps.append_tokens(cache.values, v)
    steps.KVCache.length = property(lambda cache: 0 if cache.keys is None else cache.calls)
    return steps.causal_attention(q, cache.keys, cache.values)


def count_tokens_without_reset(step: Callable[..., Tensor], cache: Any, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    cache.tokens = getattr(cache, "tokens", 0) + k.shape[2]
    type(cache).length = property(lambda cache: getattr(cache, "tokens", 0))
    return step(cache, q, k, v)


PITFALLS = [
    Pitfall(
        "cache-overwritten",
        "The cache holds only the tokens of the latest call. Store the old and the new ones concatenated.",
        [replaces("append_tokens", lambda steps, cached, new: new), wraps("KVCache.attend", cache_new_tokens_only)],
        deduction=0.5,
        hint="What is `length` after three calls with one token each?",
    ),
    Pitfall(
        "cache-not-read",
        "The tokens are cached, but the queries attend only to those of this call. Use the concatenated keys and "
        "values.",
        [replaces("KVCache.attend", attend_to_new_tokens_only)],
        deduction=0.5,
        hint="Does the output for a new token depend on the prompt?",
    ),
    Pitfall(
        "new-tokens-first",
        "New tokens are put before the cached ones, so the mask excludes the wrong keys. Append them at the end.",
        [wraps("append_tokens", lambda step, cached, new: new if cached is None else step(new, cached))],
        deduction=0.2,
        hint="Single tokens work, since they attend to every key. Which key is masked for the first of two new tokens?",
    ),
    Pitfall(
        "only-prompt-masked",
        "The mask is used only while the cache is empty. Any call may pass several tokens, which must not attend to "
        "the ones after them.",
        [
            wraps(
                "build_causal_mask",
                lambda step, query_count, key_count: step(query_count, key_count) | (query_count < key_count),
            )
        ],
        deduction=0.2,
        hint="Feed four tokens as 2 + 2, and as 2 + 1 + 1. Are the outputs the same?",
    ),
    Pitfall(
        "mask-from-top-left",
        "The mask takes no account of the cached tokens. With P of them, new token `i` attends to the keys up to `P + "
        "i`.",
        [wraps("build_causal_mask", align_chunk_mask_top_left)],
        hint="With three tokens cached and two new ones, how many keys should the first new one attend to?",
    ),
    Pitfall(
        "mask-off-by-one",
        "The edge of the mask is off by one. A new token attends to itself, and not the one after it.",
        [shift_mask_diagonal(1), shift_mask_diagonal(-1, overflows=True)],
        hint="The very first output should be exactly the first value. Is it?",
    ),
    Pitfall(
        "length-counts-calls",
        "`length` goes up by 1 with each call. It counts tokens, and a call may pass several.",
        [replaces("KVCache.attend", count_calls_as_length)],
        deduction=0.1,
        hint="What is `length` after a prompt of three tokens?",
    ),
    Pitfall(
        "reset-keeps-tokens",
        "The tokens are still there after `reset`. Clear the keys and the values on `self`.",
        [replaces("KVCache.reset", lambda steps, cache: None)],
        deduction=0.2,
        hint="After a reset, should the first output depend on the sequence before?",
    ),
    Pitfall(
        "reset-keeps-length",
        "`reset` drops the tokens, but `length` goes on counting from where it was. Set it back to 0.",
        [wraps("KVCache.attend", count_tokens_without_reset)],
        deduction=0.15,
        hint="What is `length` immediately after a `reset`?",
    ),
]
