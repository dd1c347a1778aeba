"""Runs a solution with its float32 arithmetic promoted to float64.

If that repairs the outputs, float32 was their cause. The size of an error alone cannot show that.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

from judge.protocol.cases import Float32Promotion
from judge.util.nested import iterate_leaves

# Spellings of float32 that no TorchFunctionMode sees, with their float64 counterparts.
_FLOAT32_ATTRIBUTES = (
    (torch, "FloatTensor", torch.DoubleTensor),
    (np, "float32", np.float64),
    (np, "single", np.float64),
)
_CONVERSIONS = (torch.Tensor.double, torch.Tensor.to, torch.Tensor.type, torch.as_tensor, torch.tensor)


def promote_float32(promotion: Float32Promotion) -> contextlib.AbstractContextManager[Any]:
    """Return a context manager that applies `promotion` to all torch and NumPy code in its block."""
    if promotion is Float32Promotion.NONE:
        return contextlib.nullcontext()
    return _promote_all() if promotion is Float32Promotion.ALL else _ScalarPromotionMode()


@contextlib.contextmanager
def _promote_all() -> Iterator[None]:
    with contextlib.ExitStack() as stack, use_default_dtype(torch.float64), _FullPromotionMode():
        for module, name, replacement in _FLOAT32_ATTRIBUTES:
            stack.callback(setattr, module, name, getattr(module, name))
            setattr(module, name, replacement)
        yield


@contextlib.contextmanager
def use_default_dtype(dtype: torch.dtype) -> Iterator[None]:
    """Set torch's default dtype for the block."""
    previous_dtype = torch.get_default_dtype()
    torch.set_default_dtype(dtype)
    try:
        yield
    finally:
        torch.set_default_dtype(previous_dtype)


class _FullPromotionMode(TorchFunctionMode):
    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return _call_in_float64(func, args, kwargs or {})


class _ScalarPromotionMode(TorchFunctionMode):
    """Promotes only one-element tensors that do not derive from float64 data, such as `torch.tensor(8).sqrt()`."""

    def __init__(self) -> None:
        self._promoted: dict[int, torch.Tensor] = {}  # holds each tensor, so that its id is not reused

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        result = func(*args, **kwargs)
        if not isinstance(result, torch.Tensor) or not result.is_floating_point():
            return result
        tensors = [leaf for _, leaf in iterate_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
        float64_tensors = [tensor for tensor in tensors if tensor.dtype is torch.float64]
        is_in_place = any(result is tensor for tensor in tensors)
        if is_in_place or any(id(tensor) not in self._promoted for tensor in float64_tensors):
            return result
        if result.dtype is torch.float32 and result.numel() == 1:
            with use_default_dtype(torch.float64):
                promoted_result = _call_in_float64(func, [_widen_tensor(argument) for argument in args], kwargs)
            # An exact value stays float32: it may be an accumulator, which is not a constant.
            return result if promoted_result.item() == result.item() else self._track_tensor(promoted_result)
        if float64_tensors and func not in _CONVERSIONS:
            # Without the promoted operand, this result would have been float32.
            return self._track_tensor(result) if result.numel() == 1 else result.float()
        return result

    def _track_tensor(self, tensor: torch.Tensor) -> torch.Tensor:
        self._promoted[id(tensor)] = tensor
        return tensor


def _call_in_float64(function: Any, arguments: Any, keywords: dict[str, Any]) -> Any:
    function = torch.Tensor.double if function is torch.Tensor.float else function
    return function(*map(_widen_dtype, arguments), **{name: _widen_dtype(value) for name, value in keywords.items()})


def _widen_dtype(value: Any) -> Any:
    return torch.float64 if value is torch.float32 else value


def _widen_tensor(value: Any) -> Any:
    return value.double() if isinstance(value, torch.Tensor) and value.dtype is torch.float32 else value
