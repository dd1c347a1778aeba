"""A cache of keys and values, so that new tokens attend to earlier ones without recomputing them."""

import torch
from causal_mask import causal_attention
from torch import Tensor


def append_tokens(cached: Tensor | None, new: Tensor) -> Tensor:
    return new if cached is None else torch.cat([cached, new], dim=2)


class KVCache:
    def __init__(self) -> None:
        """Create an empty cache."""
        self.keys: Tensor | None = None
        self.values: Tensor | None = None

    @property
    def length(self) -> int:
        """The number of cached tokens."""
        return 0 if self.keys is None else self.keys.shape[2]

    def attend(self, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        """Cache the keys and values of T new tokens, and return those tokens' outputs: (N, H, T, e)."""
        self.keys, self.values = append_tokens(self.keys, k), append_tokens(self.values, v)
        return causal_attention(q, self.keys, self.values)

    def reset(self) -> None:
        """Remove every token."""
        self.keys = self.values = None
