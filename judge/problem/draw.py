"""The source of randomness for case generators."""

import functools
import hashlib
import math
from abc import ABC, abstractmethod

import numpy as np
import torch


class Draw(ABC):
    """The source of every choice and random value in a case generator.

    One implementation derives graded cases from a seed. Another searches for a small counterexample.
    """

    def choice[T](self, *options: T) -> T:
        """Return one of `options`, which must be listed simplest first.

        The cases of a group cycle through the options in an order that does not depend on the seed. Use this method
        or `size` for any condition that a pitfall needs, so that the pitfall is detected on every seed.
        """
        return options[self.draw_index(len(options))]

    def size(self, low: int, high: int) -> int:
        """Return a `choice` among the integers from `low` to `high` inclusive."""
        return low + self.draw_index(high - low + 1)

    @abstractmethod
    def integer(self, low: int, high: int) -> int:
        """Return an integer from `low` to `high` inclusive that depends on the seed."""

    def number(self, low: float = -2, high: float = 2) -> float:
        """Return a float between `low` and `high`."""
        return float(self.draw_uniform(1, low, high)[0])

    def tensor(self, *shape: int, low: float = -2, high: float = 2) -> torch.Tensor:
        """Return a float64 tensor of values between `low` and `high`."""
        return torch.from_numpy(self.draw_uniform(math.prod(shape), low, high).reshape(shape))

    def integers(self, *shape: int, low: int, high: int) -> torch.Tensor:
        """Return an int64 tensor of values from `low` to `high` inclusive: indices, labels, or values with ties."""
        return self.tensor(*shape, low=low, high=high + 1).floor().clamp(max=high).long()

    def mask(self, *shape: int, share: float = 0.5) -> torch.Tensor:
        """Return a bool tensor in which each element is true with the probability `share`."""
        return self.tensor(*shape, low=0, high=1) < share

    @abstractmethod
    def draw_index(self, count: int) -> int:
        """Return an index below `count`, for `choice` and `size`."""

    @abstractmethod
    def draw_uniform(self, count: int, low: float, high: float) -> np.ndarray:
        """Return `count` floats between `low` and `high`, for `number` and `tensor`."""


class SeededDraw(Draw):
    """Draws the case at `index` of a group. With no `seed` it draws a public example, rounded for readability.

    Values come from a cryptographic hash, so they do not reveal the seed or change with a library's version. The
    hashed strings are a stored format: changing one changes the cases of every existing seed.
    """

    def __init__(self, seed: int | None, group: str, index: int) -> None:
        self._is_public = seed is None
        self._value_key = f"{seed}/{group}/{index}"
        self._choice_key = f"{self._is_public}/{group}"
        self._case_index = index
        self._choice_count = self._value_count = 0

    def draw_index(self, count: int) -> int:
        """Return an index below `count`. Each cycle of `count` consecutive cases uses every index once."""
        self._choice_count += 1
        cycle, position = divmod(self._case_index, count)
        return _compute_permutation(f"{self._choice_key}/{self._choice_count}/{cycle}", count)[position]

    def integer(self, low: int, high: int) -> int:
        """Return an integer from `low` to `high` inclusive."""
        return low + int.from_bytes(self._draw_bytes(16)) % (high - low + 1)

    def draw_uniform(self, count: int, low: float, high: float) -> np.ndarray:
        """Return `count` uniformly distributed floats. A public example's have about three significant digits."""
        values = np.frombuffer(self._draw_bytes(8 * count), "<u8") * ((high - low) / 2**64) + low
        if self._is_public and high > low:
            return values.round(2 - math.floor(math.log10(high - low))).clip(low, high)
        return values

    def _draw_bytes(self, count: int) -> bytes:
        self._value_count += 1
        return hashlib.shake_256(f"{self._value_key}/{self._value_count}".encode()).digest(count)


@functools.lru_cache(maxsize=100_000)
def _compute_permutation(key: str, count: int) -> list[int]:
    """Return the permutation of `range(count)` that `key` determines."""
    return sorted(range(count), key=lambda index: hashlib.sha256(f"{key}/{index}".encode()).digest())
