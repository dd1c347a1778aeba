"""Measures how far rounding errors can move each element of an output.

The reference runs again with relative noise on its inputs and on every intermediate tensor. An element that is small
because large terms cancel moves with those terms. One that is small in itself, like a probability, barely moves.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from msgspec.structs import replace
from torch.overrides import TorchFunctionMode

from judge.execution.executor import execute_case
from judge.protocol.cases import SerializedCase, SerializedTensor
from judge.protocol.outputs import CaseOutput
from judge.util.nested import iterate_leaves, map_nested

_SAMPLE_COUNT = 4


def measure_sensitivity(
    namespace: Mapping[str, Any], case: SerializedCase, output: CaseOutput, relative_noise: float
) -> np.ndarray | None:
    """Return the largest change of each number of `output`, or None if the noise changes the output's structure."""
    values = np.frombuffer(output.numbers)
    sensitivity = np.zeros_like(values)
    for sample in range(_SAMPLE_COUNT):
        noise = _NoiseMode(np.random.default_rng(sample), relative_noise)
        perturbed_output, _ = execute_case(namespace, noise.perturb_case(case), noise)
        if perturbed_output.fields != output.fields:
            return None
        change = np.abs(np.frombuffer(perturbed_output.numbers) - values)
        sensitivity = np.maximum(sensitivity, np.nan_to_num(change, nan=np.inf))
    return sensitivity


class _NoiseMode(TorchFunctionMode):
    """Multiplies each new float64 tensor by factors just below 1, so that a value at a bound stays within it."""

    def __init__(self, generator: np.random.Generator, relative_noise: float) -> None:
        self._generator, self._relative_noise = generator, relative_noise

    def perturb_case(self, case: SerializedCase) -> SerializedCase:
        memo: dict[int, Any] = {}
        return tuple(
            replace(action, arguments=map_nested(self._perturb_argument, action.arguments, memo)) for action in case
        )

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if not isinstance(result, torch.Tensor) or result.dtype is not torch.float64:
            return result
        # A copy of a view, of an operand or of an autograd leaf would break in-place updates and backward passes.
        is_alias = result._is_view() or any(result is leaf for _, leaf in iterate_leaves((args, kwargs)))
        if is_alias or (result.requires_grad and result.is_leaf) or func.__name__ in ("__get__", "detach"):
            return result
        return result * torch.as_tensor(self._draw_factors(tuple(result.shape)), dtype=torch.float64)

    def _perturb_argument(self, value: Any) -> Any:
        if isinstance(value, SerializedTensor) and value.dtype == "float64":
            array = np.frombuffer(value.data)
            return replace(value, data=(array * self._draw_factors(array.shape)).tobytes())
        return value * float(self._draw_factors(())) if isinstance(value, float) else value

    def _draw_factors(self, shape: tuple[int, ...]) -> np.ndarray:
        return 1 - self._relative_noise * self._generator.random(shape)
