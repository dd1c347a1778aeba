"""Cases of small round numbers, drawn by a problem's own generator so that they satisfy its statement."""

import functools
import math
import random
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from judge.problem.cases import Group
from judge.problem.draw import Draw, SeededDraw
from judge.protocol.cases import SerializedCase, SerializedTensor
from judge.util.nested import iterate_leaves

_SMALL_INTEGERS = (0, 1, -1, 2, -2, 3, -3)
_SIMPLE_RANK_COUNT = 5
_PERTURBATION = 1e-10  # as a fraction of the range of a draw
_MAX_DRAWS = 10_000  # a generator that rejects samples may never accept one made of round numbers


@dataclass(frozen=True)
class Recipe:
    """The answers to a generator's draws. A rank is an index into `list_round_numbers`; `salt` seeds missing ones."""

    group: Group
    choices: tuple[int, ...]
    ranks: tuple[tuple[int, ...], ...] = ()  # one tuple for each tensor
    salt: int = 0
    action_count: int | None = None  # truncates a case of several actions


@functools.lru_cache(maxsize=1024)
def list_round_numbers(low: float, high: float) -> np.ndarray:
    """Return the numbers of about two significant digits from `low` to `high`, simplest first."""
    if high <= low:
        return np.array([float(low)])
    exponent = math.floor(math.log10(high - low))
    numbers: list[float] = list(_SMALL_INTEGERS)
    for tenths in 10, 5, 1:
        step = tenths * 10.0 ** (exponent - 1)
        multiples = sorted(range(math.floor(low / step), math.ceil(high / step) + 1), key=lambda n: (abs(n), n < 0))
        numbers += [float(f"{multiple * tenths}e{exponent - 1}") for multiple in multiples]
    return np.array([number for number in dict.fromkeys(numbers) if low <= number <= high], np.float64)


class RecipeDraw(Draw):
    """Follows a recipe, and records its draws. If `is_perturbed`, each number is moved off any tie or zero."""

    def __init__(self, recipe: Recipe, is_perturbed: bool = False) -> None:
        self.choices: list[int] = []
        self.ranks: list[tuple[int, ...]] = []
        self._recipe, self._is_perturbed = recipe, is_perturbed
        self._random = random.Random(f"{recipe.group.name}/{recipe.choices}/{recipe.salt}")

    def draw_index(self, count: int) -> int:
        """Return the recipe's next choice, as an index below `count`."""
        return self.integer(0, count - 1)

    def integer(self, low: int, high: int) -> int:
        """Return the recipe's next choice, clamped to the bounds."""
        remaining = self._recipe.choices[len(self.choices) :]
        return self._record_choice(min(max(remaining[0], low), high) if remaining else low)

    def draw_uniform(self, count: int, low: float, high: float) -> np.ndarray:
        """Return the round numbers that the recipe's next ranks select."""
        numbers = list_round_numbers(low, high)
        remaining = self._recipe.ranks[len(self.ranks) :]
        if remaining and len(remaining[0]) == count:
            ranks = remaining[0]
        else:
            # Even salts use the simplest numbers. Odd ones cover the range, as hidden cases do.
            rank_count = len(numbers) if self._recipe.salt % 2 else _SIMPLE_RANK_COUNT
            ranks = tuple(self._random.choices(range(rank_count), k=count))
        self.ranks.append(tuple(rank % len(numbers) for rank in ranks))
        self._check_draw_count()
        values = numbers[list(self.ranks[-1])]
        if self._is_perturbed:
            offsets = np.random.default_rng(len(self.ranks)).uniform(0.1, 1, count) * _PERTURBATION * (high - low)
            values = np.where(values < high, values + offsets, values - offsets)
        return values

    def _record_choice(self, choice: int) -> int:
        self.choices.append(choice)
        self._check_draw_count()
        return choice

    def _check_draw_count(self) -> None:
        if len(self.choices) + len(self.ranks) > _MAX_DRAWS:
            raise ValueError(f"the generator made more than {_MAX_DRAWS} draws")


class LayoutDraw(RecipeDraw):
    """Reproduces the shapes and options of a hidden case, which are the same on every seed. It uses no secret."""

    def __init__(self, problem_id: str, group: Group, index: int) -> None:
        super().__init__(Recipe(group, (), salt=index))
        self._layout = SeededDraw(-1, f"{problem_id}/{group.name}", index)

    def draw_index(self, count: int) -> int:
        """Return the choice that the hidden case makes."""
        return self._record_choice(self._layout.draw_index(count))

    def integer(self, low: int, high: int) -> int:
        """Return an integer that does not depend on the hidden seed."""
        return self._record_choice(self._random.randint(low, high))


class HypothesisDraw(RecipeDraw):
    """Lets Hypothesis make the choices, and so shrink the structure. A draw for each element would be too slow."""

    def __init__(self, group: Group, choose_integer: Callable[[int, int], int]) -> None:
        super().__init__(Recipe(group, ()))
        self._choose_integer = choose_integer

    def integer(self, low: int, high: int) -> int:
        """Return the integer that Hypothesis chooses."""
        return self._record_choice(self._choose_integer(low, high))


def count_elements(case: SerializedCase) -> int:
    """Return the number of actions, scalars and tensor elements in `case`."""
    return len(case) + sum(
        math.prod(leaf.shape) if isinstance(leaf, SerializedTensor) else 1
        for action in case
        for _, leaf in iterate_leaves(action.arguments or {})
    )
