"""Executes one case. The judge runs the reference and its pitfalls through this same code."""

import builtins
import operator
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import torch

from judge.execution.output_encoder import OutputEncoder
from judge.protocol.cases import Action, ActionReference, SerializedCase, SerializedTensor
from judge.protocol.outputs import CaseOutput, FieldRole, ValueType
from judge.util.nested import format_subscripts, iterate_leaves

_NULL_CONTEXT = nullcontext()


class CaseArguments:
    """Deserializes fresh copies of a case's arguments, and detects whether the solution modified them.

    An object that occurs twice in the case is one object here, which is how state passes between its calls.
    """

    __slots__ = ("_containers", "_memo", "_tensors", "_uses_ndarrays", "action_results", "was_detached")

    def __init__(self, uses_ndarrays: bool) -> None:
        self.action_results: list[Any] = []
        self.was_detached = False  # the solution turned off `requires_grad` on an input
        self._uses_ndarrays = uses_ndarrays
        self._memo: dict[int, Any] = {}
        self._tensors: list[tuple[Any, bytearray, SerializedTensor]] = []
        self._containers: list[tuple[Any, list[Any]]] = []

    def deserialize(self, value: Any, is_read_only: bool = True) -> Any:
        """Return the live object for `value`. `is_modified` covers it if `is_read_only`."""
        value_type = type(value)
        if id(value) in self._memo:
            return self._memo[id(value)]
        copy: Any
        if value_type is SerializedTensor:
            buffer = bytearray(value.data)
            array = np.ndarray(value.shape, value.dtype, buffer)
            copy = array if self._uses_ndarrays else torch.from_numpy(array)
            if is_read_only:
                self._tensors.append((copy, buffer, value))
        elif value_type is dict:
            copy = {key: self.deserialize(item, is_read_only) for key, item in value.items()}
        elif value_type is list or value_type is tuple:
            copy = value_type(self.deserialize(item, is_read_only) for item in value)
        else:
            return self.action_results[value.action] if value_type is ActionReference else value
        if is_read_only and value_type is not SerializedTensor:
            self._containers.append((copy, _list_items(copy)))
        self._memo[id(value)] = copy
        return copy

    def is_modified(self) -> bool:
        """Return whether any read-only argument differs from its serialized form."""
        for tensor, buffer, serialized in self._tensors:
            if buffer != serialized.data:
                return True
            # An in-place reshape or transpose leaves the buffer as it was, but increments the version counter.
            if getattr(tensor, "_version", 0) and (tensor.shape != serialized.shape or not tensor.is_contiguous()):
                return True
        return self.was_detached or any(
            len(items := _list_items(container)) != len(original_items)
            or any(map(operator.is_not, items, original_items, strict=True))
            for container, original_items in self._containers
        )


def execute_case(
    namespace: Mapping[str, Any], case: SerializedCase, monitor: AbstractContextManager[Any] = _NULL_CONTEXT
) -> tuple[CaseOutput, BaseException | None]:
    """Run the case's actions up to the first that raises, and return the output and that exception.

    `monitor` is entered around the solution's code only.
    """
    inputs, encoder = CaseArguments(case[0].passes_ndarrays), OutputEncoder()
    for index, action in enumerate(case):
        encoder.action_index = index
        try:
            _execute_action(namespace, action, inputs, encoder, monitor)
        except BaseException as error:
            name = next(base.__name__ for base in type(error).__mro__ if getattr(builtins, base.__name__, 0) is base)
            encoder.add_marker(FieldRole.RESULT, "", ValueType.EXCEPTION, text=name)
            return encoder.build_output(), error
    return encoder.build_output(inputs.is_modified()), None


def _execute_action(
    namespace: Mapping[str, Any],
    action: Action,
    inputs: CaseArguments,
    encoder: OutputEncoder,
    monitor: AbstractContextManager[Any],
) -> None:
    arguments = {
        name: inputs.deserialize(value, name not in action.updates) for name, value in (action.arguments or {}).items()
    }
    leaves = [
        (name + subscripts, tensor.requires_grad_())
        for name in action.grad
        for subscripts, tensor in _find_float_tensors(arguments[name])
    ]
    with torch.enable_grad() if leaves else _NULL_CONTEXT:
        with monitor:
            target = getattr(inputs.deserialize(action.on), action.target) if action.on else namespace[action.target]
            result = target if action.arguments is None else _call_function(target, arguments, action.positional)
        inputs.action_results.append(result)
        for _, leaf in leaves:
            inputs.was_detached |= not leaf.requires_grad
            leaf.requires_grad_()
        if not isinstance(target, type):
            encoder.add_value(FieldRole.RESULT, "", result)
        for name in action.updates:
            encoder.add_value(FieldRole.UPDATED_ARGUMENT, name, arguments[name])
            if leaves and any(tensor.requires_grad for _, tensor in _find_float_tensors(arguments[name])):
                encoder.add_marker(FieldRole.UPDATED_ARGUMENT, name, ValueType.REQUIRES_GRAD)
        if leaves:
            gradients = _compute_gradients(result, [leaf for _, leaf in leaves])
            for (location, _), gradient in zip(leaves, gradients, strict=True):
                encoder.add_value(FieldRole.GRADIENT, location, gradient)


def _call_function(function: Any, arguments: dict[str, Any], positional_count: int) -> Any:
    """Pass arguments by position wherever possible, so that a solution may name its parameters freely."""
    code = getattr(function, "__code__", None)
    if code and code.co_kwonlyargcount and code.co_argcount:
        positional_count = min(positional_count, code.co_argcount - hasattr(function, "__self__"))
    if positional_count == len(arguments):
        return function(*arguments.values())
    items = list(arguments.items())
    return function(*(value for _, value in items[:positional_count]), **dict(items[positional_count:]))


def _compute_gradients(result: Any, leaves: list[torch.Tensor]) -> tuple[torch.Tensor, ...]:
    """Differentiate a fixed, non-uniform weighting of the outputs: a plain sum has zero gradient through a softmax."""
    terms = [
        (output.reshape(-1) * torch.arange(index + 1, index + 1 + output.numel()).double().sin()).sum()
        for index, (_, output) in enumerate(_find_float_tensors(result))
        if output.requires_grad
    ]
    if not terms:
        return tuple(torch.zeros_like(leaf) for leaf in leaves)
    return torch.autograd.grad(sum(terms[1:], terms[0]), leaves, materialize_grads=True)


def _find_float_tensors(value: Any) -> list[tuple[str, torch.Tensor]]:
    return [
        (format_subscripts(keys), leaf)
        for keys, leaf in iterate_leaves(value)
        if isinstance(leaf, torch.Tensor) and leaf.is_floating_point()
    ]


def _list_items(container: Any) -> list[Any]:
    return list(container.values() if isinstance(container, dict) else container)
