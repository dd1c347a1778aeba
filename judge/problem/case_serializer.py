"""Converts an author's `Case` into the form that is sent to a runner."""

import inspect
from collections.abc import Iterable, Mapping
from typing import Any

import torch

from judge.errors import ProblemError, suggest_nearest
from judge.problem.cases import Case, Made, RecordedAction
from judge.problem.config import ProblemConfig
from judge.protocol.cases import Action, ActionReference, SerializedCase, SerializedTensor
from judge.util.nested import iterate_children, map_nested

MAX_ARGUMENT_DEPTH = 32
MAX_ARGUMENT_DIMENSIONS = 16

_DTYPE_NAMES = {getattr(torch, name): name for name in ("float64", "float32", "int64", "int32", "uint8", "bool")}
_SCALAR_TYPES = frozenset((type(None), bool, int, float, str))


class CaseSerializer:
    """Validates cases against the reference's signatures, and serializes their arguments in parameter order."""

    def __init__(self, config: ProblemConfig, reference_namespace: Mapping[str, Any]) -> None:
        self._config = config
        self._reference_namespace = reference_namespace
        self._parameter_names: dict[Any, list[str]] = {}

    def serialize_case(self, case: Case) -> SerializedCase:
        """Return `case` as plain data. Raise `ProblemError` for an unknown name or an unsupported argument."""
        if not isinstance(case, Case) or not case.actions:
            raise ProblemError("a group's function must return call(...), or a Case with at least one call.")
        memo: dict[int, Any] = {}
        return tuple(self._serialize_action(case, action, memo) for action in case.actions)

    def _serialize_action(self, case: Case, action: RecordedAction, memo: dict[int, Any]) -> Action:
        target = action.target or self._config.defines[0]
        receiver = ActionReference(action.receiver.action_index) if action.receiver else None
        if action.arguments is None:
            return Action(target, receiver, None)
        parameters = self._get_parameter_names(case, action, target) or list(action.arguments)
        for name in *action.arguments, *action.gradient_names:
            if name not in parameters:
                raise ProblemError(f"{target} has no parameter {name!r}.{suggest_nearest(name, parameters)}")
        for name in action.gradient_names:
            if name not in action.arguments:
                raise ProblemError(f"gradients({name!r}) requires that the call of {target} passes {name!r}.")
        _check_nesting_depth(action.arguments)
        arguments = {
            name: map_nested(_serialize_leaf, action.arguments[name], memo)
            for name in parameters
            if name in action.arguments
        }
        # Arguments are positional up to the first omitted parameter.
        positional_count = sum(name == parameter for name, parameter in zip(arguments, parameters, strict=False))
        updates = tuple(name for name in self._config.updates if name in arguments)
        return Action(target, receiver, arguments, positional_count, action.gradient_names, updates)

    def _get_parameter_names(self, case: Case, action: RecordedAction, target: str) -> list[str] | None:
        """Return the parameters of the reference's `target`, or None if the class of its receiver is unknown."""
        if action.receiver:
            owner = self._reference_namespace.get(case.actions[action.receiver.action_index].target or "")
            if not isinstance(owner, type):
                return None
            if not (function := getattr(owner, target, None)):
                raise ProblemError(f"{owner.__name__} has no method {target!r}.{suggest_nearest(target, vars(owner))}")
        elif target in self._config.defines:
            function = self._reference_namespace[target]
        else:
            raise ProblemError(f"{target!r} is not in `defines`.{suggest_nearest(target, self._config.defines)}")
        if function not in self._parameter_names:
            self._parameter_names[function] = [
                name for name in inspect.signature(function).parameters if name != "self"
            ]
        return self._parameter_names[function]


def _check_nesting_depth(arguments: dict[str, Any]) -> None:
    """Raise `ProblemError` if an argument has more than `MAX_ARGUMENT_DEPTH` levels of containers, or a cycle."""
    containers: Iterable[Any] = [arguments]
    for _ in range(MAX_ARGUMENT_DEPTH + 1):
        children = (child for container in containers for _, child in iterate_children(container))
        containers = {id(child): child for child in children if isinstance(child, dict | list | tuple)}.values()
        if not containers:
            return
    raise ProblemError(f"an argument contains itself, or is nested more than {MAX_ARGUMENT_DEPTH} levels deep.")


def _serialize_leaf(value: Any) -> Any:
    """Return a scalar, tensor or `Made` as its protocol type. Raise `ProblemError` for any other value."""
    if type(value) in _SCALAR_TYPES:
        return value
    if isinstance(value, Made):
        return ActionReference(value.action_index)
    if not isinstance(value, torch.Tensor):
        raise ProblemError(
            f"an argument cannot have the type {type(value).__name__}. Use tensors, numbers, booleans, strings, None, "
            "and lists, tuples and dicts of them."
        )
    if value.dtype not in _DTYPE_NAMES:
        raise ProblemError(f"an argument cannot have the dtype {value.dtype}. Use {', '.join(_DTYPE_NAMES.values())}.")
    if value.ndim > MAX_ARGUMENT_DIMENSIONS:
        raise ProblemError(f"an argument has {value.ndim} dimensions; the limit is {MAX_ARGUMENT_DIMENSIONS}.")
    array = value.numpy(force=True)
    return SerializedTensor(_DTYPE_NAMES[value.dtype], array.shape, array.tobytes())
