"""A case in the form that is sent to a runner."""

from enum import Enum, auto
from typing import Any

from msgspec import Struct


class Float32Promotion(Enum):
    """Which of a solution's float32 arithmetic runs in float64 instead."""

    NONE = auto()
    SCALAR_CONSTANTS = auto()
    ALL = auto()


class SerializedTensor(Struct, frozen=True, gc=False):
    """A tensor among a case's arguments."""

    dtype: str
    shape: tuple[int, ...]
    data: bytes


class ActionReference(Struct, frozen=True):
    """The result of an earlier action of the same case."""

    action: int


class Action(Struct, frozen=True, omit_defaults=True):
    """A call of `target`, or a read of it if `arguments` is None. Handouts store these field names."""

    target: str  # a top-level name, or an attribute of `on`
    on: ActionReference | None
    arguments: dict[str, Any] | None
    positional: int = 0  # how many of the arguments are passed by position
    grad: tuple[str, ...] = ()  # the arguments whose gradients are compared
    updates: tuple[str, ...] = ()  # the arguments that are compared after the call
    passes_ndarrays: bool = False  # tensors are passed as NumPy arrays


SerializedCase = tuple[Action, ...]
