"""The names that a problem's `cases.py` and `pitfalls.py` import."""

from judge.problem.cases import Case, Made, call, group
from judge.problem.draw import Draw
from judge.problem.pitfalls import Pitfall, Steps, Variant, defaults, offsets, replaces, wraps

__all__ = [
    "Case",
    "Draw",
    "Made",
    "Pitfall",
    "Steps",
    "Variant",
    "call",
    "defaults",
    "group",
    "offsets",
    "replaces",
    "wraps",
]
